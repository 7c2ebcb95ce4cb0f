<?xml version="1.0" encoding="UTF-8"?><!DOCTYPE urlset [<!ENTITY e "x">]>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="i"><!-- rows -->
<url><loc>https://a.test/a?b=1&amp;c=&#233;&e;</loc><lastmod>2026-01-02</lastmod><image:loc>/p.png</image:loc></url>
<url><loc><![CDATA[ /é ]]></loc></url><sitemap><loc>https://a.test:8/more.xml.gz</loc></sitemap>
<entry><link rel="alternate" href="/entry"/></entry><item><link>https://a.test/item</link></item></urlset>
