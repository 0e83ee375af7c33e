"""Timing, and the inputs that several parts share."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

THREADS = os.process_cpu_count() or 1
RANKBENCH = [sys.executable, "-m", "rankbench"]


def public_data() -> Path:
    if "RANKBENCH_TEST_DATA" not in os.environ:
        sys.exit("This part needs the public collections: set RANKBENCH_TEST_DATA.")
    folder = Path(os.environ["RANKBENCH_TEST_DATA"]).resolve()
    os.environ["RANKBENCH_DATA"] = str(folder / "archives")
    return folder


def vaswani(folder: Path) -> Path:
    data, file = public_data() / "vaswani", folder / "vaswani.yaml"
    file.write_text(
        f"documents: {data}/doc-text.trec\ntopics: {data}/query-text.trec\njudgments: {data}/qrels\n"
    )
    return file


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def race(
    work: str, sides: dict[str, Callable[[], Any]], rounds: int = 5, warm_up: bool = True
) -> None:
    """The sides take turns. Prints each one's median, and its ratio to the first side's."""
    times: dict[str, list[float]] = {name: [] for name in sides}
    for _ in range(warm_up + rounds):
        for name, side in sides.items():
            times[name].append(seconds(side))
    (first, ours), *others = (
        (name, statistics.median(each[warm_up:])) for name, each in times.items()
    )
    peers = "; ".join(f"{name} {median:.3f} s ({median / ours:.1f}x)" for name, median in others)
    print(f"{work}: {first} {ours:.3f} s; {peers}", flush=True)


def show(title: str, works: dict[str, Callable[[], Any]]) -> None:
    """Each one's best of two further tries, slowest first, and its first if that took long."""
    times = {name: [1000 * seconds(work) for _ in range(3)] for name, work in works.items()}
    listed = []
    for name in sorted(times, key=lambda name: -min(times[name])):
        first, best = times[name][0], min(times[name])
        listed.append(f"{name} {best:,.0f}" + (f" ({first:,.0f})" if first > 2 * best + 50 else ""))
    print(f"{title}, in ms: {', '.join(listed)}", flush=True)


def output(*command: Any) -> str:
    return subprocess.run(
        list(map(str, command)), check=True, capture_output=True, text=True
    ).stdout
