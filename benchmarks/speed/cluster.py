"""cluster.py WORK_DIR: what a shard costs, and what merging a million photos' rows does."""

import os
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from common import PHYTO, ROOT, output_of, seconds

SHARDS = 100


def measured(work: str, *words: object) -> None:
    """Runs a command, and prints its time and peak memory."""
    peaks = []

    def run() -> None:
        child = os.spawnv(os.P_NOWAIT, PHYTO, [str(word) for word in (PHYTO, *words)])
        _, status, usage = os.wait4(child, 0)
        if status != 0:
            sys.exit(f"{work} failed")
        peaks.append(usage.ru_maxrss / 1024)

    print(f"| {work} | {seconds(run):.2f} s | {peaks[0]:.0f} MB |", file=sys.stderr)


def link_photos(folder: Path, count: int) -> None:
    samples = sorted((ROOT / "samples/photos").iterdir())
    for i in range(count):
        place = folder / str(i // 1000) / f"{i}.jpg"
        place.parent.mkdir(parents=True, exist_ok=True)
        place.symlink_to(samples[i % len(samples)])


def multiply_records(shard: Path, copies: int) -> None:
    """The same results under more names, as if the shard had analysed that many photos."""
    with closing(sqlite3.connect(shard / "records.sqlite")) as records, records:
        rows = records.execute("SELECT * FROM photos").fetchall()
        records.executemany(
            "INSERT INTO photos VALUES (?, ?, ?, ?)",
            (
                (f"{copy}/{image}", f"{source}-{copy}", content, cells)
                for copy in range(1, copies)
                for image, source, content, cells in rows
            ),
        )


def main(work: Path) -> None:
    work.mkdir(parents=True)
    for count in (1_000, 100_000):
        photos = work / f"photos-{count}"
        link_photos(photos, count)
        shard = ("--shard", f"0/{count}", "-o", work / f"one-of-{count}")
        measured(f"A shard with one of {count:,} photos", "analyze", photos, *shard)

    parts = [work / "parts" / str(i) for i in range(SHARDS)]
    for i, part in enumerate(parts):
        shard = ("--shard", f"{i}/{SHARDS}", "-o", part)
        output_of(PHYTO, "analyze", work / "photos-1000", "--pattern", "{treatment}/{plot}", *shard)
        multiply_records(part, 1000)
    measured("Merging a million photos", "merge", *parts, "-o", work / "merged")
    for file in sorted((work / "merged").glob("*.*")):
        print(f"{file.name}: {file.stat().st_size / 1e6:.0f} MB", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
