import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

PARTS = (
    "turn",  # first, since the peak memory of its processes starts at this one's
    "indexing",
    "engines",
    "grid",
    "scoring",
    "page",
    "judging",
    "start",
    "width",
    "interfaces",
    "scale",
    "cluster",
    "manual",
    "auto",
    "assessors",
    "real_assessor",
)

print(f"{os.process_cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}")
for part in sys.argv[1:] or PARTS:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["RANKBENCH_CACHE"] = str(Path(folder, "cache"))
        module = importlib.import_module(f"benchmarks.{part}")
        print(f"\n## {module.__doc__.splitlines()[0]}\n", flush=True)
        module.main(Path(folder))
