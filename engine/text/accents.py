"""Takes the accents off words, and puts back those that a stemmer needs."""

import re
import unicodedata
from functools import cache
from itertools import chain, filterfalse

_OWN_LETTERS = {
    "basque": "ñ",
    "czech": "áčďéěíňóřšťúůýž",
    "danish": "æøå",
    "esperanto": "ĉĝĥĵŝŭ",
    "estonian": "äöõüšž",
    "finnish": "åäö",
    "german": "äöü",
    "hungarian": "áéíóöőúüű",
    "lithuanian": "ąčęėįšųūž",
    "norwegian": "æøå",
    "polish": "ąćęłńóśźż",
    "romanian": "ăâîşţ",
    "serbian": "čćđšž",
    "spanish": "ñ",
    "swedish": "åäö",
    "turkish": "çğöşü",
}
"""The accented forms that a language counts as letters of its alphabet. These stay."""

_LATIN_AND_GREEK = (range(0xC0, 0x250), range(0x370, 0x400), range(0x1E00, 0x2000))
# Combining accents, and the vowel points of Hebrew and Arabic. Other scripts' marks are letters.
_MARKS = (range(0x300, 0x370), range(0x591, 0x5C8), range(0x64B, 0x660), range(0x670, 0x671))
_OTHER_FOLDS = "æ>ae œ>oe ß>ss ø>o ł>l đ>d ħ>h ı>i ς>σ ё>е ѐ>е ѝ>и آ>ا أ>ا إ>ا ٱ>ا"  # noqa: RUF001

_ACCENTED_ENDINGS = {
    "catalan": "ció ança ència ències íssim íssima íssims íssimes àvem àveu íem íeu",
    "french": "ée ées ité ités ière ières ièrement èrent âmes âtes îmes",
    "irish": "áil úil óirí",
    "italian": "ità erà erò irà irò",
    "portuguese": """ção ções ência ências ância ável ível arão erão irão ávamos áramos éramos
        íramos íamos aríamos eríamos iríamos ássemos êssemos íssemos""",
    "spanish": """ación ución ía ías ían íamos íais ería erías erían iría irías irían aría arías
        arían aríamos eríamos iríamos ará arán arás aré erá erán erás eré irá irán irás iré ió áis
        éis ábamos áramos iéramos ásemos iésemos encia encias ancia ancias ario orio""",
}
"""Endings that Snowball's stemmers know only with their accents. The longest that fits holds, so
one without accents is an exception to a shorter one."""

_DOTLESS_I = "\N{LATIN SMALL LETTER DOTLESS I}"
_BESIDE_BACK_VOWEL = re.compile(r"(?<![^aoueöü])[^aoueöü]++(?=[aou])|(?<=[aou])(?!ki$)[^aoueöü]++$")
"""The consonants and i's before an a, o or u, and those after one that end a word, but -ki."""


def folded(words: list[str], language: str) -> list[str]:
    """The words without their accents, but for the language's own letters."""
    others = list(filterfalse(str.isascii, words))
    if not others:
        return words
    accented, plain = _folds(language)
    lines, changes = accented.subn(lambda found: plain[found[0]], "\n".join(others))
    if not changes:
        return words
    new = iter(lines.split("\n"))
    return [word if word.isascii() else next(new) for word in words]


@cache
def _folds(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    plain = {chr(code): "" for code in chain(*_MARKS)}
    plain.update(re.findall(r"(.)>(\S+)", _OTHER_FOLDS))
    for letter in map(chr, chain(*_LATIN_AND_GREEK)):
        base = unicodedata.normalize("NFD", letter)[0]
        if base != letter and letter.islower():
            plain[letter] = plain.get(base, base)
    for letter in _OWN_LETTERS.get(language, ""):
        del plain[letter]
    return re.compile(f"[{''.join(plain)}]"), plain


def with_accented_endings(words: list[str], language: str) -> list[str]:
    """Folded words as the stemmer expects them: "informacoes" ends in "ções" again."""
    if language not in _ACCENTED_ENDINGS:
        return words
    ending, accented = _endings(language)
    return [ending.sub(lambda found: accented[found[0]], word) for word in words]


@cache
def _endings(language: str) -> tuple[re.Pattern[str], dict[str, str]]:
    endings = _ACCENTED_ENDINGS[language].split()
    accented = dict(zip(folded(endings, language), endings, strict=True))
    return re.compile(f"(?:{'|'.join(accented)})$"), accented


def with_one_i(words: list[str]) -> list[str]:
    """Turkish's capital I is a dotless i, but the index holds it as a dotted one."""
    return [word.replace(_DOTLESS_I, "i") for word in words]


def with_vowel_harmony(words: list[str]) -> list[str]:
    """Turkish words as the stemmer expects them: an i beside a, o or u loses its dot."""

    def dotless(found: re.Match[str]) -> str:
        return found[0].replace("i", _DOTLESS_I)

    return [_BESIDE_BACK_VOWEL.sub(dotless, word) for word in words]
