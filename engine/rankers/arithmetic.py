"""A number that remembers how it was calculated, as in `2 * 2.2 / (2 + 1.2)`.

A formula that is run on such numbers writes itself out, so what is shown is what the code does.
"""

from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Binding(IntEnum):
    """How tightly a piece of arithmetic holds together, which decides where brackets go."""

    SUM = 1
    PRODUCT = 2
    POWER = 3
    WHOLE = 4


class Arithmetic(NamedTuple):
    text: str
    binding: Binding = Binding.WHOLE

    def bracketed_below(self, binding: int) -> str:
        return f"({self.text})" if self.binding < binding else self.text


_OPERATORS: dict[np.ufunc, tuple[str, Binding]] = {
    np.add: ("+", Binding.SUM),
    np.subtract: ("-", Binding.SUM),
    np.multiply: ("*", Binding.PRODUCT),
    np.divide: ("/", Binding.PRODUCT),
    np.power: ("^", Binding.POWER),
}
_FUNCTION_NAMES = {"log": "ln", "maximum": "max", "minimum": "min", "absolute": "abs"}


class Traced(np.ndarray[tuple[int, ...], np.dtype[np.float64]]):
    """An array of one number. After a step that is not arithmetic, it is a plain number again."""

    arithmetic: Arithmetic | None = None

    def __setitem__(self, key: Any, value: Any) -> None:
        super().__setitem__(key, value)
        self.arithmetic = None

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **options: Any) -> Any:
        outputs = options.get("out", ())
        written = None
        if method == "__call__" and np.all(options.get("where", True)):
            written = _applied(ufunc, inputs)
        if outputs:
            options["out"] = tuple(map(_plain, outputs))
        result = getattr(ufunc, method)(*map(_plain, inputs), **options)
        if not isinstance(result, np.ndarray) or result.dtype != np.float64:
            return result
        number = outputs[0] if outputs and isinstance(outputs[0], Traced) else result.view(Traced)
        number.arithmetic = written
        return number

    def __array_function__(self, function: Any, types: Any, args: Any, options: Any) -> Any:
        if function is np.where and len(args) == 3 and np.size(args[0]) == 1:
            condition, if_true, if_false = args
            return traced(if_true if condition else if_false)
        if function is np.broadcast_arrays and all(np.size(each) == 1 for each in args):
            return tuple(map(traced, args))
        return super().__array_function__(function, types, args, options)


def traced(value: ArrayLike) -> Traced:
    if isinstance(value, Traced):
        return value
    return np.array(value, dtype=np.float64).reshape(1).view(Traced)


def in_figures(number: float) -> str:
    """Six digits, which is enough to check by hand. A count has all of its digits."""
    return f"{number + 0:.0f}" if number.is_integer() and abs(number) < 1e15 else f"{number:.6g}"


def arithmetic_of(value: ArrayLike) -> Arithmetic:
    if isinstance(value, Traced) and value.arithmetic:
        return value.arithmetic
    number = float(np.asarray(value).item())
    return Arithmetic(in_figures(number), Binding.SUM if number < 0 else Binding.WHOLE)


def _plain(value: Any) -> Any:
    return np.asarray(value) if isinstance(value, Traced) else value


def _applied(ufunc: np.ufunc, inputs: tuple[Any, ...]) -> Arithmetic | None:
    if any(np.size(each) != 1 for each in inputs):
        return None
    operands = list(map(arithmetic_of, inputs))
    if ufunc is np.square:  # which NumPy uses for `** 2`
        ufunc, operands = np.power, [*operands, Arithmetic("2")]
    if ufunc is np.negative:
        return Arithmetic(f"-{operands[0].bracketed_below(Binding.WHOLE)}", Binding.SUM)
    if ufunc not in _OPERATORS:
        name = _FUNCTION_NAMES.get(ufunc.__name__, ufunc.__name__)
        return Arithmetic(f"{name}({', '.join(each.text for each in operands)})")
    (sign, binding), (left, right) = _OPERATORS[ufunc], operands
    # a - (b + c) needs its brackets, and a + (b - c) does not.
    left_needs = binding + 1 if sign == "^" else binding
    right_needs = binding if sign in "+*" else binding + 1
    text = f"{left.bracketed_below(left_needs)} {sign} {right.bracketed_below(right_needs)}"
    return Arithmetic(text.replace("+ -", "- "), binding)
