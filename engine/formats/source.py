"""A source: files of documents or topics, and how to read them."""

import glob
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

from engine.errors import InputError, suggestion
from engine.formats.contract import Format, LineError, Record, formats
from engine.formats.files import read_text

_HEAD_CHARACTERS = 65536


@dataclass(frozen=True)
class Source:
    path: str | PathLike[str] | Sequence[str | PathLike[str]]
    """A file, a folder, a glob, or a list of them."""
    format: str | None = None
    id: str | None = None
    """The field that holds the id."""
    fields: Sequence[str] | None = None
    """The fields to search; by default, title and text."""
    encoding: str = "utf-8"

    def files(self) -> list[Path]:
        entries = [self.path] if isinstance(self.path, str | PathLike) else self.path
        return [file for entry in entries for file in _files_at(Path(entry))]

    def records(self) -> Iterator[tuple[Path, Record]]:
        for file in self.files():
            text = read_text(file, self.encoding)
            if not text.strip():
                continue
            try:
                for record in self._format_of(file, text).records(text):
                    yield file, record
            except LineError as error:
                raise InputError(f"{file}, line {error.line}: {error.problem}.") from None

    def _format_of(self, file: Path, text: str) -> Format:
        known = formats()
        if self.format is not None:
            name = {"beir": "jsonl"}.get(self.format.lower(), self.format.lower())
            if name not in known:
                raise InputError(f"{file}: '{name}' is not a format. {suggestion(name, known)}")
            return known[name]
        for format in known.values():
            if format.recognises(text[:_HEAD_CHARACTERS]):
                return format
        raise InputError(
            f"{file} is in none of the formats that rankbench reads: {', '.join(known)}. "
            'A line of jsonl is {"id": "d1", "text": "..."}; of tsv, an id, a tab and a text.'
        )


def _files_at(path: Path) -> list[Path]:
    if path.is_dir():
        inside = (file for file in path.rglob("*") if file.is_file())
        files = [file for file in inside if not _hidden(file.relative_to(path))]
    elif path.exists():
        files = [path]
    else:
        files = [Path(name) for name in glob.glob(str(path), recursive=True)]  # noqa: PTH207
        files = [file for file in files if file.is_file()]
    if not files:
        raise InputError(f"There is no file at {path}.")
    return sorted(files)


def _hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)
