"""Imports a user's files afresh, each folder apart from the others.

A folder becomes a package with a new name each time it is loaded. Within it, `import helper` means
that package's `helper`, so two folders can each have one, and an edited one is never missed.
The same goes for the other folders of the user's that a file imports from.
"""

import builtins
import hashlib
import importlib
import itertools
import site
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib.machinery import FileFinder, ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any
from weakref import WeakValueDictionary

from engine.methods.imported_files import with_their_imports
from engine.support.hashes import file_hash

_PREFIX = "rankbench_user_"
_OWN_PACKAGES = ("engine", "evaluation", "rankbench")
_numbers = itertools.count(1)
_lock = threading.RLock()
_by_name: WeakValueDictionary[str, UserFolder] = WeakValueDictionary()
_shared: ContextVar[dict[Path, UserFolder] | None] = ContextVar("shared folders", default=None)
_added_to_sys_path: set[str] = set()
"""By any user's file so far."""


@contextmanager
def one_import_each() -> Iterator[None]:
    """Within this, a file runs once however often it is named, as in the settings of a grid."""
    token = _shared.set({} if _shared.get() is None else _shared.get())
    try:
        yield
    finally:
        _shared.reset(token)


def import_file(path: Path) -> ModuleType:
    shared = _shared.get()
    folders = {} if shared is None else shared
    with _lock:
        if path.parent not in folders:
            folders[path.parent] = UserFolder(path.parent)
        return folders[path.parent].module(path)


def folder_of(module_name: str) -> UserFolder | None:
    """None unless `import_file` loaded the module."""
    return _by_name.get(module_name.partition(".")[0])


class UserFolder:
    def __init__(self, path: Path) -> None:
        self.path, self.name = path, f"{_PREFIX}{next(_numbers)}"
        self.hashes: dict[str, str] = {}
        """The SHA-256 of each file that has been imported, as it was then."""
        self.files: dict[str, str] = {}
        """Each module's file, by the module's name."""
        self._sources: dict[Path, dict[str, str]] = {}
        self._searched = [str(folder) for folder in _folders_around(path)]
        """Where its `import` statements look for the user's other files, in order."""
        self._usual_path: list[str] | None = None
        """While one of its files is loading, what `sys.path` was before."""
        self.builtins = vars(builtins) | {"__import__": self._import}
        self._set_aside: dict[str, ModuleType] = {}
        for earlier in [each for each in _by_name.values() if each.path == path]:
            earlier._leave_sys_modules()
        _by_name[self.name] = self
        package = ModuleSpec(self.name, None, is_package=True)
        package.submodule_search_locations = self._searched
        sys.modules[self.name] = module_from_spec(package)
        if _Finder not in sys.meta_path:
            sys.meta_path.insert(0, _Finder)

    def _leave_sys_modules(self) -> None:
        """So that its modules, and any model that they hold, are freed once nothing uses them."""
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == self.name]:
            self._set_aside[name] = sys.modules.pop(name)

    def module(self, path: Path) -> ModuleType:
        name = f"{self.name}.{path.stem.replace('.', '_')}"
        sys.modules.update(self._set_aside)
        imported_before = set(self.hashes)
        if name not in sys.modules:
            loader: Any = _Loader(self, name, str(path))
            spec = spec_from_file_location(name, path, loader=loader)
            assert spec is not None
            sys.modules[name] = module_from_spec(spec)
            try:
                with self._watching_sys_path():
                    loader.exec_module(sys.modules[name])
            except BaseException:
                del sys.modules[name]
                raise
        if path not in self._sources:
            just_imported = map(Path, self.hashes.keys() - imported_before)
            for file in with_their_imports([path, *just_imported], list(map(Path, self._searched))):
                if str(file) not in self.hashes:
                    self.hashes[str(file)] = file_hash(file)
                self._sources.setdefault(path, {})[str(file)] = self.hashes[str(file)]
        return sys.modules[name]

    def sources_of(self, path: Path) -> dict[str, str]:
        """The hashes of a file that `module` loaded, and of the user's files that it imports."""
        return self._sources[path]

    @contextmanager
    def _watching_sys_path(self) -> Iterator[None]:
        """Hides what other files have added, so that this file's additions can be told apart."""
        hidden = [entry for entry in sys.path if entry in _added_to_sys_path]
        sys.path[:] = self._usual_path = [entry for entry in sys.path if entry not in hidden]
        try:
            yield
        finally:
            self._search_added_folders()
            self._usual_path = None
            sys.path.extend(entry for entry in hidden if entry not in sys.path)

    def _search_added_folders(self) -> None:
        """As in Python, one that was put at the front comes before the file's own folder."""
        if (usual := self._usual_path) is None:
            return
        in_front = list(itertools.takewhile(lambda each: each not in usual, sys.path))
        added = [entry for entry in sys.path if entry not in usual]
        added = [entry for entry in added if not _is_among_libraries(entry)]
        _added_to_sys_path.update(added)
        in_order = [*(entry for entry in added if entry in in_front), *self._searched, *added]
        self._searched[:] = dict.fromkeys(str(Path(entry).resolve()) for entry in in_order)

    def _import(
        self,
        name: str,
        globals: Any = None,
        locals: Any = None,
        fromlist: Sequence[str] = (),
        level: int = 0,
    ) -> ModuleType:
        """What an `import` statement in the folder's files calls."""
        sys.modules.update(self._set_aside)
        self._search_added_folders()
        first = name.partition(".")[0]
        if level or not self._holds(first):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else importlib.import_module(f"{self.name}.{first}")

    def _holds(self, name: str) -> bool:
        """A file that happens to be called like a library does not hide that library."""
        if name in sys.stdlib_module_names or name in _OWN_PACKAGES:
            return False
        folders = map(Path, self._searched)
        if not any(_has_module(folder, name) for folder in folders):
            return False
        return PathFinder.find_spec(name, _libraries()) is None


def _folders_around(folder: Path) -> list[Path]:
    """Itself, the folder that holds its package, and the working folder if Python looks there."""
    root = folder
    while (root / "__init__.py").is_file() and root != root.parent:
        root = root.parent
    folders = [folder, root]
    if "" in sys.path or str(Path.cwd()) in sys.path:  # as in a notebook
        folders.append(Path.cwd())
    return list(dict.fromkeys(folders))


def _has_module(folder: Path, name: str) -> bool:
    return (folder / f"{name}.py").is_file() or any((folder / name).glob("*.py"))


def _libraries() -> list[str]:
    return [*site.getsitepackages(), site.getusersitepackages()]


def _is_among_libraries(entry: str) -> bool:
    """Some libraries add a folder of their own to `sys.path`."""
    return any(Path(entry).is_relative_to(folder) for folder in _libraries())


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None, target: Any = None) -> ModuleSpec | None:
        if (folder := folder_of(name)) is None or not path:
            return None
        loader: Any = partial(_Loader, folder)
        specs = (FileFinder(entry, (loader, [".py"])).find_spec(name) for entry in path)
        # One with no loader is a plain folder, which Python's own finder makes a package of.
        return next((spec for spec in specs if spec and spec.loader), None)


class _Loader(SourceFileLoader):
    def __init__(self, folder: UserFolder, name: str, path: str) -> None:
        super().__init__(name, path)
        self._folder = folder

    def get_code(self, fullname: str) -> CodeType:
        """Never from __pycache__, which misses an edit that keeps the file's size and time."""
        source = self.get_data(self.path)
        self._folder.hashes[self.path] = hashlib.sha256(source).hexdigest()
        self._folder.files[fullname] = self.path
        return self.source_to_code(source, self.path)

    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = self._folder.builtins
        super().exec_module(module)
