"""Copies all that a system's settings name, so that the system needs nothing outside one folder."""

import os
import shutil
from pathlib import Path
from typing import Any

lazy from sentence_transformers.util import load_file_path

from engine.methods.references import Reference, unchanged, with_references
from engine.methods.user_code import load_with_reference
from engine.rankers.contract import Ranker
from engine.rankers.neural import NeuralMethod
from engine.rankers.saved_models import find_model
from engine.stages.contract import System
from engine.support.errors import InputError, some
from engine.support.hashes import file_hash
from evaluation.results.winner import unsaved


def carry(system: System, folder: Path) -> dict[str, Any]:
    """Fills `folder`, and returns the system's settings with paths that start at its parent."""
    settings = system.settings()
    if only_in_memory := unsaved(settings):
        raise InputError(
            f"The system uses {some(only_in_memory)}, which exists only in this program and cannot "
            "be saved. Put it in a file, and name that in the config, as in mine.py:f."
        )
    place_of = _copy_own_files(system.references(), folder / "own")
    learnt: list[Reference] = []

    def copy_of(reference: Reference) -> str:
        if reference.kind == "content":
            learnt.append(reference)
            file = folder / f"learnt-{len(learnt)}.txt"
            file.write_bytes(reference.encode())
            return file.relative_to(folder.parent).as_posix()
        if not reference.has_path:
            return str(reference)
        path, name = _split(reference)
        return place_of[path].relative_to(folder.parent).as_posix() + name

    carried: dict[str, Any] = with_references(settings, copy_of)
    for name, model in _copy_public_models(system, folder).items():
        _rename_model(carried, name, model.relative_to(folder.parent).as_posix())
    return carried


def _split(reference: Reference) -> tuple[Path, str]:
    """Its path and, for code, the ":name" that follows."""
    if reference.kind == "file":
        return Path(reference), ""
    file, colon, name = reference.rpartition(":")
    return Path(file), colon + name


def _copy_own_files(references: list[Reference], folder: Path) -> dict[Path, Path]:
    """They keep their places among each other, since code may find its data through `__file__`."""
    named = {reference: _split(reference)[0] for reference in references if reference.has_path}
    if not named:
        return {}
    code = _code_files([reference for reference in named if reference.kind != "file"])
    root = Path(os.path.commonpath([path.parent for path in [*named.values(), *code]]))
    for file in code:
        copy(file, folder / file.relative_to(root))
    for reference, path in named.items():
        if folder.resolve().is_relative_to(path):
            raise InputError(f"The system names all of {path}. Save it outside that folder.")
        if reference.kind != "file":
            continue
        if reference.digest:
            with unchanged(reference):
                copy(path, folder / path.relative_to(root))
        else:  # a model's folder, whose hidden files, such as .git, are no part of the model
            copy(path, folder / path.relative_to(root), without=".*")
    return {path: folder / path.relative_to(root) for path in named.values()}


def copy(source: Path, target: Path, without: str | None = None) -> None:
    """Of a file or a folder. Only contents are copied, so that a copy is never read-only."""
    if source.is_dir():
        target.mkdir(parents=True, exist_ok=True)
        for path in source.iterdir():
            if without is None or not path.match(without):
                copy(path, target / path.name, without)
    else:
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


def _code_files(references: list[Reference]) -> set[Path]:
    """The files that define the code, and the user's other files that those import."""
    files = set()
    for reference in references:
        if reference.kind == "object":  # Python imported it, so its imports are not yet known
            _, reference = load_with_reference(reference)
        for name, as_imported in reference.sources.items():
            if file_hash(Path(name)) != as_imported:
                raise InputError(f"{name} has changed since the system was loaded. Load it again.")
            files.add(Path(name).resolve())
        # These mark the packages that the file is in, and so say where its imports start.
        for parent in _split(reference)[0].parents:
            if not (parent / "__init__.py").is_file():
                break
            files.add(parent / "__init__.py")
    return files


def require_within(folder: Path, system: System) -> None:
    """For a system that was loaded from the folder, and might still reach outside it."""
    for reference in system.references():
        for name in reference.sources:
            if not Path(name).resolve().is_relative_to(folder.resolve()):
                raise InputError(
                    f"Your code imports {name} from a place that would not move with the saved "
                    "folder. Put it beside the file that imports it, or install it as a library."
                )


def _copy_public_models(system: System, folder: Path) -> dict[str, Path]:
    """By name. A name alone would need the network, and might come to mean a later revision."""
    saved: dict[str, Path] = {}
    for method in system.methods():
        if not isinstance(method, NeuralMethod) or "model" not in method.parameters():
            continue
        if not isinstance(method.model, Reference) and method.model not in saved:
            saved[method.model] = folder / f"model-{len(saved) + 1}"
            copy(_downloaded(method), saved[method.model])
    return saved


def _downloaded(method: NeuralMethod) -> Path:
    """The folder of its files as published. Written anew by its library, it scores a little off."""
    if isinstance(method, Ranker):
        kind, owner = "SentenceTransformer", "sentence-transformers"
    else:
        kind, owner = "CrossEncoder", "cross-encoder"
    method.loaded(kind)  # downloads the files that it needs, and no others
    model = find_model(method.model, owner)
    # A model that loads has one of these at its top.
    names = ("modules.json", "config.json")
    files = (load_file_path(model.location, name, revision=model.revision) for name in names)
    return Path(next(filter(None, files))).parent


def _rename_model(settings: dict[str, Any], name: str, path: str) -> None:
    # Beside `call`, a `model` is an argument of the user's function.
    if settings.get("model") == name and "call" not in settings:
        settings["model"] = path
    for value in settings.values():
        if isinstance(value, dict):
            _rename_model(value, name, path)
