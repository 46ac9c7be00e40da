"""Says how often a network's lead is over ten points from a teacher's, on positions drawn from games."""

import argparse
import hashlib
import json
import math
import random
import re
import statistics
import tempfile
from pathlib import Path

import engine

_FAR = 10
_MOVE = re.compile(rb";\s*[BW]\s*\[")


def draw(folders: list[Path], count: int, seed: int) -> list[tuple[bytes, int]]:
    """Records, each with the number of the move before which it is cut. Every move of every game is as likely."""
    records = sorted(path.read_bytes() for folder in folders for path in folder.rglob("*.sgf"))
    moves = [(record, 1 + index) for record in records for index in range(len(_MOVE.findall(record)))]
    if len(moves) < count:
        raise ValueError(f"the records have {len(moves)} moves, and {count} are needed")
    return sorted(random.Random(seed).sample(moves, count))


def leads(kalpa: str, network: Path | str, positions: list[tuple[bytes, int]]) -> list[float]:
    """White's lead at first sight, with no search and no symmetry."""
    commands = []
    with tempfile.TemporaryDirectory() as folder:
        for index, (record, move) in enumerate(positions):
            path = Path(folder) / f"{index}.sgf"
            path.write_bytes(record)
            commands += [f"loadsgf {path} {move}", "kata-raw-nn 0"]
        return [engine.opinion(reply)["whiteLead"][0] for reply in engine.ask(kalpa, network, commands)[1::2]]


def cached_leads(kalpa: str, teacher: Path, positions: list[tuple[bytes, int]], cache: Path) -> list[float]:
    key = hashlib.sha256(teacher.read_bytes() + repr(positions).encode()).hexdigest()
    path = cache / f"leads-{key[:16]}.json"
    if not path.exists():
        cache.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(leads(kalpa, teacher, positions)))
    return [float(lead) for lead in json.loads(path.read_text())]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("games", type=Path, nargs="+", help="folders of .sgf files without variations")
    add("--teacher", type=Path, required=True)
    add("--model", nargs="+", default=["embedded"], help="the networks to measure [the built-in one]")
    add("--positions", type=int, default=1000)
    add("--seed", type=int, default=1)
    add("--kalpa", default="kalpa", help="the engine's program [kalpa]")
    add("--cache", type=Path, default=Path.home() / ".cache/kalpa", help="keeps the teacher's leads")
    options = parser.parse_args()
    try:
        positions = draw(options.games, max(1, options.positions), options.seed)
        wanted = cached_leads(options.kalpa, options.teacher, positions, options.cache)
        for model in options.model:
            found = leads(options.kalpa, model, positions)
            gaps = [abs(one - other) for one, other in zip(found, wanted, strict=True)]
            far = sum(gap > _FAR for gap in gaps)
            error = math.sqrt(far * (1 - far / len(gaps))) / len(gaps)
            print(
                f"{model}: over {_FAR} points out in {far} of {len(gaps)} positions",
                f"({far / len(gaps):.1%}, standard error {error:.1%}); median {statistics.median(gaps):.2f} points",
            )
    except (OSError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
