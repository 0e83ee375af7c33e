"""The ten systems of `scale` on two Dask workers on loopback, and what each worker holds"""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from distributed import Client

from benchmarks import large_collection
from benchmarks.memory import mapped_files, watched
from benchmarks.race import RANKBENCH
from benchmarks.scale import CAP, experiment, measure, require_same_runs, write_copies


def main(folder: Path) -> None:
    large = large_collection.build()
    large.write(folder)
    cache = Path(os.environ["RANKBENCH_CACHE"])
    for copies in (10, 20):
        print(f"{copies * len(large.documents):,} documents")
        write_copies(large.documents, copies, folder / "documents.jsonl")
        with cluster(folder) as (address, workers):
            command = [*RANKBENCH, *experiment(folder, "there"), "--scheduler", address]
            seconds, (own, *peaks) = watched(command, CAP, workers)
            print(f"  On the cluster: {seconds:.1f} s, and {own:.2f} GB in the command's process")
            sizes = {file: file.stat().st_size for file in cache.glob("views/*/documents.npy")}
            for worker, peak in zip(workers, peaks, strict=True):
                held = mapped_files(worker)
                share = sum(sizes.get(file, 0) for file in held) / sum(sizes.values())
                read = sum(size for file, size in held.items() if file.is_relative_to(cache)) / 1e9
                print(
                    f"  A worker: {share:.0%} of the postings; {peak:.2f} GB, and {read:.2f} GB mapped"
                )
        shutil.rmtree(cache / "runs")
        measure("The systems again, without it", *experiment(folder, "here"))
        require_same_runs(folder / "here", folder / "there")
        shutil.rmtree(cache)


@contextmanager
def cluster(folder: Path):
    """Its address, and the workers' process ids."""
    dask, file = [sys.executable, "-m", "dask"], folder / "scheduler.json"
    file.unlink(missing_ok=True)
    common = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    common += ["--scheduler-file", file]
    worker = [*dask, "worker", *common, "--no-nanny", "--nthreads", "1"]
    commands = [[*dask, "scheduler", "--port", "0", *common], worker, worker]
    processes = [subprocess.Popen(command, stderr=subprocess.DEVNULL) for command in commands]
    try:
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.1)
        with Client(address := json.loads(file.read_text())["address"]) as client:
            client.wait_for_workers(2)
        yield address, tuple(each.pid for each in processes[1:])
    finally:
        for process in processes:
            process.kill()
            process.wait()
