"""Which of a user's files a file imports, even within a function that has not run yet."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path


def with_their_imports(files: Iterable[Path], folders: Sequence[Path]) -> set[Path]:
    """The files, and all in the folders that they import, directly or through each other."""
    found: set[Path] = set()
    waiting = list(files)
    while waiting:
        file = waiting.pop()
        if file not in found:
            found.add(file)
            waiting += [each for each in _may_import(file, folders) if each.is_file()]
    return found


def _may_import(file: Path, folders: Sequence[Path]) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except SyntaxError, ValueError:
        return  # Python says so if it is ever imported
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            for alias in node.names:
                yield from _files_of(alias.name, folders)
        elif isinstance(node, ast.ImportFrom):
            # The dots of `from ..a import b` go up from the file, and `b` may be a module too.
            starts = file.parents[node.level - 1 : node.level] if node.level else folders
            for alias in node.names:
                yield from _files_of(f"{node.module or ''}.{alias.name}", starts)


def _files_of(module: str, folders: Sequence[Path]) -> Iterator[Path]:
    """Importing `a.b` runs `a` and then `b`, and each is a file or a package."""
    for folder in folders:
        for name in module.strip(".").split("."):
            yield folder / f"{name}.py"
            folder = folder / name
            yield folder / "__init__.py"
