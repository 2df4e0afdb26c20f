"""English words that a name taken from a class may be made of."""

# What sites call their data. A class name counts as a word only if it is here, since
# most of the others are abbreviations, hashes or a site's own jargon.
DATA_WORDS = frozenset(
    """abstract account activity actor address age agency album amenity amount answer application
    area article artist author availability award badge bed benefit bio biography birthday blurb
    board book branch brand budget building business byline calories capacity caption cast category
    cause channel chapter character choice city class club coach code collection color colour
    comment company composer condition contact cost count country coupon course cover creator credit
    crew cuisine currency date day deadline dealer degree delivery department depth description
    destination detail developer diet difficulty dimension direction director discount distance
    district document domain download duration edition editor email employee employer engine entry
    episode equipment event experience fact feature fee feed film flavour floor format forum
    frequency fuel function gallery game gender genre goal grade group guest headline height host
    hotel hour image industry ingredient instruction isbn issue job keyword kind landlord
    language law league length lesson level licence license like limit listing location logo lyric
    maker manufacturer market match material meal media member message method mileage mode model
    month movie music name nation nationality network news note number nutrition occupation offer
    option order organization origin overview owner package page parent part partner payment percent
    performer period person phone photo picture place plan platform player plot point port position
    post poster power preview price problem producer product profile program project property
    provider publication published publisher quantity question quote race range rank rating reason
    recipe record reference region release rent reply report requirement restaurant result review
    reviewer role room route rule runtime salary sale school score season sector seller sender
    series service serving session shipment shipping shop site size skill sku snippet song source
    speaker spec specification speed sport star stat state station status step stock store story
    street studio style subject subtitle summary supplier synopsis tag tagline tax teacher team
    teaser term theme thumbnail ticket time title tool topic total town track translator trim
    type unit updated user variant vehicle vendor venue version video view volume vote warning
    warranty website weight winner word work writer year yield zone""".split()
)
QUALIFIERS = frozenset(
    "average cook end final new old original prep regular retail short start useful useless was".split()
)
# Short forms that many sites use.
SPELLED_OUT = {
    "addr": "address", "cat": "category", "desc": "description", "img": "image", "pic": "image",
    "pubdate": "date", "qty": "quantity", "tel": "phone", "thumb": "thumbnail", "timestamp": "date",
    "datetime": "date", "username": "user", "nickname": "user", "standfirst": "summary", "dek": "summary",
    "num": "number", "avatar": "photo", "intro": "summary", "excerpt": "summary", "rate": "rating",
}  # fmt: skip


def is_data_word(word: str) -> bool:
    singular = f"{word[:-3]}y" if word.endswith("ies") else word.removesuffix("s")
    return word in DATA_WORDS or singular in DATA_WORDS
