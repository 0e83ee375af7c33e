"""Describes the rankers, measures and collections, each by its name and some lines of text."""

import dataclasses

Entries = dict[str, list[str]]


def rankers() -> Entries:
    from engine.rankers import contract

    return {
        name: [
            *kind.description(),
            *(
                f"- {field.serialization_alias or parameter} = {field.default}: {field.description}"
                for parameter, field in kind.model_fields.items()
            ),
        ]
        for name, kind in contract.rankers().items()
    }


def measures() -> Entries:
    from evaluation.measures import contract, names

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
    from evaluation.experiment.bundled import collection_files
    from evaluation.experiment.sections import Section

    sections = {name: Section.read(file) for name, file in collection_files().items()}
    return {
        name: [section[key] for key in ("description", "notice") if key in section]
        for name, section in sections.items()
    }
