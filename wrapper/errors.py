"""What can go wrong. Every message says what to do about it."""


class WrapperError(Exception):
    """The base of every error that this package raises on bad input."""


class PageError(WrapperError):
    """A page can't be read as HTML."""


class LearnError(WrapperError):
    """No wrapper can be learned from these pages or examples."""


class WrapperFileError(WrapperError):
    """A saved wrapper is missing, damaged or too new."""


class CrawlError(WrapperError):
    """A crawl's settings are wrong, or its folder can't be used."""
