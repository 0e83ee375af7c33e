"""What an index remembers of its sources, so that a document has one id however it is named."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice, product
from pathlib import Path
from typing import Any, Self

import polars as pl

from engine.formats.names import field_name
from engine.formats.roots import Roots, has_page
from engine.formats.source import Source
from engine.store.damage import reading
from engine.support.errors import InputError, some
from engine.support.ids import normalised

_FILE = "sources.json"
_FIELDS_FILE = "fields.json"
"""An index without `_FILE` may have this, with only the fields."""
OPTIONS = ("format", "id", "fields", "columns", "encoding", "header", "exclude")


@dataclass(frozen=True)
class Sources:
    options: Mapping[str, Any]
    """Those of `Source` that were set."""
    roots: tuple[Path, ...] = ()
    separate: tuple[Path, ...] = ()
    """The roots that came beside others. The rest may be one folder, before and after a copy."""

    @classmethod
    def read(cls, folder: Path) -> Self:
        with reading(folder, "its record of how the documents were read"):
            if (folder / _FILE).is_file():
                kept = json.loads((folder / _FILE).read_bytes())
                options = {name: kept[name] for name in OPTIONS if name in kept}
                separate = _restored(kept.get("separate", ()), folder)
                return cls(options, _restored(kept["roots"], folder), separate)
            if (folder / _FIELDS_FILE).is_file():
                return cls({"fields": json.loads((folder / _FIELDS_FILE).read_bytes())})
        return cls({})

    def write(self, folder: Path) -> None:
        if self.options or self.roots:
            self._save(folder)
        else:
            (folder / _FILE).unlink(missing_ok=True)
        (folder / _FIELDS_FILE).unlink(missing_ok=True)

    def _save(self, folder: Path) -> None:
        roots = {"roots": _stored(self.roots, folder), "separate": _stored(self.separate, folder)}
        save_json(folder / _FILE, {**self.options, **roots})

    def applied_to(self, source: Source) -> Source:
        """The source, with each option that it leaves open as it was before."""
        options = {
            name: kept for name, kept in self.options.items() if getattr(source, name) is None
        }
        if source.rows is None:
            return replace(source, **options)
        # Records from Python are often plain ids and texts, whatever the files had.
        rows = iter(source.rows)
        first = list(islice(rows, 1))
        names = {field_name(str(name)) for row in first if isinstance(row, Mapping) for name in row}
        source = replace(source, rows=chain(first, rows))
        if field_name(options.get("id", "")) in names:
            source = replace(source, id=options["id"])
        if names & {field_name(name).partition(".")[0] for name in options.get("fields", ())}:
            source = replace(source, fields=options["fields"])
        return source

    def after_reading(self, source: Source, roots: Roots) -> Sources:
        options = {name: value for name in OPTIONS if (value := getattr(source, name)) is not None}
        for key in options.keys() & {"fields", "columns"}:
            options[key] = [str(name) for name in options[key]]
        given = (root.resolve() for root in source.roots)
        all_roots = dict.fromkeys([*self.roots, *given, *roots.new])
        separate = (*self.separate, *roots.new) if len(all_roots) > 1 else ()
        return Sources({**self.options, **options}, tuple(all_roots), separate)

    def check_known_roots(self, roots: Roots, given: Iterable[Path], ids: pl.Series) -> None:
        """Refuses a page whose id the index may have from a page below another of its roots."""
        unasked = roots.used.keys() - {root.resolve() for root in given}
        for root, other in product(sorted(unasked), self.roots):
            if other == root or not {root, other} & {*self.separate}:
                continue
            # Where both pages are being read, the reader compares them.
            alone = set(roots.used[root]) - set(roots.used.get(other, ()))
            if taken := [id for id in _among(sorted(alone), ids) if has_page(other, id)]:
                raise _taken_error(root, [str(other)], taken, "rename one of them")

    def check_new_roots(self, new: Mapping[Path, Iterable[str]], ids: pl.Series) -> None:
        """Refuses pages from an unknown folder that might take the place of others."""
        known = [str(root) for root in self.roots if root.is_dir()]
        for root, page_ids in new.items():
            if known:
                if taken := _among(page_ids, ids):
                    remedy = "name a folder above this one as the root"
                    raise _taken_error(root, known, taken, remedy)
                continue
            for above in root.parents:
                start = f"{root.relative_to(above).as_posix()}/"
                if ids.str.starts_with(start).any():
                    raise InputError(
                        f"Nothing was changed: the index has ids that begin with '{start}', so it "
                        f"is unclear whether those of these pages start at {above} or at {root}. "
                        "Name the right folder with --root, which is then remembered."
                    )


def save_json(path: Path, content: Any) -> None:
    """Replaces the file in one step, unless it says this already."""
    data = json.dumps(content, indent=1).encode()
    if not path.is_file() or path.read_bytes() != data:
        aside = path.with_name(f"{path.name}.{os.getpid()}")
        aside.write_bytes(data)
        aside.replace(path)


def _stored(roots: Sequence[Path], folder: Path) -> list[str]:
    """Each root twice, since the index may move with its pages or without."""
    paths = list(map(str, roots))
    with suppress(ValueError):  # on another of Windows' drives
        paths += [os.path.relpath(root, folder.resolve()) for root in roots]
    return paths


def _restored(paths: Iterable[str], folder: Path) -> tuple[Path, ...]:
    return tuple(dict.fromkeys(Path(folder.resolve(), path).resolve() for path in paths))


def _among(page_ids: Iterable[str], ids: pl.Series) -> list[str]:
    pages = pl.Series(list(page_ids), dtype=pl.String)
    return pages.filter(normalised(pages).is_in(normalised(ids).implode())).to_list()


def _taken_error(root: Path, others: list[str], taken: list[str], remedy: str) -> InputError:
    return InputError(
        f"Nothing was changed: pages in {root} have the ids of others, which came from "
        f"{some(others)}: {some(taken)}. To replace those, say --root {root}. To keep both, "
        f"{remedy}."
    )
