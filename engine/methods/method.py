"""What rankers and stages share: typed settings, and a description."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from os import PathLike
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import BaseModel, BeforeValidator, ConfigDict, PlainValidator, WithJsonSchema

from engine.methods.references import Reference, file_reference, object_reference
from engine.methods.user_code import code_reference, is_built_in, load_with_reference, names_code
from engine.support.errors import InputError

AnyCase = BeforeValidator(lambda value: str(value or "none").lower())
AS_TEXT = WithJsonSchema({"type": "string"})
InputFile = Annotated[Reference, PlainValidator(file_reference), AS_TEXT]
"""A setting that names a file. Its content is then part of the cache's key."""


@dataclass(frozen=True, eq=False)
class UserFunction:
    """No two are equal: a function that is given again may read a variable that has changed."""

    function: Callable[..., Any]
    reference: Reference

    @classmethod
    def of(cls, value: Any) -> UserFunction:
        if isinstance(value, cls):
            return value
        if names_code(value):
            return cls(*load_with_reference(value))
        if not callable(value):
            raise InputError(f"expected a function, or its name as in mine.py:f, not {value!r}.")
        return cls(value, code_reference(value))

    def description(self) -> list[str]:
        return _lines_of(self.function.__doc__) or ["A function of the user's."]


def _lines_of(docstring: str | None) -> list[str]:
    return [line for line in inspect.cleandoc(docstring or "").splitlines() if line]


Function = Annotated[UserFunction, PlainValidator(UserFunction.of), AS_TEXT]


class Method(BaseModel):
    """Its fields are its parameters. Its docstring is a line on what it is, then its formula.

    The fields are the only statement of what a config may say. Checks, the schema, the reference
    pages, `tune`, `winner.yaml` and the cache's keys all read them.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        defer_build=True,
        protected_namespaces=(),
        arbitrary_types_allowed=True,
    )

    name: ClassVar[str]
    works_untrained: ClassVar[bool] = False
    """For one that `learns`: whether it has settings to rank with when there are no judgments."""

    @classmethod
    def label(cls) -> str:
        """What a config calls it."""
        return getattr(cls, "name", cls.__name__) if is_built_in(cls) else code_reference(cls)

    @classmethod
    def description(cls) -> list[str]:
        return _lines_of(cls.__doc__) or [f"The class {cls.__name__}."]

    def parameters(self) -> dict[str, Any]:
        return fields_as_settings(self)

    def fingerprint(self) -> Any:
        """What its results depend on beside its settings, such as a library's version."""
        return None

    def check_installed(self) -> None:
        """Says what to install, before any work starts."""

    def methods(self) -> Iterator[Method]:
        """Itself, and each method among its settings."""
        yield self
        yield from _methods_in(values_by_key(self))

    @property
    def learns(self) -> bool:
        """Whether it must still be fitted to judgments."""
        return False

    @property
    def needs_judgments(self) -> bool:
        """Whether it reads the grades of what a user has seen, for the very topic it answers."""
        return False

    @property
    def needs_known_topics(self) -> bool:
        """Whether it looks each topic up by its id, and so cannot answer a new query."""
        return False

    @property
    def is_finished(self) -> bool:
        """Whether its results were all made beforehand, so that there is no query to time."""
        return False

    @property
    def needs_documents(self) -> bool:
        return False


def values_by_key(model: BaseModel) -> dict[str, Any]:
    """Its fields' values, under the keys that they have in a config."""
    fields = type(model).model_fields.items()
    declared = {info.serialization_alias or name: getattr(model, name) for name, info in fields}
    return declared | (model.model_extra or {})


def _methods_in(value: Any) -> Iterator[Method]:
    if isinstance(value, Method):
        yield from value.methods()
    elif isinstance(value, BaseModel):
        yield from _methods_in(values_by_key(value))
    elif isinstance(value, dict | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            if not isinstance(item, str):
                yield from _methods_in(item)


def fields_as_settings(model: BaseModel, without: tuple[str, ...] = ()) -> dict[str, Any]:
    """As a config would give them. What is None by default, and is so, is left out."""
    settings = {}
    for name, info in type(model).model_fields.items():
        value = getattr(model, name)
        if name not in without and not (value is None and info.default is None):
            settings[info.serialization_alias or name] = as_setting(value)
    return settings | {name: as_setting(value) for name, value in (model.model_extra or {}).items()}


def as_setting(value: Any) -> Any:
    """Plain data, in which a `Reference` stands for anything else."""
    if isinstance(value, Enum):
        return as_setting(value.value)
    if value is None or isinstance(value, Reference | bool | int | float):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, str | PathLike):
        return str(value)
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, UserFunction):
        return value.reference
    if isinstance(value, Method):
        return value.parameters()
    if isinstance(value, BaseModel):
        return fields_as_settings(value)
    if isinstance(value, dict):
        return {as_setting(key): as_setting(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [as_setting(item) for item in value]
    if isinstance(value, set | frozenset):
        return sorted(map(as_setting, value), key=str)
    return object_reference(value)
