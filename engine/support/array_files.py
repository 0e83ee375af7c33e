"""Arrays in NumPy's .npy files, however many there are and however full the disk is."""

import math
import mmap
import os
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

_SMALLEST_MAPPED = 1 << 16
"""A process may have only so many maps, so smaller files are read."""


def save_array(path: Path, array: NDArray[Any]) -> None:
    """Not `numpy.save`, which on a full disk can cut a small file short and raise nothing."""
    array = np.ascontiguousarray(array)
    with path.open("wb") as file:
        npy.write_array_header_1_0(file, npy.header_data_from_array_1_0(array))
        file.write(array.data)


def load_array(path: Path) -> NDArray[Any]:
    """A read-only array, which stays whole if its file is deleted."""
    with path.open("rb") as file:
        npy.read_magic(file)
        shape, _, dtype = npy.read_array_header_1_0(file)
        start = file.tell()
        return np.frombuffer(_content(file), dtype, math.prod(shape), start).reshape(shape)


def load_bytes(path: Path) -> NDArray[np.uint8]:
    """The same for a file of any other kind."""
    with path.open("rb") as file:
        return np.frombuffer(_content(file), np.uint8)


def _content(file: BinaryIO) -> bytes | mmap.mmap:
    if os.fstat(file.fileno()).st_size < _SMALLEST_MAPPED:
        file.seek(0)
        return file.read()
    # Without `trackfd`, a map keeps no file open, so an index may have any number of them.
    return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
