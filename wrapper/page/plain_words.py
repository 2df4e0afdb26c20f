"""The words that sites use for their data, in labels and in class names."""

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
    warranty width website weight winner word work writer year yield zone""".split()
)
# How labels end in other languages. In Chinese, Japanese and Korean it is their last characters.
LABEL_ENDINGS = tuple(
    """名 称 稱 名前 者 人 号 號 码 碼 日 时间 期 年 年份 限 地 地区 地區 址 所 区域 位置 型 别 別 種
    种类 式 態 态 况 況 价 價 额 額 金 费 費 料 給 给 薪 数 數 量 度 率 积 積 重 高 长 長 宽 幅
    寸 色 质 質 材 牌 社 司 商 家 源 语言 言語 级 級 层 階 向 构 造 途 修 话 話 箱 演 剧 格 容
    要 介 考 注 先 駅 間 サイズ カラー タイプ ジャンル コード ブランド 명 자 일 처 지 소 호 격 액 량
    수 형 류 상 간 서 목
    preis datum nummer zeit farbe größe gewicht höhe breite länge marke autor verlag sprache ort
    fläche typ art prix auteur éditeur langue couleur taille poids marque durée lieu adresse
    référence catégorie matière precio preço prezzo fecha data autore editorial idioma cor
    colore tamaño peso marca tipo tempo tiempo modelo cena rok kolor waga rozmiar prijs kleur
    merk цена дата автор тип цвет размер вес бренд страна модель год""".split()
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


def is_label_word(text: str) -> bool:
    """Does it end as the labels of data do?

    >>> [is_label_word(text) for text in ("Original language", "出版社", "Harbour Press")]
    [True, True, False]
    """
    text = text.lower().partition("(")[0].strip()
    return is_data_word(text.rpartition(" ")[2]) or text.endswith(LABEL_ENDINGS)
