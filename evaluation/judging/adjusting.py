"""A system with the settings that a visitor has changed on the Compare page."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from textwrap import indent
from typing import Any, NamedTuple

from pydantic import BaseModel

from engine.methods.arguments import Unquoted
from engine.methods.method import Method, values_by_key
from engine.methods.references import Reference, with_references
from engine.methods.registry import by_name
from engine.methods.secrets import without_secrets
from engine.methods.user_code import is_built_in
from engine.stages import slots
from engine.stages.contract import Step, System
from engine.stages.learned import Learner
from engine.support.errors import InputError
from engine.text.analysis import Analysis
from evaluation.config.stages import family_of, step_kinds
from evaluation.data.sections import Section
from evaluation.judging.controls import AS_CONFIGURED, Control, can_be_offered, controls_of
from evaluation.results.winner import config_text

_OFF, _ON = "none", "on"


class Setting(NamedTuple):
    name: str
    """Its whole path in the system, as in of.bm25.feedback.terms."""
    group: str
    """The path of what it belongs to. Empty for the system's own method."""
    control: Control
    value: str

    @property
    def is_changed(self) -> bool:
        return self.value != self.control.original


class Adjusted:
    """Walks through a system, noting each setting and building it anew with the `typed` values.

    A value for something that the system no longer has, such as another ranker's, is passed over.
    """

    def __init__(self, original: System, typed: Mapping[str, str], fields: Sequence[str]) -> None:
        self._typed, self._fields = typed, fields
        self.settings: list[Setting] = []
        self.mistakes: list[str] = []
        self.system = self._system(original, "")
        if not self.system.can_search:
            self.mistakes.append("That needs judged results, so it cannot answer a query here.")

    @property
    def changes(self) -> dict[str, str]:
        return {each.name: each.value for each in self.settings if each.is_changed}

    def _system(self, system: System, path: str) -> System:
        before, parts = len(self.changes), dict[str, Any]()
        if system.method_field:
            parts[system.method_field] = self._method(system, path)
        with_method = system.changed(**parts)
        for key, value in values_by_key(system).items():
            if isinstance(value, Analysis):
                parts[key] = self._model(value, f"{path}{key}.", f"{path}{key}")
        steps = [self._step(with_method, kind, path) for kind in step_kinds().values()]
        parts["steps"] = [step for step in steps if step is not None]
        parts |= self._changed_values(system, path, f"{path}other")
        if members := system.members():
            key = type(system).model_fields["of"].serialization_alias or "of"
            parts[key] = {
                name: self._system(each, f"{path}{key}.{name}.") for name, each in members.items()
            }
        return system if len(self.changes) == before else self._rebuilt(system, parts, path)

    def _method(self, system: System, path: str) -> Method:
        method: Method = getattr(system, system.method_field or "")
        others = _offered(list(by_name(family_of(type(system))).values()))
        chosen: Method = self._choice(method, others, path + system.slot, path.rstrip("."))
        return self._model(chosen, path, path.rstrip("."), list(system.members()))

    def _step(self, system: System, kind: type[Step], path: str) -> Step | None:
        others = [each for each in _offered(slots.methods_of(kind)) if _fits(each, system)]
        step, name = system.step(kind.slot), path + kind.slot
        if step is None and not others:
            return None
        chosen: Step | None = self._choice(step, [None, *others], name, name)
        return None if chosen is None else self._model(chosen, f"{name}.", name)

    def _choice(self, current: Any, others: list[Any], name: str, group: str) -> Any:
        """The method that the visitor picked, or else the current one."""
        methods = {_label(each): each for each in [*others, current]}
        meant = methods.get(self._typed.get(name, ""), current)
        description = meant.description()[0] if meant else ""
        key = name.rpartition(".")[2]
        control = Control(key, "choice", _label(current), description, list(methods))
        chosen = methods[self._value(name, group, control)]
        if chosen is not current and chosen is not None:
            try:
                chosen.check_installed()
            except InputError as error:
                self.mistakes.append(str(error))
        return chosen

    def _model[Model: BaseModel](
        self, model: Model, path: str, group: str, members: Sequence[str] = ()
    ) -> Model:
        changed = self._changed_values(model, path, group, members)
        return self._rebuilt(model, changed, path) if changed else model

    def _changed_values(
        self, model: BaseModel, path: str, group: str, members: Sequence[str] = ()
    ) -> dict[str, Any]:
        values, changed = values_by_key(model), dict[str, Any]()
        # A learner leaves out the systems that it found no use for.
        weight = 0 if isinstance(model, Learner) else 1
        for control in controls_of(model, dict.fromkeys(members or self._fields, weight)):
            key, _, entry = control.key.partition(".")
            if isinstance(model, Learner) and not entry:
                continue  # it steers only the training, which is over
            typed = self._value(path + control.key, group, control)
            if typed == control.original or not self._is_usable(path + control.key, control, typed):
                continue
            value = Unquoted(typed) if typed else None
            changed[key] = changed.get(key, values[key]) | {entry: value} if entry else value
        return changed

    def _value(self, name: str, group: str, control: Control) -> str:
        value = self._typed.get(name, control.original).strip()
        if control.kind == "choice" and value not in control.choices:
            if value != AS_CONFIGURED:
                self.mistakes.append(f"{name} must be one of {', '.join(control.choices)}.")
            value = control.original
        self.settings.append(Setting(name, group, control, value))
        return value

    def _is_usable(self, name: str, control: Control, typed: str) -> bool:
        """A function without annotations would otherwise get any text that a visitor typed."""
        if control.kind in ("choice", "text") or (control.is_optional and not typed):
            return True
        if not _is_number(typed):
            self.mistakes.append(f"{name} needs a number.")
        return _is_number(typed)

    def _rebuilt[Model: BaseModel](self, model: Model, changed: dict[str, Any], path: str) -> Model:
        """Checked as a config's keys are, and in the same words."""
        keys = Section(path.rstrip("."), Path())
        keys.update(values_by_key(model) | changed)
        try:
            return keys.parse(type(model))
        except InputError as error:
            self.mistakes.append(str(error).removeprefix(": "))
            return model


def _offered(kinds: list[Any]) -> list[Any]:
    """With their default settings. One that must first learn could not answer at once."""
    methods = (kind() for kind in kinds if can_be_offered(kind))
    return [method for method in methods if not method.learns]


def _fits(step: Step, system: System) -> bool:
    try:
        step.check(system)
    except InputError:
        return False
    return True


def _label(method: Method | None) -> str:
    if method is None:
        return _OFF
    if not is_built_in(type(method)):
        return Path(method.label()).name
    return getattr(method, "name", _ON)


def _is_number(typed: str) -> bool:
    try:
        return math.isfinite(float(typed))
    except ValueError:
        return False


def as_yaml(name: str, system: System, folder: Path) -> str | None:
    """For the `systems` of the config in `folder`. None if it holds a learnt model."""
    if any(reference.kind == "content" for reference in system.references()):
        return None

    def as_written(reference: Reference) -> str:
        path = Path(reference)
        if path.is_relative_to(folder.resolve()):
            return path.relative_to(folder.resolve()).as_posix()
        return str(reference)

    settings = with_references(system.settings(), as_written)
    return without_secrets(indent(config_text({name: settings}), "  "))
