from django.db import models


class Tree(models.Model):
    variety = models.CharField(max_length=40)
    fruit = models.CharField(max_length=5, choices=[("apple", "Apple"), ("pear", "Pear")])
    planted = models.DateField()
    baskets = models.PositiveIntegerField(default=0)
    is_grafted = models.BooleanField(default=False)

    def __str__(self):
        return self.variety
