"""English words that a name taken from a class may be made of."""

# What sites call their data. A class name counts as a word only if it is here, since
# most of the others are abbreviations, hashes or a site's own jargon.
DATA_WORDS = frozenset(
    """abstract actor address age album amount answer area article artist author availability award badge
    biography birthday blurb book brand budget byline calories caption cast category chapter character city
    code color colour comment company condition contact cost count country course cover creator credit crew
    cuisine currency date day deadline delivery department description detail difficulty dimension direction
    director discount distance domain download duration edition editor email employer episode event excerpt
    feature fee film format gallery genre grade group headline height hour image ingredient instruction
    intro isbn issue job keyword kind label language length level like location logo maker manufacturer
    material member message method mileage model month movie name news note number nutrition offer option
    order overview owner page percent period phone photo picture place platform player plot point position
    post poster price product profile published publisher quantity question quote rank rating reason recipe
    reference region release reply result review reviewer role room runtime salary sale score season seller
    series serving shipping shop site size sku snippet source spec specification star state status step stock
    store story street studio style subject subtitle summary synopsis tag tagline team term thumbnail time
    tip title topic total track type unit updated user vendor venue version video view volume vote website
    weight width winner writer year yield""".split()
)
QUALIFIERS = frozenset(
    "average cook end final new old original prep regular retail short start useful useless was".split()
)
# Short forms that many sites use.
SPELLED_OUT = {
    "addr": "address", "cat": "category", "desc": "description", "img": "image", "pic": "image",
    "pubdate": "date", "qty": "quantity", "tel": "phone", "thumb": "thumbnail", "timestamp": "date",
    "datetime": "date", "username": "user", "nickname": "user", "standfirst": "summary", "dek": "summary",
    "num": "number", "avatar": "photo", "rate": "rating",
}  # fmt: skip


def is_data_word(word: str) -> bool:
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    return word in DATA_WORDS or singular in DATA_WORDS
