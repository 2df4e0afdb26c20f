"""The words in class names and ids, and which of them say something about a value."""

import re

# Words of layout and style.
MUTE_WORDS = frozenset(
    """js css sc is has ui row rows col cols column container wrapper wrap inner outer box block inline flex
    grid clearfix clear cf fc left right center centre top bottom middle first last odd even active selected
    current small medium large big sm md lg xl xs bold light dark grey gray red blue green black white txt
    text font span div td tr li ul cell pull float fl fr ll rr no nowrap hidden show visible base pad padding
    margin mt mb ml mr pt pb pl pr px py mx my bg border align item items list link links btn default
    primary secondary muted hd bd ft mod module component el elem the and value val data field main
    content body info meta section truncate ellipsis responsive fluid lazy lazyload relative absolute full
    justify between gap auto normal semibold uppercase rounded overflow tiny""".split()
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_]+")


def words_in(name: str) -> list[str]:
    """
    >>> words_in("product-mainPrice_2")
    ['product', 'main', 'price']
    """
    return [word.lower() for word in _WORD.findall(name)]


def telling_words(name: str) -> list[str]:
    """
    >>> telling_words("js-price-box"), telling_words("col-md-6")
    (['price'], [])
    """
    return [word for word in words_in(name) if len(word) > 2 and word not in MUTE_WORDS]
