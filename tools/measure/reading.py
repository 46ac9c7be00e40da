"""Runs an engine on tests of reading, and prints how many pass for each command.

Each line of the file is a JSON object with id, size, board (rows of X, O and .), command and expect. That is a regular
expression for the whole reply, and a leading ! negates it. Scoring is by territory, as in GNU Go's suite.
"""

import argparse
import json
import re
import shlex
from collections import Counter
from pathlib import Path

from tools.engine import Engine

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


def stones(rows: list[str], mark: str) -> str:
    places = [(x, len(rows) - y) for y, row in enumerate(rows) for x, held in enumerate(row) if held == mark]
    return " ".join(f"{COLUMNS[column]}{line}" for column, line in places)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engine", help="its command line")
    parser.add_argument("tests", type=Path)
    parser.add_argument("--every", type=int, default=1, help="take every Nth test")
    parser.add_argument("--first", type=int, default=0, help="the place of the first test to take, from 0")
    parser.add_argument("-v", action="store_true", help="list each failure")
    args = parser.parse_args()
    engine = Engine(shlex.split(args.engine))
    asked: Counter[str] = Counter()
    passed: Counter[str] = Counter()
    for test in map(json.loads, args.tests.read_text().splitlines()[args.first :: args.every]):
        engine.ask(f"kalpa-variant japanese komi=0 board={test['size']}")
        engine.ask(f"kalpa-setup black {stones(test['board'], 'X')} white {stones(test['board'], 'O')}")
        reply, kind = engine.ask(test["command"]), test["command"].split()[0]
        is_right = bool(re.fullmatch(test["expect"].lstrip("!"), reply, re.IGNORECASE)) != test["expect"].startswith("!")
        asked[kind] += 1
        passed[kind] += is_right
        if args.v and not is_right:
            print(f"{test['id']}: {test['command']}: expected {test['expect']}, got {reply}", flush=True)
    for kind, count in asked.most_common():
        print(f"{kind}: {passed[kind]} of {count}")
    print(f"all: {passed.total()} of {asked.total()}")


if __name__ == "__main__":
    main()
