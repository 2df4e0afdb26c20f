"""Learn a site's template from a few of its pages, and extract the data from all the others."""

from wrapper.api import Router, Wrapper, cluster, learn, load, read
from wrapper.errors import LearnError, PageError, WrapperError, WrapperFileError
from wrapper.extraction.result import Result
from wrapper.page.source import Page

__all__ = [
    "LearnError",
    "Page",
    "PageError",
    "Result",
    "Router",
    "Wrapper",
    "WrapperError",
    "WrapperFileError",
    "cluster",
    "learn",
    "load",
    "read",
]
