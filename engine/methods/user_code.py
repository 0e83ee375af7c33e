"""A user's classes and functions: finding them, naming them, and saying where they went wrong."""

import hashlib
import inspect
import sys
import traceback
from contextlib import suppress
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Any

from engine.methods.importing import folder_of, import_file
from engine.methods.references import Reference, located, object_reference
from engine.methods.secrets import without_secrets
from engine.support.errors import InputError, suggestion

USE_AN_OBJECT = "To have it called, make an object, as in `mine = Mine()`, and give that."


class UserCodeError(InputError):
    """A user's code failed, or gave something that cannot be used."""


def names_code(value: Any) -> bool:
    return isinstance(value, str) and ".py:" in value


def load(text: str) -> Any:
    """The class or function that `file.py:name` names. The name may be `an_object.method`."""
    return load_with_reference(text)[0]


def load_with_reference(text: str) -> tuple[Any, Reference]:
    file, _, name = text.rpartition(".py:")
    if not (path := located(f"{file}.py")).is_file():
        raise InputError(f"There is no file at {path}.")
    try:
        module = import_file(path)
    except (Exception, SystemExit) as error:
        raise _located(error, str(path), "") from _safe_to_show(error)
    try:
        code = attrgetter(name)(module)
    except AttributeError:
        code = None
    if not callable(code):
        members = vars(module).items()
        own = [key for key, member in members if callable(member) and folder_of(_module_of(member))]
        hint = suggestion(name, own) if own else ""
        raise InputError(f"{path} has no class or function called '{name}'. {hint}".strip())
    folder = folder_of(module.__name__)
    assert folder is not None
    reference = Reference(f"{path}:{name}", "code", str(id(code)))
    reference.sources = folder.sources_of(path)
    return code, reference


def is_built_in(code: Any) -> bool:
    return _module_of(code).startswith(("engine.", "evaluation."))


def _module_of(code: Any) -> str:
    return str(getattr(code, "__module__", ""))


def _file_of(code: Any) -> str | None:
    """In a notebook, this is a name for the cell."""
    while isinstance(code, partial):
        code = code.func
    code = getattr(code, "__func__", code)  # of a method
    if folder := folder_of(_module_of(code)):
        return folder.files.get(_module_of(code))
    if inspect.isfunction(code):
        return inspect.unwrap(code).__code__.co_filename  # type: ignore[no-any-return]
    return getattr(sys.modules.get(_module_of(code)), "__file__", None)


def code_reference(code: Any) -> Reference:
    """To a class or a function that is at hand, and whose name was not given."""
    folder = folder_of(_module_of(code))
    if folder and getattr(code, "__qualname__", "").isidentifier():
        reference = Reference(f"{_file_of(code)}:{code.__name__}", "code", str(id(code)))
    elif _can_be_loaded(code):
        reference = Reference(f"{_file_of(code)}:{code.__name__}", "object", str(id(code)))
    else:
        reference = object_reference(code)
    if folder:
        reference.sources = folder.hashes
    else:
        with suppress(OSError, TypeError):  # Python may not have its source
            source = inspect.getsource(code).encode()
            reference.sources = {reference: hashlib.sha256(source).hexdigest()}
    return reference


def _can_be_loaded(code: Any) -> bool:
    """Whether running its file would give it again, and do nothing else."""
    module, file = sys.modules.get(_module_of(code)), Path(_file_of(code) or "")
    if getattr(module, getattr(code, "__name__", ""), None) is not code:
        return False
    if file.suffix != ".py" or not file.is_absolute() or not file.is_file():
        return False
    return _module_of(code) != "__main__" or b"__main__" in file.read_bytes()


class blaming:  # noqa: N801 (as contextlib names its own)
    """Turns a failure in a user's code into a message that points at their file.

    `subject` is what it was working on, such as "topic 7".
    """

    def __init__(self, code: Any, subject: str = "") -> None:
        self._code, self._subject = code, subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, frames: object) -> None:
        if error is None or not isinstance(error, Exception | SystemExit):
            return
        if not isinstance(error, UserCodeError) and not is_built_in(self._code):
            file = _file_of(self._code) or object_reference(self._code)
            raise _located(error, file, self._subject) from _safe_to_show(error)


def _located(error: BaseException, file: str, subject: str) -> UserCodeError:
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == file]
    problem = without_secrets(str(error))
    if isinstance(error, SyntaxError) and error.filename:
        file, lines, problem = error.filename, [error.lineno], f"SyntaxError: {error.msg}"
    elif not isinstance(error, InputError):
        problem = ": ".join([type(error).__name__, *problem.splitlines()[:1]])
    place = [file, f"line {lines[-1]}" if lines else "", subject]
    return UserCodeError(f"{', '.join(filter(None, place))}: {problem}")


def _safe_to_show(error: BaseException) -> BaseException | None:
    """Python prints an error's cause in full, which helps to find a bug unless it quotes a key."""
    shown = "".join(traceback.format_exception(error))
    return error if without_secrets(shown) == shown else None
