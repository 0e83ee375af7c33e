"""A user's plain function as a method: its keyword arguments are the method's settings."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Any, ClassVar, Self

from pydantic import ConfigDict, Field, model_validator

from engine.methods.arguments import signature_of, typed
from engine.methods.awaiting import awaited
from engine.methods.method import Function, Method
from engine.methods.user_code import USE_AN_OBJECT, blaming
from engine.support.errors import InputError, suggestion


class Call(Method):
    # A subclass with a second base must repeat this, as pydantic takes the last base's config.
    model_config = ConfigDict(extra="allow")

    chosen_by: ClassVar[str | None] = "call"
    given: ClassVar[tuple[str, ...]]
    """What the function gets before its settings."""

    call: Function = Field(description="file.py:function; any other key is its keyword argument")
    batch: bool = Field(default=False, description="call it once, with a list for all topics")
    concurrent: int = Field(default=1, ge=1, le=256, description="how many calls run at a time")

    @model_validator(mode="after")
    def _fit_the_signature(self) -> Self:
        settings, name = self.model_extra or {}, self.call.reference
        if isinstance(self.call.function, type):
            raise InputError(f"{name} is a class. {USE_AN_OBJECT}")
        signature = signature_of(self.call.function)
        parameters = list(signature.parameters.values())[len(self.given) :]
        named = {each.name: each for each in parameters if each.kind is not each.VAR_KEYWORD}
        takes_any = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())
        for key, value in settings.items():
            if key not in named and not takes_any:
                hint = suggestion(key, [*named, *type(self).model_fields])
                raise InputError(f"{name} has no keyword argument '{key}'. {hint}")
            settings[key] = typed(value, named.get(key))
        try:
            signature.bind(*self.given, **settings)
        except TypeError as error:
            form = ", ".join([*self.given, "**settings"])
            raise InputError(f"{name} is called as f({form}), and then: {error}.") from None
        return self

    def answers[Answer](
        self,
        subjects: Sequence[str],
        columns: Sequence[Sequence[Any]],
        checked: Callable[[Any, int], Answer],
        shared: Sequence[Any] = (),
    ) -> list[Answer]:
        """Calls the function for each subject, such as a topic, or once for them all.

        Each column has an argument per subject, and the `shared` arguments follow those.
        `checked` takes an answer and its subject's number, and refuses one that is of no use.
        """
        from_batch = self._of_batch(columns, shared) if self.batch and subjects else None

        def answer(number: int) -> Answer:
            with blaming(self.call.function, subjects[number]):
                if from_batch is not None:
                    return checked(from_batch[number], number)
                arguments = [column[number] for column in columns]
                return checked(self._ask(*arguments, *shared), number)

        # One at a time stays in this thread, as a database connection may require.
        if self.concurrent == 1 or self.batch:
            return [answer(number) for number in range(len(subjects))]
        pool = ThreadPoolExecutor(self.concurrent)
        try:
            return list(pool.map(answer, range(len(subjects))))
        finally:
            pool.shutdown(cancel_futures=True)

    def _ask(self, *arguments: Any) -> Any:
        # Copies, so that a function that changes a setting does not change the next call's.
        settings = {
            key: copy(value) if isinstance(value, list | dict | set) else value
            for key, value in (self.model_extra or {}).items()
        }
        lists = _lists_in(arguments)
        orders = [list(map(id, each)) for each in lists]
        answer = awaited(self.call.function(*arguments, **settings))
        if isinstance(answer, Iterator):  # a generator has not run yet
            answer = list(answer)
        for each, before in zip(lists, orders, strict=True):
            after = list(map(id, each))
            if after != before and sorted(after) == sorted(before):
                raise InputError(
                    "it reordered the list that it was given, so its answers could belong to "
                    "either order. Sort a copy, and answer in the order given."
                )
        return answer

    def _of_batch(self, columns: Sequence[Sequence[Any]], shared: Sequence[Any]) -> list[Any]:
        with blaming(self.call.function, "on a whole batch"):
            answers = listed(self._ask(*map(list, columns), *shared), "a list of answers")
            if len(answers) != len(columns[0]):
                raise InputError(
                    f"it was asked {len(columns[0])} times, and answered {len(answers)}."
                )
        return answers


def _lists_in(arguments: Iterable[Any]) -> list[list[Any]]:
    """In a batch, each topic's documents are a list within a list."""
    lists = [each for each in arguments if isinstance(each, list)]
    return lists + [inner for outer in lists for inner in outer if isinstance(inner, list)]


def topics_named(topics: Mapping[str, str]) -> list[str]:
    """For messages. A query that was typed has no id."""
    return [f"topic {id}" if id else f"the query {text[:60]!r}" for id, text in topics.items()]


def listed(answer: Any, wanted: str) -> list[Any]:
    """Refuses what has no order, and what a loop would read as its letters, keys or columns."""
    is_misread = isinstance(answer, str | bytes | Mapping | set | frozenset) or hasattr(
        answer, "columns"
    )
    if is_misread or not isinstance(answer, Iterable):
        raise unusable(answer, wanted)
    return list(answer)


def unusable(answer: Any, wanted: str) -> InputError:
    if answer is None:
        return InputError(f"it should return {wanted}, and returned None. Is a `return` missing?")
    return InputError(f"it should return {wanted}, and returned {type(answer).__name__}.")
