"""What a process holds, as Linux reports it."""

import re
import resource
import subprocess
import time
from pathlib import Path


def unmapped(process: int) -> int:
    """The bytes in use that are not mapped from files."""
    found = re.search(r"RssAnon:\s+(\d+)", Path(f"/proc/{process}/status").read_text())
    return 1024 * int(found[1]) if found else 0


def mapped_files(process: int) -> dict[Path, int]:
    """For each file that it has mapped, the bytes of it that it has read."""
    maps = Path(f"/proc/{process}/smaps").read_text()
    files: dict[Path, int] = {}
    for file, size in re.findall(r"^\w+-\w+ .* (/\S+)\n(?:.*\n)*?Rss:\s+(\d+)", maps, re.MULTILINE):
        files[Path(file)] = files.get(Path(file), 0) + 1024 * int(size)
    return files


def watched(command: list, cap: int, others: tuple[int, ...] = ()) -> tuple[float, list[float]]:
    """A command's seconds, and the peak of `unmapped` gigabytes in it and in other processes.

    The cap is that of `ulimit -d`, which also counts memory that is reserved and not in use.
    """
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (cap, cap)),
    )
    peaks = [0] * (1 + len(others))
    while process.poll() is None:
        peaks = list(map(max, peaks, map(unmapped, (process.pid, *others)), strict=True))
        time.sleep(0.05)
    assert process.returncode == 0, f"{command} failed"
    return time.perf_counter() - start, [peak / 1e9 for peak in peaks]
