"""Which files a neural model's name stands for, found without importing torch, which is slow."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

lazy from huggingface_hub import errors, resolve_revision

from engine.support.errors import InputError
from engine.support.hashes import folder_hash


class SavedModel(NamedTuple):
    """One state of a model. Training it again, or publishing a revision, makes another."""

    location: str
    """A local folder, or a repository on huggingface.co."""
    revision: str | None = None
    """The repository's commit."""
    content_hash: str | None = None
    """The hash of the folder's files."""


def find_model(name: str, default_owner: str) -> SavedModel:
    if Path(name).is_dir():
        return SavedModel(name, content_hash=folder_hash(Path(name)))
    return _find_on_hub(name, default_owner)


@cache
def _find_on_hub(name: str, default_owner: str) -> SavedModel:
    """The hub is asked once, so a program keeps to one revision for as long as it runs."""
    repositories = [name]
    if "/" not in name:
        # sentence-transformers lets its own models go by a short name, such as all-MiniLM-L6-v2.
        # A few old models, such as bert-base-uncased, have no owner at all.
        repositories = [f"{default_owner}/{name}", name]
    errors = []
    for repository in repositories:
        try:
            return SavedModel(repository, revision=_latest_revision(repository))
        except (OSError, ValueError) as error:
            errors.append(error)
    raise cannot_load(name, errors[0])


def _latest_revision(repository: str) -> str:
    """When the hub is out of reach, its library answers with the revision that it last saw."""
    try:
        return str(resolve_revision(repository).resolved)
    except errors.HfHubHTTPError as refusal:  # such as a rate limit, or a token that has expired
        try:
            return str(resolve_revision(repository, local_files_only=True).resolved)
        except errors.RevisionResolutionError:
            raise refusal from None


def cannot_load(name: str, error: Exception) -> InputError:
    reason = str(error).partition("\n")[0]
    return InputError(
        f"Cannot load the model {name}: {reason} Check the name and the network, or name a local "
        "folder."
    )
