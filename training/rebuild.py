"""Makes a network from a folder of records and a teacher: labels positions, then trains on them."""

import argparse
import os
import subprocess
from pathlib import Path

import train

# One position is held out for about this many that are trained on.
HELD_OUT_ONE_IN = 100


def label(options: argparse.Namespace, folder: Path, positions: int, processes: int) -> None:
    """Adds to `folder`, with seeds that no shard in the work folder has used."""
    used = [path.stem.rpartition("-")[2] for path in options.work.glob("*/*.shard")]
    first = 1 + max((int(seed) for seed in used if seed.isdecimal()), default=options.seed * 1000)
    command = [options.kalpa, "label", options.records, "--teacher", options.teacher, "--out", folder]
    command += ["--positions", str(max(1, positions // processes))]
    command += ["--student", options.resume] if options.resume else []
    children = [subprocess.Popen([*command, "--seed", str(first + index)]) for index in range(processes)]
    statuses = [child.wait() for child in children]
    if any(statuses):
        raise ValueError("labelling failed")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument(
        "records", type=Path, help="a folder of .sgf files, or .sgf.gz files with one record a line"
    )
    parser.add_argument("teacher", type=Path, help="any network file that kalpa reads")
    parser.add_argument("--kalpa", default="kalpa", help="the program that labels")
    parser.add_argument(
        "--work", type=Path, default=Path("target/training"), help="keeps the shards between runs"
    )
    parser.add_argument("--positions", type=int, default=1_000_000, help="new positions to label; may be 0")
    train.add_options(parser)
    parser.set_defaults(threads=os.cpu_count() or 1)
    options = train.parse_options(parser)
    options.shards, options.held_out = options.work / "shards", options.work / "held-out"
    try:
        if options.positions > 0:
            label(options, options.shards, options.positions, options.threads)
            label(options, options.held_out, options.positions // HELD_OUT_ONE_IN, 1)
        train.train(options)
    except (OSError, EOFError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
