"""The peer of `gleaner crawl --out`: Scrapy, with trafilatura writing a Markdown file for each HTML page.

usage: spider.py URL FOLDER
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import scrapy
import trafilatura
from scrapy.crawler import CrawlerProcess
from scrapy.http import Response, TextResponse
from scrapy.linkextractors import LinkExtractor

SEED, FOLDER = sys.argv[1], Path(sys.argv[2])
LINKS = LinkExtractor(
    allow=r"\.html$", allow_domains=urlsplit(SEED).netloc, process_value=lambda url: url.split("#")[0]
)


class Manual(scrapy.Spider):
    name = "manual"

    def parse(self, response: Response) -> Iterator[scrapy.Request]:
        assert isinstance(response, TextResponse)
        text = trafilatura.extract(response.text, url=response.url, output_format="markdown", include_links=True)
        path = FOLDER / f"{urlsplit(response.url).path.lstrip('/')}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text or "", encoding="utf-8")
        yield from response.follow_all(LINKS.extract_links(response))


process = CrawlerProcess(
    {
        "CONCURRENT_REQUESTS": 32,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 32,
        "LOG_LEVEL": "ERROR",
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Manual, start_urls=[SEED])
process.start()
