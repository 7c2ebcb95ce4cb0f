from django.contrib import admin

from .models import Tree

admin.site.register(
    Tree,
    list_display=["variety", "fruit", "planted", "baskets", "is_grafted"],
    search_fields=["variety"],
    ordering=["variety"],
)
