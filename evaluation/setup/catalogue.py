"""Describes the rankers, measures and collections, each by its name and some lines of text."""

import dataclasses
from typing import Any

from pydantic_core import PydanticUndefined

lazy from engine.methods.method import Method
lazy from engine.methods.registry import by_name
lazy from engine.stages import slots
lazy from evaluation.collection.bundled import collection_files
lazy from evaluation.config.stages import family_of, step_kinds, system_kinds
lazy from evaluation.data.sections import Section
lazy from evaluation.measures import contract, names

Entries = dict[str, list[str]]


def methods() -> dict[str, list[type[Method]]]:
    """What can stand in each slot of a system."""
    by_slot = {}
    for slot, kind in sorted(system_kinds().items(), key=lambda pair: pair[0] != "ranker"):
        family = family_of(kind)
        by_slot[slot] = [each for _, each in sorted(by_name(family).items())] if family else [kind]
    steps = sorted(step_kinds().values(), key=lambda kind: kind.place)
    return by_slot | {kind.slot: slots.methods_of(kind) for kind in steps}


def heading(slot: str, method: type[Method]) -> str:
    if slot == "ranker":
        return method.name
    return f"{slot}: {method.name}" if "name" in vars(method) else slot


def rankers() -> Entries:
    return {
        heading(key, kind): [
            *kind.description(),
            *(
                f"- {field.serialization_alias or name}{_default(field.default)}: "
                f"{field.description}"
                for name, field in kind.model_fields.items()
                if name not in ("steps", "depends_on", "depth")
            ),
        ]
        for key, kinds in methods().items()
        for kind in kinds
    }


def _default(value: Any) -> str:
    return "" if value in (None, "", {}, PydanticUndefined) else f" = {value}"


def measures() -> Entries:
    entries = {}
    for name, kind in contract.measures().items():
        at = f"@{'k' if kind.at == 'cutoff' else kind.at}" if names.needs_at(kind) else ""
        parameters = [field.name for field in dataclasses.fields(kind) if field.name != kind.at]
        entries[name + at] = [
            kind.description(),
            f"Parameters: {', '.join(parameters)}."
            + f" Also written: {', '.join(kind.aliases)}." * bool(kind.aliases),
        ]
    return entries


def collections() -> Entries:
    sections = {name: Section.read(file) for name, file in collection_files().items()}
    return {
        name: [section[key] for key in ("description", "notice") if key in section]
        for name, section in sections.items()
    }
