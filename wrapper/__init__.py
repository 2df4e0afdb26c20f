"""Learn a site's template from a few of its pages, and extract the data from all the others."""

from wrapper.api import Router, Wrapper, build, changes, cluster, crawl, fetch, learn, load, read, scrape
from wrapper.crawling.folder import Crawl
from wrapper.errors import CrawlError, LearnError, PageError, WrapperError, WrapperFileError
from wrapper.extract.result import Result
from wrapper.page.source import Page

__all__ = [
    "Crawl",
    "CrawlError",
    "LearnError",
    "Page",
    "PageError",
    "Result",
    "Router",
    "Wrapper",
    "WrapperError",
    "WrapperFileError",
    "build",
    "changes",
    "cluster",
    "crawl",
    "fetch",
    "learn",
    "load",
    "read",
    "scrape",
]
