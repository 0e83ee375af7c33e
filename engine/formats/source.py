"""A source: files of documents or topics, and how to read them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from engine.errors import InputError, some, suggestion
from engine.formats.contract import Format, Record, Wanted, formats, recognised
from engine.formats.files import File, LimitError
from engine.formats.listing import Skip, files_at, files_on_disk
from engine.formats.pages import page_id
from engine.formats.rows import header_strength
from engine.formats.tables import separator_of

_OTHER_NAMES = {"beir": "jsonl", "tsv": "csv", "txt": "text", "md": "markdown", "sgml": "trec"}
_TEXT_SUFFIXES = re.compile(r"|\.(txt|text|rst|tex|org|adoc|wiki|eml|\d+)")
_NOT_DOCUMENTS = re.compile(
    r"(?<![a-z])(queries|query|qry|topics|q?rels?|judge?ments)(?![a-z])", re.IGNORECASE
)


@dataclass(frozen=True)
class Source:
    path: str | PathLike[str] | Sequence[str | PathLike[str]]
    """A file, a folder, an archive, a glob, or a list of them."""
    format: str | None = None
    id: str | None = None
    """The field that holds the id."""
    fields: Sequence[str] | None = None
    """The fields to search; by default, title and text."""
    encoding: str = "utf-8"
    header: bool | None = None
    """Whether a table's first row names its columns; by default, that is worked out."""
    without: frozenset[Path] = frozenset()
    """Files of a folder that serve another purpose, such as its topics."""

    @property
    def paths(self) -> list[Path]:
        return list(map(Path, [self.path] if isinstance(self.path, str | PathLike) else self.path))

    def __str__(self) -> str:
        return ", ".join(map(str, self.paths[:3]))

    def files_on_disk(self) -> list[File]:
        files = (
            file
            for path in self.paths
            for file in files_on_disk(path, self.encoding, lambda reason: None)
        )
        return [file for file in files if not self._is_excluded(file)]

    def _is_excluded(self, file: File) -> bool:
        return bool(file.within and self.without) and file.path.resolve() in self.without

    def records(self, wanted: Wanted, skip: Skip) -> Iterator[tuple[File, Iterator[Record]]]:
        """A file that was named must be readable. One that was only found may be skipped."""
        files = (file for path in self.paths for file in files_at(path, self.encoding, skip))
        chosen, readmes, only_pages = self._chosen_format(), [], True
        for file in files:
            if self._is_excluded(file):
                continue
            try:
                format = chosen or _format_of(file, wanted)
                records = _usable(format.records(file, wanted), file, format, wanted)
            except LimitError:
                raise
            except InputError as error:
                if not file.within:
                    raise
                skip(str(error))
                continue
            if file.within and format.is_page and file.plain_name.name.lower().startswith("readme"):
                readmes.append((file, records))
            else:
                only_pages &= format.is_page
                yield file, records
        for file, records in readmes:
            if only_pages:
                yield file, records
            else:
                skip(f"{file}: a note on the data.")

    def _chosen_format(self) -> Format | None:
        if self.format is None:
            return None
        name = _OTHER_NAMES.get(self.format.lower(), self.format.lower())
        if name not in formats():
            raise InputError(f"'{name}' is not a format. {suggestion(name, formats())}")
        return formats()[name]


def _format_of(file: File, wanted: Wanted) -> Format:
    known = formats()
    is_plain = _TEXT_SUFFIXES.fullmatch(file.suffix)
    unknown = InputError(
        f"{file} is in none of the formats that rankbench reads: {', '.join(known)}."
    )
    if file.within and file.suffix == ".svg":  # XML with ids and text, and yet a picture
        raise unknown
    try:
        found = recognised(file)
    except InputError:
        has_suffix = any(file.suffix in format.suffixes for format in known.values())
        if is_plain or has_suffix or not file.within:
            raise
        raise unknown from None  # such as a picture
    if wanted.noun == "topic" and not file.within:
        if found and not found.is_page:
            return found
        return known["csv" if _is_table(file, wanted) else "lines"]
    # In a folder, a note that happens to begin like JSON or XML is still a note.
    if found and (found.is_unmistakable or found.is_page or not (file.within and is_plain)):
        return found
    if not file.within and _is_table(file, wanted):
        return known["csv"]
    if is_plain:
        return known["text"]
    raise unknown if file.head.strip() else InputError(f"{file} is empty.")


def _is_table(file: File, wanted: Wanted) -> bool:
    """Text with a comma in each line is not a table; tabs, a header or numbered rows make one."""
    if (separator := separator_of(file, wanted)) in (None, "\t"):
        return separator is not None
    rows = [line.split(separator) for line in file.head.splitlines()[:30] if separator in line]
    first_cells = [cells[0].strip('" ') for cells in rows]
    has_header = any(
        header_strength([cell.strip('" ') for cell in cells], wanted) > 1 for cells in rows
    )
    return has_header or all(re.fullmatch(r"\S*\d\S*", cell) for cell in first_cells)


def _usable(
    records: Iterator[Record], file: File, format: Format, wanted: Wanted
) -> Iterator[Record]:
    """Reads the first records now, while a file that was only found can still be skipped."""
    first = list(islice(records, 2))
    if file.within and not format.is_page:
        if wanted.noun == "document" and _NOT_DOCUMENTS.search(file.plain_name.as_posix()):
            raise InputError(f"{file}: by its name, topics or judgments. To index it, name it.")
        found = some(list(first[0].fields) if first else ["none"], 10)
        if not first or not first[0].fields.keys() & {*wanted.texts, "2"}:
            raise InputError(f"{file}: no text was found in it. Its fields are: {found}.")
        if len(first) == 1:
            first[0].fields["(file)"] = page_id(file)
        elif not any(record.fields.keys() & {*wanted.ids, "1"} for record in first):
            raise InputError(
                f"{file}: its records have no id. Their fields are: {found}. "
                "If one is the id, name it with the `id` key."
            )
    return chain(first, records)
