"""What a person types finds what a document says, in any script and by every way of searching."""

import unicodedata

import pytest
import whoosh.index
from hypothesis import given
from hypothesis import strategies as st
from whoosh.qparser import QueryParser

from engine import Analysis
from engine.rankers.boolean import Boolean
from engine.search.snippets import Marker
from engine.syntax.vocabulary import did_you_mean
from engine.text import words
from engine.text.analysis import LANGUAGES

# A document, a query, and what is marked. No setting is needed for any of them.
WHOLE_WORDS = {
    "thai": ("แมวนอนอยู่บนหลังคาบ้าน", "หลังคา", "หลังคา"),
    "lao": ("ແມວນອນຢູ່ເທິງຫຼັງຄາເຮືອນ", "ຫຼັງຄາ", "ຫຼັງຄາ"),
    "khmer": ("ឆ្មាដេកនៅលើដំបូលផ្ទះ", "ដំបូល", "ដំបូល"),
    "khmer, with invisible spaces": ("ដេក\u200bនៅ\u200bលើ", "នៅលើ", "នៅ\u200bលើ"),
    "myanmar": ("ကြောင်သည်ခေါင်မိုးပေါ်တွင်အိပ်သည်", "ခေါင်မိုး", "ခေါင်မိုး"),
    "tibetan": ("ཞི་མི་ཁང་ཐོག་ལ་ཉལ།", "ཁང་ཐོག", "ཁངཐོག"),
    "javanese": ("ꦲꦤꦕꦫꦏ", "ꦕꦫ", "ꦕꦫ"),
    "yi": ("ꆈꌠꁱꂷ", "ꁱꂷ", "ꁱꂷ"),
    "korean": ("도서관은 아홉 시에 문을 엽니다", "도서관", "도서관"),
    "soft hyphen": ("a hy\xadphen", "hyphen", "hy\xadphen"),
    "joiner in the query": ("a hyphen", "hy\u2060phen", "hyphen"),
    "persian non-joiner": ("می\u200cخواهم", "میخواهم", "می\u200cخواهم"),
    "kaf and yeh": ("كتابي", "کتابی", "كتابي"),
    "tatweel": ("كتـــاب", "كتاب", "كتـــاب"),
    "romanian comma": ("oraş", "oraș", "oraş"),
    "malayalam chillu": ("അവന്\u200d", "അവൻ", "അവന്"),
    "c++": ("in C++ only", "c++", "C++"),
}
PARTS_AND_ACCENTS = {
    "first character": ("猫在睡觉", "猫", "猫"),
    "middle character": ("我的猫在睡觉", "猫", "猫"),
    "last character": ("我的猫", "猫", "猫"),
    "korean syllable": ("문을 엽니다", "문", "문"),
    "thai syllable": ("ฉันไปตลาด", "ไป", "ไป"),
    "french": ("la fenêtre", "fenetre", "fenêtre"),
    "accent in the query": ("Nescafe", "Nescafé", "Nescafe"),
    "no decomposition": ("Łódź Straße", "lodz", "Łódź"),
    "greek": ("οδός", "ΟΔΟΣ", "οδός"),
    "russian": ("ёлка", "елка", "ёлка"),
    "arabic vowels": ("أَحْمَد", "احمد", "أَحْمَد"),
    "hebrew points": ("שָׁלוֹם", "שלום", "שָׁלוֹם"),
    "hyphen left out": ("Sony WH-1000XM5", "WH1000XM5", "WH1000XM5"),
    "hyphen put in": ("Sony WH1000XM5", "WH-1000XM5", "WH1000XM5"),
    "underscore": ("set work_mem", "work mem", "work_mem"),
    "underscore in the query": ("set work mem", "work_mem", "workmem"),
    "unit": ("a 500ml jar", "500 ml", "500ml"),
    "signs": ("Notepad++", "notepad", "Notepad++"),
}
CASES = WHOLE_WORDS | PARTS_AND_ACCENTS


def ranking(index, query, **options):
    return [hit.id for hit in index.search(query, **options)]


@pytest.mark.parametrize(("text", "query", "marked"), CASES.values(), ids=list(CASES))
def test_found_and_marked(index_of, text, query, marked):
    index = index_of([text, "kiwi 北京 ทดสอบ"])
    assert ranking(index, query) == ["d1"]
    assert ranking(index, f"({query}) NOT kiwi", syntax=True) == ["d1"]
    typed = [words.fold(word) for word in words.split([query])[0]]
    parts = [part for word in typed for part in Analysis().identifier_parts(word)]
    (pieces,) = Marker(Analysis(), Analysis().terms(typed + parts)).whole([text])
    assert "".join(piece.text for piece in pieces) == text
    assert "".join(piece.text for piece in pieces if piece.is_marked) == marked


@pytest.mark.parametrize(("text", "query", "_"), WHOLE_WORDS.values(), ids=list(WHOLE_WORDS))
def test_phrases_and_whooshs_own_searcher(index_of, text, query, _):
    index = index_of([text, "kiwi"])
    assert ranking(index, f'"{query}"', syntax=True) == ["d1"]
    with whoosh.index.open_dir(str(index.folder)).searcher() as searcher:
        hits = searcher.search(QueryParser("text", searcher.schema).parse(f'"{query}"'))
        assert [hit["id"] for hit in hits] == ["d1"]


@pytest.mark.parametrize("accents", ["fold", "keep"])
@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("Irmak", "ırmak"),
        ("ILIK", "ılık"),
        ("ılık", "ILIK"),
        ("KIZLARI", "kız"),
        ("İZMİR", "izmir"),
    ],
)
def test_turkish_capitals(index_of, text, query, accents):
    analysis = Analysis(language="turkish", accents=accents)
    assert ranking(index_of([text, "elma"]), query, analysis=analysis) == ["d1"]


@pytest.mark.parametrize(
    ("language", "forms"),
    [
        ("french", "sécurité securite sécurités SECURITES"),
        ("french", "aimée aimee aimé aimer"),
        ("portuguese", "informação informacao informações informacoes informar"),
        ("spanish", "comía comia comieron comió"),
        ("italian", "parlerò parlero parlare"),
        ("german", "Straße STRASSE Straßen"),
    ],
)
def test_a_stem_is_shared_with_or_without_accents(language, forms):
    assert len(set(Analysis(language=language).terms(words.fold(forms).split()))) == 1


@given(
    st.sampled_from(["english", "french", "portuguese", "italian", "catalan", "dutch", "greek"]),
    st.text("aàâãcçeéèêiíoõrstαάςό", min_size=1, max_size=12),
)
def test_accents_change_no_term(language, word):
    bare = "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
    analysis = Analysis(language=language)
    assert analysis.terms([word]) == analysis.terms([bare])


@pytest.mark.parametrize(
    ("settings", "first", "second"),
    [
        ({"language": "spanish"}, "año", "ano"),
        ({"language": "swedish"}, "får", "far"),
        ({"language": "turkish"}, "öl", "ol"),
        ({"language": "russian", "stemmer": "none"}, "мой", "мои"),
        ({"language": "hindi"}, "कुल", "कल"),
        ({"language": "japanese"}, "がく", "かく"),
        ({"accents": "keep"}, "résumé", "resume"),
    ],
)
def test_letters_that_stay_apart(settings, first, second):
    assert len(set(Analysis(stopwords="none", **settings).terms([first, second]))) == 2


@given(st.sampled_from(LANGUAGES), st.text())
def test_every_word_has_one_term_in_every_language(language, text):
    folded = [words.fold(word) for word in words.split([text])[0]]
    assert len(Analysis(language=language).terms(folded)) == len(folded)


def test_a_stop_list_is_folded_too():
    assert Analysis(language="french").terms(["etaient", "étaient"]) == [None, None]
    assert Analysis(stopwords=["café"]).terms(["cafe"]) == [None]


def test_languages_named_by_a_letter(index_of):
    index = index_of(["C++", "C#", "Vitamin C"])
    assert [ranking(index, query) for query in ("C++", "C#", "C")] == [["d1"], ["d2"], ["d3"]]


def test_the_identifier_itself_ranks_above_its_parts(index_of):
    index = index_of(["work_mem limit", "maintenance_work_mem limit", "hard work", "kiwi"])
    assert ranking(index, "work_mem") == ["d1", "d2", "d3"]
    assert ranking(index, "work_mem", ranker=Boolean()) == ["d1"]
    assert ranking(index, "work_mem AND limit", syntax=True) == ["d1", "d2"]
    assert ranking(index, '"work_mem"', syntax=True) == ["d1"]
    whole = Analysis(identifiers="keep")
    assert ranking(index, "work_mem", analysis=whole) == ["d1"]
    assert ranking(index, "work mem", analysis=whole) == ["d3"]


def test_all_words_are_found_when_one_is_in_pieces(index_of):
    index = index_of(["Sony WH-1000XM5", "Sony WH-1000XM4"])
    assert ranking(index, "sony WH1000XM5", ranker=Boolean()) == ["d1"]


def test_parts_count_once_and_add_no_length(index_of):
    view = index_of(["the work_of_work 1960s", "北京市"]).view()
    counts = dict(zip(view.terms, view.statistics.cf, strict=True))
    assert counts == {
        "1960s": 1,
        "work": 1,
        "work_of_work": 1,
        "北": 1,
        "北京": 1,
        "京": 2,
        "京市": 1,
        "市": 1,
    }
    assert list(view.length) == [2, 2]


@pytest.mark.parametrize(
    ("query", "expected"),
    [("fene*", "d1"), ("fenê*", "d1"), ("fenetr~", "d1"), ("도서관*", "d2"), ("도*", "d2 d3")],
)
def test_patterns(index_of, query, expected):
    index = index_of(["fenêtre", "도서관은", "도서"])
    assert sorted(ranking(index, query, syntax=True)) == expected.split()


def test_a_correction_has_the_documents_accents(index_of):
    view = index_of(["fenêtre"]).view()
    assert [did_you_mean(view, query) for query in ("fenetre", "fenetrr")] == [None, "fenêtre"]
