"""Expands `vary` into a system for each combination of values."""

import itertools
import math
from collections.abc import Iterator
from typing import Any

from evaluation.experiment.sections import Section

MAX_COMBINATIONS = 1000


def variants(name: str, system: Section) -> Iterator[tuple[str, Section, dict[str, str]]]:
    """Each combination's name, its settings, and its value on each axis."""
    axes = dict(_axes(system.child("vary"), ()))
    if (count := math.prod(len(values) for values, _ in axes.values())) > MAX_COMBINATIONS:
        raise system.error(
            "vary", f"these are {count:,} combinations, and the limit is {MAX_COMBINATIONS:,}."
        )
    last_keys = [path[-1] for path in axes]
    labels = [path[-1] if last_keys.count(path[-1]) == 1 else ".".join(path) for path in axes]
    for values in itertools.product(*(values for values, _ in axes.values())):
        settings = system.without("vary")
        for (path, (_, place)), value in zip(axes.items(), values, strict=True):
            for key in reversed(path):
                value = {key: value}
            settings = settings.overridden(Section.of(value, place, system.folder))
        chosen = dict(zip(labels, map(_label, values), strict=True))
        suffix = ",".join(f"{label}={value}" for label, value in chosen.items())
        yield f"{name}[{suffix}]" if suffix else name, settings, chosen


def _axes(
    section: Section, above: tuple[str, ...]
) -> Iterator[tuple[tuple[str, ...], tuple[list[Any], str]]]:
    """`analysis.stemmer: [...]` and `analysis: {stemmer: [...]}` are the same axis."""
    for key, values in section.items():
        path = (*above, *key.split("."))
        if isinstance(values, Section):
            yield from _axes(values, path)
        elif isinstance(values, list | tuple) and values:
            yield path, (list(values), section.where(key))
        else:
            raise section.error(key, f"to vary '{key}', give a list of values: {key}: [a, b].")


def _label(value: Any) -> str:
    if isinstance(value, dict):
        return "+".join(f"{key}:{_label(item)}" for key, item in value.items())
    if isinstance(value, list):
        return "+".join(map(_label, value))
    return "none" if value is None else str(value)
