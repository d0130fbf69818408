"""What the speed comparisons share."""

import os
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PHYTO = ROOT / "build/bin/phyto"
THREADS = len(os.sched_getaffinity(0))


def output_of(*words: object) -> str:
    command = [str(word) for word in words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def seconds(work: Callable[[], object], rounds: int = 1) -> float:
    """The best of some rounds."""
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def report(work: str, peer: str, ours: float, theirs: float, unit: str) -> None:
    print(
        f"| {work} | {peer} | {ours:.3g} {unit} | {theirs:.3g} {unit} | {theirs / ours:.2f}× |",
        flush=True,
    )
