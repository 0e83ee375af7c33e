"""The one error that stands for a user's mistake, and phrases that its messages share."""

import difflib
from collections.abc import Iterable, Sequence


class InputError(ValueError):
    """Something that the user can put right. The message says where it is, and how."""


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid name, or all of them when none is near."""
    by_lower_case = {name.lower(): name for name in valid}
    nearest = difflib.get_close_matches(
        wrong.lower(), by_lower_case, n=1, cutoff=0.5 if len(wrong) < 3 else 0.6
    )
    if nearest:
        return f"Did you mean '{by_lower_case[nearest[0]]}'?"
    return f"Choose from: {', '.join(by_lower_case.values())}."


def some(names: Sequence[str], shown: int = 5) -> str:
    """The first few names, and how many more there are."""
    rest = f" and {len(names) - shown:,} more" if len(names) > shown else ""
    return ", ".join(names[:shown]) + rest


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
