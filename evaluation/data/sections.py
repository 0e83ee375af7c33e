"""YAML as sections that remember where each key was written, so that errors can say."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any, ClassVar, Self

import yaml
from pydantic import BaseModel, ValidationError

from engine.formats.files import File
from engine.methods.arguments import Unquoted
from engine.methods.references import paths_relative_to
from engine.support import limits
from engine.support.errors import InputError, suggestion


def keys_of(model: type[BaseModel]) -> list[str]:
    return [field.serialization_alias or name for name, field in model.model_fields.items()]


class Section(dict[str, Any]):
    def __init__(self, place: str, folder: Path) -> None:
        self.place = place
        self.folder = folder.absolute()
        """Where relative paths start from."""
        self.places: dict[str, str] = {}
        self.given: Mapping[Any, Any] | None = None
        """The mapping that Python gave, whose keys need not be text."""

    @classmethod
    def read(cls, path: Path) -> Section:
        try:
            loader = _Loader(_config_text(path), path)
            content = loader.get_single_data()
        except yaml.MarkedYAMLError as error:
            mark = error.problem_mark or error.context_mark
            opened = (
                error.context_mark and f" {error.context} from line {error.context_mark.line + 1}"
            )
            tab = " Indent with spaces, not tabs." if r"'\t'" in str(error.problem) else ""
            raise InputError(
                f"{path}, line {mark.line + 1 if mark else 1}: this is not valid YAML: "
                f"{error.problem}{opened or ''}.{tab}"
            ) from None
        except (yaml.YAMLError, RecursionError) as error:
            raise InputError(f"{path} is not valid YAML: {str(error).splitlines()[0]}.") from None
        if not isinstance(content, Section):
            raise InputError(
                f"{path} should hold YAML keys and values, such as 'collection: cisi'."
            )
        return content

    @classmethod
    def of(cls, values: Mapping[Any, Any], place: str, folder: Path) -> Self:
        section = cls(place, folder)
        section.given = values
        for key, value in values.items():
            is_plain_mapping = isinstance(value, dict) and not isinstance(value, Section)
            section[str(key)] = cls.of(value, place, folder) if is_plain_mapping else value
        return section

    def where(self, key: str | None) -> str:
        return self.places.get(key or "", self.place)

    def error(self, key: str | None, problem: str) -> InputError:
        return InputError(f"{self.where(key)}: {problem}")

    @contextmanager
    def blamed(self, key: str) -> Iterator[None]:
        """For work on a key's value: its paths start here, and its mistakes get the key's place."""
        try:
            with paths_relative_to(self.folder):
                yield
        except InputError as error:
            raise self.error(key, str(error)) from None

    def child(self, key: str, shorthand_for: str | None = None) -> Section:
        """The mapping under a key. A plain value there can stand for {shorthand_for: value}."""
        value = self.get(key)
        if isinstance(value, Section):
            return value
        if value is not None and shorthand_for is None:
            raise self.error(key, f"'{key}' needs keys and values, such as {{key: value}}.")
        values = {} if value is None else {shorthand_for: value}
        return Section.of(values, self.where(key), self.folder)

    def without(self, *keys: str) -> Section:
        rest = Section(self.place, self.folder)
        rest.update({key: value for key, value in self.items() if key not in keys})
        rest.places = dict(self.places)
        return rest

    def only(self, *keys: str) -> Section:
        return self.without(*(key for key in self if key not in keys))

    def with_text_replaced(self, old: str, new: str) -> Section:
        """In every value, at any depth."""

        def replaced(value: Any) -> Any:
            if isinstance(value, Section):
                return value.with_text_replaced(old, new)
            if type(value) is list:
                return list(map(replaced, value))
            return value.replace(old, new) if isinstance(value, str) and old in value else value

        copy = self.without()
        copy.given = self.given
        copy.update({key: replaced(value) for key, value in self.items()})
        return copy

    def with_defaults(self, **defaults: Any) -> Section:
        return Section.of(defaults, self.place, self.folder).overridden(self)

    def overridden(
        self, other: Section, spelt_out: Callable[[str, Section], Section] | None = None
    ) -> Section:
        """A copy in which the other's values count, at any depth.

        `spelt_out` gives the mapping that a key's short form stands for.
        """
        merged = self.without()
        for key, value in other.items():
            if isinstance(value, Section) and isinstance(self.get(key), Section):
                value = self[key].overridden(value, spelt_out)
            elif isinstance(value, Section) and spelt_out and self.get(key) is not None:
                value = spelt_out(key, self).overridden(value, spelt_out)
            merged[key] = value
            merged.places[key] = other.where(key)
        return merged

    def allow_only(self, valid: Iterable[str]) -> None:
        for key in self.keys() - (valid := list(valid)):
            hint = " Put a space after the colon." if ":" in key else f" {suggestion(key, valid)}"
            raise self.error(key, f"unknown key '{key}'.{hint}")

    def parse[Model: BaseModel](
        self, model: type[Model], also_valid: Iterable[str] = (), suggested: Iterable[str] = ()
    ) -> Model:
        """The section as a model. The keys in `also_valid` are someone else's to read.

        The keys in `suggested` have been taken out already, but a misspelt key may be one of them.
        """
        also_valid = list(also_valid)
        values = self.without(*also_valid)
        if model.model_config.get("extra") != "allow":
            self.allow_only([*keys_of(model), *also_valid, *suggested])
        for key in values.keys() - keys_of(model):  # the arguments of a user's function
            values[key] = _as_given(values[key])
        try:
            with paths_relative_to(self.folder):
                return model.model_validate(values)
        except ValidationError as error:
            raise self._explained(error.errors()[0]) from None

    def _explained(self, detail: Mapping[str, Any]) -> InputError:
        key = str(detail["loc"][0]) if detail["loc"] else None
        if detail["type"] == "missing":
            return self.error(None, f"the key '{key}' is missing.")
        if detail["type"] == "value_error":
            return self.error(key, str(detail["ctx"]["error"]).rstrip(".") + _stop(detail["msg"]))
        if detail["type"] == "too_short":
            return self.error(key, f"'{key}' needs more entries.")
        wanted = re.sub(r"^Input |, unable to parse.*", "", detail["msg"])
        is_list = isinstance(detail["input"], list) and "number" in wanted
        hint = f" To try each, write vary: {{{key}: [...]}}." if is_list else ""
        return self.error(key, f"'{key}' {wanted}, not {detail['input']!r}.{hint}")


def _as_given(value: Any) -> Any:
    if isinstance(value, Section) and value.given is not None:
        return value.given
    if isinstance(value, Section):
        return {key: _as_given(item) for key, item in value.items()}
    return list(map(_as_given, value)) if type(value) is list else value


def _config_text(path: Path) -> str:
    text = ""
    for piece in File.at(path).pieces():
        if len(text := text + piece) > limits.YAML_CHARACTERS:
            raise InputError(
                f"{path} is over the limit of {limits.YAML_CHARACTERS:,} characters for YAML."
            )
    # Text copied from a page has no-break spaces, which look like the ones that YAML needs.
    return re.sub(r"(?m)(?:^|(?<=[:,-]))[ \u00a0]+", lambda spaces: " " * len(spaces[0]), text)


def _stop(message: str) -> str:
    return "" if message.endswith("?") else "."


class _Loader(yaml.SafeLoader):
    """Leaves values as text for the models to convert: YAML would make 010 eight and `no` False."""

    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        first: [(tag, form) for tag, form in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def __init__(self, text: str, path: Path) -> None:
        super().__init__(text)
        self.path = path
        self._open_nodes = 0
        self._extents: dict[int, tuple[int, int]] = {}

    def compose_node(self, parent: yaml.Node | None, index: Any) -> yaml.Node:
        """Keeps each node's size and depth with its aliases written out, and limits both."""
        place = f"{self.path}, line {self.peek_event().start_mark.line + 1}"  # type: ignore[no-untyped-call]
        too_deep = InputError(f"{place}: this is nested past the limit of {limits.YAML_DEPTH}.")
        if self._open_nodes >= limits.YAML_DEPTH:
            raise too_deep
        is_alias = self.check_event(yaml.AliasEvent)
        self._open_nodes += 1
        node = super().compose_node(parent, index)
        self._open_nodes -= 1
        if is_alias and id(node) not in self._extents:
            raise InputError(f"{place}: an alias cannot stand inside what it refers to.")
        if not is_alias:
            children = (
                chain.from_iterable(node.value)
                if isinstance(node, yaml.MappingNode)
                else node.value
                if isinstance(node, yaml.SequenceNode)
                else ()
            )
            extents = [self._extents[id(child)] for child in children]
            size, depth = (
                1 + sum(size for size, _ in extents),
                1 + max((depth for _, depth in extents), default=0),
            )
            if depth > limits.YAML_DEPTH:
                raise too_deep
            if size > limits.YAML_VALUES:
                raise InputError(
                    f"{place}: aliases take this past the limit of {limits.YAML_VALUES:,} values."
                )
            self._extents[id(node)] = size, depth
        return node

    def _place(self, node: yaml.Node) -> str:
        return f"{self.path}, line {node.start_mark.line + 1}"

    def text(self, node: yaml.ScalarNode) -> str:
        return node.value if node.style else Unquoted(node.value)

    def section(self, node: yaml.MappingNode) -> Section:
        lines: dict[str, int] = {}
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise InputError(f"{self._place(key)}: a key must be plain text.")
            if key.value in lines:
                raise InputError(
                    f"{self._place(key)}: the key '{key.value}' is repeated from line "
                    f"{lines[key.value]}. Remove or rename one of them."
                )
            lines[key.value] = key.start_mark.line + 1
        self.flatten_mapping(node)
        section = Section(self._place(node), self.path.parent)
        for key, value in node.value:
            section[key.value] = self.construct_object(value, deep=True)
            section.places[key.value] = self._place(key)
        return section


_Loader.add_constructor("tag:yaml.org,2002:map", _Loader.section)
_Loader.add_constructor("tag:yaml.org,2002:str", _Loader.text)
