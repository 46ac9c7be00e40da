"""Gathers the inputs of train.py into one small folder, for a machine that has no network access."""

import argparse
import gzip
import shutil
from pathlib import Path

import network_file


def pack(records: list[Path], teacher: Path, kalpa: Path, out: Path, most_bytes: int) -> list[Path]:
    """Returns the record files that did not fit. The smallest are taken first, since they hold the rarer boards."""
    model = network_file.load(teacher)
    # The teacher computes in bfloat16, so its file need hold no more, and is then half the size.
    files = {
        "teacher.kalpa": network_file.encode(model)
        if model.version == network_file.VERSION
        else teacher.read_bytes(),
        "kalpa.gz": gzip.compress(kalpa.read_bytes(), 6),
    }
    room = most_bytes - sum(map(len, files.values()))
    paths = sorted(records, key=lambda path: (path.stat().st_size, path))
    if room < paths[0].stat().st_size:
        raise ValueError(
            f"the teacher and kalpa take {(most_bytes - room) / 1e6:.1f} MB, which leaves no room for records"
        )
    out.mkdir(parents=True)
    (out / "records").mkdir()
    for name, data in files.items():
        (out / name).write_bytes(data)
    for index, path in enumerate(paths):
        room -= path.stat().st_size
        if room < 0:
            return paths[index:]
        shutil.copyfile(path, out / "records" / f"{index}-{path.name}")
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("records", type=Path, nargs="+", help="files of game records")
    add("--teacher", type=Path, required=True)
    add("--kalpa", type=Path, required=True, help="the engine's program, built for the other machine")
    add("--out", type=Path, required=True, help="a new folder")
    add("--megabytes", type=int, default=50, help="its greatest size [50]")
    options = parser.parse_args()
    try:
        for path in pack(
            options.records, options.teacher, options.kalpa, options.out, options.megabytes * 10**6
        ):
            print(f"{path} did not fit")
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
