"""The winner as a config of its own, for `rankbench search --config` and `load_system`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy import yaml

from engine.methods.references import Reference, references_in, with_references
from evaluation.scoring.standings import Standings

WINNER = "winner.yaml"
_MODEL_PREFIX = "winner-model-"
_HEADING = "# The winner, with all its settings. Try: rankbench search QUERY --config winner.yaml\n"
_MODEL_LABELLED = "# It is provisional: the grades that picked it are model-labelled.\n"


def is_winner_file(name: str) -> bool:
    return name == WINNER or name.startswith(_MODEL_PREFIX)


def unsaved(settings: dict[str, Any]) -> list[str]:
    """What exists only in this process, such as a notebook's function, so no file can name it."""
    references = references_in(settings)
    return [each for each in references if each.kind == "object" and not each.has_path]


def winner_config(results: Standings, name: str, settings: dict[str, Any]) -> dict[str, Any] | None:
    """None for a winner that cannot answer a new query."""
    if results.systems[name].cost is None or unsaved(settings):
        return None
    return {"collection": results.subject.collection, "systems": {name: settings}}


def winner_files(config: dict[str, Any], out: Path, is_model_labelled: bool) -> dict[str, bytes]:
    files: dict[str, bytes] = {}

    def portable(reference: Reference) -> str:
        """Paths become relative to `out`, and a learnt model goes into a file of its own."""
        if reference.kind == "content":
            name = f"{_MODEL_PREFIX}{len(files) + 1}.txt"
            files[name] = reference.encode()
            return name
        if reference.has_path:
            with suppress(ValueError):  # on another of Windows' drives
                return Path(os.path.relpath(reference, out.resolve())).as_posix()
        return str(reference)

    text = config_text(with_references(config, portable))
    heading = _HEADING + _MODEL_LABELLED if is_model_labelled else _HEADING
    return files | {WINNER: (heading + text).encode()}


def config_text(config: dict[str, Any]) -> str:
    return yaml.safe_dump(config, sort_keys=False, default_flow_style=None, allow_unicode=True)
