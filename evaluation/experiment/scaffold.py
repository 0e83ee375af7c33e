"""`rankbench init`: writes a working config for the files in a folder."""

import json
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from itertools import islice, takewhile
from pathlib import Path

from engine.errors import InputError
from engine.formats.columns import DOCUMENTS
from engine.formats.contract import formats, recognised
from engine.formats.documents import read_topics
from engine.formats.files import File
from engine.formats.listing import files_at, files_on_disk
from engine.formats.pages import page_id
from engine.formats.source import Source
from evaluation.data.judgments import Judgments
from evaluation.experiment.bundled import DEFAULT_CONFIG
from evaluation.experiment.checks import grade_corrections, numbers_topics_by_position
from evaluation.experiment.collection import Collection
from evaluation.experiment.sections import Section

_JUDGMENTS = re.compile(
    r"qrel|(?<![a-z])rels?(?![a-z])|judge?ment|relevance|ratings|labels", re.IGNORECASE
)
_TOPICS = re.compile(r"quer(y|ies)|(?<![a-z])(qry|que)(?![a-z])|topics|^questions", re.IGNORECASE)
_NOTES = re.compile(r"readme|licen[cs]e", re.IGNORECASE)

_TEMPLATE = """\
# Check the files with `rankbench inspect .`, then compare the systems with `rankbench run`.
# Paths are relative to this file.
collection:
{collection}

# How words become terms. Each of the first two may be none.
analysis: {{stopwords: default, stemmer: snowball, language: english}}

# `rankbench list rankers` shows every choice, with its formula.
systems:
  bm25:      {{ranker: bm25, k1: 1.2, b: 0.75}}
  tfidf:     {{ranker: tfidf, scheme: lnc.ltc}}
  dirichlet: {{ranker: dirichlet}}
  rm3:       {{ranker: bm25, feedback: {{method: rm3}}}}
  # A row for each value:  {{ranker: bm25, vary: {{analysis.stemmer: [none, porter]}}}}
  # One cross-validated row:  {{ranker: bm25, tune: {{k1: [0.9, 1.2, 2.0], b: [0.4, 0.75]}}}}

measures: [nDCG@10, AP, P@10]   # the first one picks the winner
baseline: bm25
"""
_ABSENT = {
    "topics": "  # topics: topics.tsv      # on each line an id, a tab and a query",
    "judgments": "  # judgments: qrels.txt    # or make them in the browser: rankbench serve",
}


def write_config(folder: Path) -> tuple[Path, dict[str, str]]:
    """The new config, and what it takes as the documents, the topics and the judgments."""
    if (config := folder / DEFAULT_CONFIG).exists():
        raise InputError(f"{config} exists already, and was left as it is.")
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder.")
    found = _find(folder)
    values = {key: json.dumps(value, ensure_ascii=False) for key, value in found.items()}
    if len(found) == 3:
        with suppress(InputError):  # `run` will say what is wrong
            if numbers_topics_by_position(Collection.parse(Section.of(found, "", folder), "")):
                values["topics"] = (
                    f"{{path: {values['topics']}, numbering: position}}"
                    "   # the judgments seem to count topics from 1, and not by their ids"
                )
    if grades := grade_corrections(Path(str(found.get("judgments", ""))).name):
        values["judgments"] = (
            f"{{path: {values['judgments']}, grades: {grades}}}   # its scale runs backwards"
        )
    lines = [
        f"  {key}: {values[key]}" if key in values else _ABSENT[key]
        for key in ("documents", *_ABSENT)
    ]
    config.write_text(_TEMPLATE.format(collection="\n".join(lines)), encoding="utf-8")
    return config, values


def _find(folder: Path) -> dict[str, str | list[str]]:
    def relative(file: File) -> str:
        return file.path.relative_to(folder).as_posix()

    on_disk = files_on_disk(folder, "utf-8", lambda reason: None)
    files = list(
        files_at(on_disk[0].path if len(on_disk) == 1 else folder, "utf-8", lambda reason: None)
    )
    files = [file for file in files if not _NOTES.search(file.path.name)]
    data = [file for file in files if not _is_markup_page(file)] if len(files) > 1 else []
    found: dict[str, str | list[str]] = {}
    taken: list[File] = []
    roles: dict[str, tuple[re.Pattern[str], Callable[[Path], object]]] = {
        "judgments": (_JUDGMENTS, Judgments.read),
        "topics": (_TOPICS, lambda path: read_topics(Source(path))),
    }
    split = "test"  # where there are also files for training and development
    for key, (pattern, read) in roles.items():
        names = {
            file: "/".join(Path(relative(file)).parts[-2 if key == "judgments" else -1 :])
            for file in data
        }
        named = [file for file in data if file not in taken and pattern.search(names[file])]
        named = [file for file in named[:20] if _succeeds(read, file.path)]
        named.sort(key=lambda file: (split not in _words(file), "qrels" not in _words(file)))
        taken += named
        if named:
            found[key] = relative(named[0])
            split = min(_words(named[0]) & {"test", "dev", "train"}, default=split)
    rest = [file for file in files if file not in taken]
    if not rest or not (documents := _documents(rest, relative)):
        raise InputError(
            f"Found no documents in {folder.resolve()}. docs/formats.md says what rankbench reads."
        )
    return {"documents": documents} | found


def _words(file: File) -> set[str]:
    return set(re.findall("[a-z]+", file.path.name.lower()))


def _documents(files: list[File], relative: Callable[[File], str]) -> str | list[str] | None:
    pages = [file for file in files if _is_markup_page(file)]
    others = [file for file in files if file not in pages] if len(files) - len(pages) < 50 else []
    record_files = [relative(file) for file in others if _holds_documents(file)]
    notes = [
        file for file in others if file.suffix == ".txt" and relative(file) not in record_files
    ]
    if record_files and len(pages) + len(notes) < 3:
        return record_files if record_files[1:] else record_files[0]
    if not (
        pages := pages
        or [file for file in files if file.suffix in ("", ".txt") or _is_recognised(file)]
    ):
        return None
    parents = zip(*(Path(relative(file)).parent.parts for file in pages), strict=False)
    shared = Path(*(parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, parents)))
    # One page in two formats would be two documents with one id.
    texts = [file for file in files if file.suffix in ("", ".txt") or _is_markup_page(file)]
    if len({page_id(file) for file in texts}) < len(texts):
        suffix = Counter(file.path.suffix for file in pages).most_common(1)[0][0]
        return (shared / "**" / f"*{suffix}").as_posix()
    has_others = len(texts) > len(pages) and any(
        not Path(relative(file)).is_relative_to(shared) for file in texts
    )
    return "." if has_others and len(pages) < len(texts) / 2 else shared.as_posix()


def _is_markup_page(file: File) -> bool:
    return any(format.is_page and file.suffix in format.suffixes for format in formats().values())


def _is_recognised(file: File) -> bool:
    return _succeeds(lambda path: recognised(file), file.path)


def _holds_documents(file: File) -> bool:
    """Whether it has several records with text. A run has only ids and numbers."""
    source = Source(file.path)
    with suppress(InputError):
        for _, records in source.records(DOCUMENTS.wanted(source), lambda reason: None):
            first = [record.fields for record in islice(records, 5)]
            unnamed = [
                fields.get("3") or fields.get("2") or "" for fields in first if "4" not in fields
            ]
            has_text = any(fields.keys() & set(DOCUMENTS.texts) for fields in first)
            return len(first) > 1 and (
                has_text or any(re.search(r"[^\W\d]{3}", text) for text in unnamed)
            )
    return False


def _succeeds(read: Callable[[Path], object], path: Path) -> bool:
    with suppress(InputError):
        return bool(read(path))
    return False
