"""From a measure's name, such as `P(rel=2)@5` or `ndcg_cut_10`, to the measure."""

import ast
import dataclasses
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

from engine.methods.registry import resolve
from engine.support.errors import InputError, suggestion
from evaluation.measures.contract import BinaryMeasure, Measure, measures

DEFAULT_MEASURES = ("AP", "nDCG@10", "P@10")
_FORM = re.compile(r"(?P<name>[^(@]+?)\s*(?:\((?P<parameters>.*)\))?\s*(?:@\s*(?P<at>\S+))?")
_TREC_EVAL_FORM = re.compile(r"(?P<name>.+?)[_.]?(?P<at>\d+(?:\.\d+)?)")


def rating_first(chosen: list[Measure]) -> list[Measure]:
    """The first measure picks the winner, which a count such as NumRet should not."""
    first = next((measure for measure in chosen if not measure.descriptive), chosen[0])
    return list(dict.fromkeys([first, *chosen]))


def parse_measures(
    names: Any,
    folder: Path = Path(),
    rel: float | None = None,
    judged_only: bool = False,
) -> list[Measure]:
    """Each measure once. One text may hold several, with commas or spaces between them.

    `rel` and `judged_only` are for every measure that takes them and does not set its own.
    """
    parsed = []
    is_list = isinstance(names, Iterable) and not isinstance(names, str)
    for given in names if is_list else [names]:
        if isinstance(given, Measure):
            parsed.append(given)
        elif isinstance(given, type):
            parsed.append(resolve(Measure, given, "measure")())
        else:
            name = str(given)  # a measure of ir_measures prints as ours do
            tight = re.sub(r"\s*@\s*", "@", name)
            texts = [name] if ".py:" in name else re.findall(r"(?:\([^()]*\)|[^\s,])+", tight)
            parsed += [parse_measure(text, folder) for text in texts]
    if not parsed:
        raise InputError("Name at least one measure, such as AP.")
    distinct = list(dict.fromkeys(_with_defaults(measure, rel, judged_only) for measure in parsed))
    if len(set(map(str, distinct))) < len(distinct):
        raise InputError(
            f"Two of these measures need different names: {', '.join(map(str, distinct))}."
        )
    return distinct


def _with_defaults(measure: Measure, rel: float | None, judged_only: bool) -> Measure:
    changes: dict[str, Any] = (
        {"judged_only": True} if judged_only and not measure.descriptive else {}
    )
    if isinstance(measure, BinaryMeasure) and measure.rel is None:
        changes["rel"] = _whole(rel)
    return dataclasses.replace(measure, **changes)


def parse_measure(text: str, folder: Path = Path()) -> Measure:
    """`my_measure.py:Name@10` is a class in a user's file, which is looked for from `folder`."""
    file, is_plugin, rest = text.rpartition(".py:")
    form = _FORM.fullmatch(rest.strip())
    if form is None:
        raise InputError(f"'{text}' is not written like AP, P@10 or P(rel=2)@5.")
    name, at = form["name"], form["at"]
    if is_plugin:
        kinds = [resolve(Measure, f"{folder.absolute() / file}.py:{name}", "measure")]
    else:
        if not _kinds_called(name) and not at and (suffixed := _TREC_EVAL_FORM.fullmatch(name)):
            name, at = suffixed["name"], suffixed["at"]
        if not (kinds := _kinds_called(name)):
            raise InputError(f"'{text}' is not a measure. {suggestion(name, measures())}")
    # "recall" is of the whole set, and "recall@10" of the top 10.
    kind = next((kind for kind in kinds if needs_at(kind) == bool(at)), kinds[0])
    parameters = _parameters(text, form["parameters"] or "", {kind.at: at} if at else {})
    if needs_at(kind) and kind.at not in parameters:
        example = f"{kind.name}@{10 if kind.at == 'cutoff' else 0.5}"
        raise InputError(f"'{text}' needs a {kind.at}, as in {example}.")
    checked = {name: _checked(text, kind, name, value) for name, value in parameters.items()}
    measure: Measure = kind(**checked)
    return measure


def needs_at(kind: type[Measure]) -> bool:
    """A measure asks for a value after "@" by having a default that is out of range."""
    default = getattr(kind, kind.at)
    return default is not None and default <= 0


def _kinds_called(name: str) -> list[type[Measure]]:
    def plain(spelling: str) -> str:
        return re.sub("[-_]", "", spelling).lower()

    kinds = measures().values()
    return [kind for kind in kinds if plain(name) in map(plain, (kind.name, *kind.aliases))]


def _parameters(text: str, inside_brackets: str, at: dict[str, str]) -> dict[str, Any]:
    given = ",".join(filter(None, [inside_brackets, *(f"{k}={v}" for k, v in at.items())]))
    try:
        call = ast.parse(f"f({given})", mode="eval").body
        if not isinstance(call, ast.Call) or call.args:
            raise ValueError
        return {str(keyword.arg): _literal(keyword.value) for keyword in call.keywords}
    except SyntaxError, ValueError, TypeError:
        raise InputError(f"'{text}' is not written like AP, P@10 or P(rel=2)@5.") from None


def _literal(node: ast.expr) -> Any:
    if isinstance(node, ast.Name):
        return {"true": True, "false": False}.get(node.id, node.id)
    value = ast.literal_eval(node)
    if isinstance(value, dict):
        return tuple(sorted((_whole(key + 0), _whole(item + 0)) for key, item in value.items()))
    return _whole(value)


def _whole(value: Any) -> Any:
    """2.0 becomes 2, so that equal measures print alike."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _checked(text: str, kind: type[Measure], name: str, value: Any) -> Any:
    names = [field.name for field in dataclasses.fields(kind)]
    if name not in names:
        raise InputError(f"'{text}' has no parameter '{name}'. {suggestion(name, names)}")
    wanted = get_type_hints(kind)[name]
    if get_origin(wanted) is Literal:
        fits, expected = value in get_args(wanted), " or ".join(map(repr, get_args(wanted)))
    elif get_origin(wanted) is tuple:
        fits, expected = isinstance(value, tuple), "a mapping such as {1:1,2:5}"
    elif wanted is bool:
        fits, expected = isinstance(value, bool), "True or False"
    else:
        fits, expected = wanted is str or type(value) in (int, float), "a number"
    if not fits:
        raise InputError(f"In '{text}', {name} must be {expected}.")
    return value
