"""Finds the collection that a name, a path or a config stands for."""

from dataclasses import replace
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

from engine.errors import InputError, suggestion
from evaluation.experiment.bundled import DEFAULT_CONFIG, collection_files
from evaluation.experiment.collection import Collection
from evaluation.experiment.ir_datasets_export import PREFIX, IrDataset
from evaluation.experiment.sections import Section


def load_collection(
    name: str | PathLike[str] | dict[str, Any], folder: Path = Path()
) -> Collection:
    """A known name, `irds:NAME`, a YAML file or its folder, or a dict of such a file's keys."""
    if isinstance(name, dict):
        return collection_in(Section.of({"collection": name}, "the collection given", folder))
    if str(name).startswith(PREFIX):
        return _from_ir_datasets(str(name))
    known = collection_files()
    path = folder / Path(name).expanduser()
    if path.is_dir() and (
        files := [
            file for file in (path / "collection.yaml", path / DEFAULT_CONFIG) if file.is_file()
        ]
    ):
        path = files[0]
    elif not path.is_file() and str(name).lower() in known:
        path = known[str(name).lower()]
    elif path.exists() and path.suffix.lower() not in (".yaml", ".yml"):  # bare documents
        return Collection.parse(
            Section.of({"documents": str(name)}, str(name), folder), path.resolve().name
        )
    if not path.is_file():
        raise InputError(
            f"'{name}' is not a known collection, and there is no file {path}. "
            f"{suggestion(str(name), known)}"
        )
    section = Section.read(path)
    if "collection" in section:  # an experiment's config
        return (
            collection_in(section)
            if section["collection"] != path.name
            else Collection.parse(section, "")
        )
    title = path.resolve().parent.name if path.stem == "collection" else path.stem
    origin = path.stem if path in known.values() else str(path.resolve())
    return replace(Collection.parse(section, title), origin=origin)


def _from_ir_datasets(name: str) -> Collection:
    dataset = IrDataset(name.removeprefix(PREFIX))
    keys = dataset.keys()
    for described in map(load_collection, collection_files().values()):
        if described.about.ir_datasets == dataset.name and described.judgment_files:
            keys["judgments"] = {
                "path": keys["judgments"],
                "grades": described.judgment_files.grades,
            }
    return replace(
        Collection.parse(Section.of(keys, name, Path()), name), archive=dataset, origin=name
    )


def collection_in(config: Section, key: str = "collection") -> Collection:
    """The collection that a config names, or describes in place."""
    named = config.get(key)
    if isinstance(named, Section):
        documents = named.child("documents", "path").get("path")
        if not isinstance(documents, str):
            return Collection.parse(named, "collection")
        before_any_glob = takewhile(lambda part: not {*"*?["} & {*part}, Path(documents).parts)
        return Collection.parse(named, config.folder.joinpath(*before_any_glob).resolve().name)
    if not isinstance(named, str | PathLike):
        raise config.error(key, "name a collection, as in 'collection: cranfield'.")
    with config.blamed(key):
        return load_collection(named, config.folder)
