"""Arrays in NumPy's .npy files, however many there are and however full the disk is."""

import mmap
import sys
from pathlib import Path
from typing import Any
from weakref import WeakSet

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

_SMALLEST_MAPPED = 1 << 20
_maps: WeakSet[mmap.mmap] = WeakSet()


def save_array(path: Path, array: NDArray[Any]) -> None:
    """Not `numpy.save`, which on a full disk can cut a small file short and raise nothing."""
    array = np.ascontiguousarray(array)
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(array))
        file.write(array.data)


def load_array(path: Path) -> NDArray[Any]:
    """A read-only array, which stays whole if its file is deleted."""
    return _mapped_or_copied(np.load(path, "r"))


def load_bytes(path: Path) -> NDArray[np.uint8]:
    """The same for a file of any other kind."""
    return _mapped_or_copied(np.memmap(path, np.uint8, "r"))


def _mapped_or_copied(mapped: Any) -> NDArray[Any]:
    """A memory map keeps its file open, so only large arrays are mapped."""
    if mapped.nbytes >= _SMALLEST_MAPPED and _has_room_for_a_map():
        _maps.add(mapped.base)
        return np.asarray(mapped)
    copy = np.array(mapped)
    copy.flags.writeable = False
    return copy


def _has_room_for_a_map() -> bool:
    """Maps may take half of the files that this process may have open.

    The usual limit of 256 or 1,024 is too low for a large index, and a process may raise its own.
    """
    if sys.platform == "win32":
        return True
    import resource

    limit, ceiling = resource.getrlimit(resource.RLIMIT_NOFILE)
    if limit == resource.RLIM_INFINITY or len(_maps) < limit // 2:
        return True
    try:
        resource.setrlimit(resource.RLIMIT_NOFILE, (2 * limit, ceiling))
    except (ValueError, OSError):
        return False
    return True
