"""An analysis maps words to terms: stop words to nothing, the others to their stems."""

import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, get_args

import polars as pl
import Stemmer
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator
from whoosh import lang
lazy from nltk.stem import LancasterStemmer, PorterStemmer

from engine.formats.files import read_text
from engine.methods.calls import Call, unusable
from engine.methods.references import located
from engine.methods.user_code import names_code
from engine.support.errors import suggestion
from engine.text import accents, wordnet, words

_STEMMED = set(Stemmer.algorithms()) - {"porter", "dutch_porter"}
LANGUAGES = sorted({*_STEMMED, "chinese", "japanese", "korean", "other"})
_BY_CODE = {lang.two_letter_code(name): name for name in LANGUAGES} | {
    "zh": "chinese",
    "ja": "japanese",
}
STOP_LISTS = [language for language in LANGUAGES if lang.has_stopwords(language)]
_MISSING_STOP_WORDS = {"french": ["les"]}
"""Those of Snowball's lists that Whoosh's copies lack."""
_IDENTIFIER_PART = re.compile(r"\d+|[^\d_+#]+")
_INDIVISIBLE = re.compile(r"\d+(s|st|nd|rd|th)?|.[+#]+")
"""The 1960s are not 1960, and C++ is no kind of C."""

_PREFIX_LENGTHS = {"prefix4": 4, "prefix5": 5, "prefix6": 6}
StemmerName = Literal[
    "none", "snowball", "porter", "lancaster", "wordnet", "prefix4", "prefix5", "prefix6"
]


class CalledStemmer(Call):
    """A stemmer of your own.

    f(word, **settings) returns the term of a word, which is in lower case
    """

    name: ClassVar[str] = "stemmer"
    given: ClassVar[tuple[str, ...]] = ("word",)

    def __str__(self) -> str:
        return self.call.reference

    def stems(self, folded_words: list[str]) -> list[str]:
        def checked(stem: Any, number: int) -> str:
            if not isinstance(stem, str):
                raise unusable(stem, "the term as text")
            return stem

        subjects = [f"the word {word!r}" for word in folded_words]
        return self.answers(subjects, [folded_words], checked)


class Analysis(BaseModel):
    """A stop list, a stemmer, and what becomes of accents and identifiers.

    `stopwords` is "none", a language, a file of words, or the words themselves. By default it is
    the list of `language`, if there is one. "porter", "lancaster" and the lemmatiser "wordnet"
    are NLTK's. "prefix5" keeps a word's first five letters, in any language.
    """

    model_config = ConfigDict(frozen=True, extra="forbid")

    language: str = Field(
        default="english", description="picks the default stop list and the Snowball stemmer"
    )
    stopwords: str | tuple[str, ...] = Field(
        default="default",
        description="default, none, a language, a file of words, or a list of them",
    )
    stemmer: StemmerName | CalledStemmer = Field(
        default="snowball",
        description="none, snowball, prefix4 to prefix6, file.py:function or, for English, porter, "
        "lancaster, wordnet",
    )
    accents: Literal["fold", "keep"] = Field(
        default="fold",
        description="fold (café is cafe, but a language keeps its own letters), keep",
    )
    identifiers: Literal["split", "keep"] = Field(
        default="split", description="split (work_mem also counts as work and mem), keep"
    )

    @field_validator("language", "accents", "identifiers", mode="before")
    @classmethod
    def _any_case(cls, value: Any) -> Any:
        return str(value or "none").lower()

    @field_validator("stemmer", mode="plain", json_schema_input_type=str | dict[str, Any])
    @classmethod
    def _named_or_called(cls, value: Any) -> Any:
        if isinstance(value, CalledStemmer | dict):
            return CalledStemmer.model_validate(value)
        if callable(value) or names_code(value):
            return CalledStemmer(call=value)
        if (name := str(value or "none").lower()) not in get_args(StemmerName):
            raise ValueError(
                f"'{name}' is not a stemmer. {suggestion(name, get_args(StemmerName))}"
            )
        return name

    @field_validator("language")
    @classmethod
    def _known_language(cls, language: str) -> str:
        if (language := _BY_CODE.get(language, language)) not in LANGUAGES:
            raise ValueError(
                f"'{language}' is not a language with a stemmer here. For such a language, write "
                f"'other'. {suggestion(language, LANGUAGES)}"
            )
        return language

    @field_validator("stopwords", mode="before")
    @classmethod
    def _named_or_listed(cls, value: Any) -> str | tuple[str, ...]:
        """A file gives way to its words, so that an analysis is a value that cannot go stale."""
        if isinstance(value, list | tuple | set | frozenset):
            return _words_of(" ".join(map(str, value)))
        name = str(value or "none")
        names = ["none", "default", *STOP_LISTS]
        if name.lower() in names:
            return name.lower()
        path = located(name)
        if not path.is_file():
            raise ValueError(f"'{name}' is not a stop list or a file. {suggestion(name, names)}")
        # Published lists carry comments after "#" or, from Snowball, "|".
        lines = read_text(path).replace("|", "#").splitlines()
        return _words_of(" ".join(line.partition("#")[0] for line in lines))

    @model_validator(mode="after")
    def _stemmer_fits_language(self) -> Self:
        if self.stemmer in ("porter", "lancaster", "wordnet") and self.language != "english":
            raise ValueError(f"{self.stemmer} stems English only; use snowball for {self.language}")
        return self

    def check_installed(self) -> None:
        if self.stemmer == "wordnet":
            wordnet.wordnet()

    def normalised(self, folded_words: list[str]) -> list[str]:
        """The words without the accents that make no difference."""
        if self.accents == "fold":
            return accents.folded(folded_words, self.language)
        return accents.with_one_i(folded_words) if self.language == "turkish" else folded_words

    def terms(self, folded_words: list[str]) -> list[str | None]:
        """Each word's term, or None for a stop word."""
        stop_words, plain = self._stop_words, self.normalised(folded_words)
        pairs = zip(plain, self._stem(plain), strict=True)
        return [None if word in stop_words else stem for word, stem in pairs]

    def identifier_parts(self, word: str) -> list[str]:
        """The words within one such as work_mem or 1000xm5. Most words have none."""
        if self.identifiers == "keep" or word.isalpha() or _INDIVISIBLE.fullmatch(word):
            return []
        parts = _IDENTIFIER_PART.findall(word)
        return [] if parts == [word] else parts

    def inner_words(self, vocabulary: pl.Series) -> words.Tokens:
        """For each of the documents' words, those that it also counts as. It may be one of them.

        They are an identifier's parts, or the characters of a pair, for a query of one character.
        """
        texts = pl.select(pl.when(vocabulary >= words.FIRST_UNSPACED).then(vocabulary)).to_series()
        identifiers = vocabulary.str.contains("[0-9_+]").arg_true()
        parts = [" ".join(self.identifier_parts(word)) for word in vocabulary.gather(identifiers)]
        texts = texts.fill_null("").scatter(identifiers, pl.Series(parts, dtype=pl.String))
        return words.tokenise(texts, in_pairs=False)

    @cached_property
    def _stop_words(self) -> frozenset[str]:
        if isinstance(self.stopwords, tuple):
            return frozenset(self.normalised(list(self.stopwords)))
        name = self.language if self.stopwords == "default" else self.stopwords
        if name not in STOP_LISTS:
            return frozenset()
        listed = [*lang.stopwords_for_language(name), *_MISSING_STOP_WORDS.get(name, ())]
        if name == "hungarian":  # Whoosh's list was decoded as Latin-1, and not as Latin-2
            listed = [word.replace("õ", "ő").replace("û", "ű") for word in listed]
        return frozenset(self.normalised(list(map(words.fold, listed))))

    def _stem(self, folded_words: list[str]) -> list[str]:
        if isinstance(self.stemmer, CalledStemmer):
            return self.stemmer.stems(folded_words)
        if length := _PREFIX_LENGTHS.get(self.stemmer):
            return [word[:length] for word in folded_words]
        if self.stemmer == "none" or self.language not in _STEMMED:
            return folded_words
        if self.stemmer == "snowball":
            return self._snowball_stems(folded_words)
        return list(map(self._nltk_stem, folded_words))

    def _snowball_stems(self, plain_words: list[str]) -> list[str]:
        """Accents go before stemming, or a word's stem would depend on how it was typed."""
        if self.language == "turkish":
            plain_words = accents.with_vowel_harmony(plain_words)
        elif self.accents == "fold":
            plain_words = accents.with_accented_endings(plain_words, self.language)
        # A new stemmer each time, since one must not be shared between threads.
        return self.normalised(Stemmer.Stemmer(self.language, 0).stemWords(plain_words))

    @cached_property
    def _nltk_stem(self) -> Callable[[str], str]:
        if self.stemmer == "wordnet":
            wordnet.wordnet()
            return wordnet.lemma
        stemmer = PorterStemmer() if self.stemmer == "porter" else LancasterStemmer()
        stem: Callable[[str], str] = stemmer.stem
        return stem


def _words_of(text: str) -> tuple[str, ...]:
    return tuple(sorted({words.fold(spelling) for spelling in words.split([text])[0]}))
