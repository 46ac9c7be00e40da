"""Measures kalpa's life statuses, dead stones, territory and scores against known answers.

Each line of FILE is a JSON object with an `id` and a `board` (rows from the top; X black, O white).

  life       needs `dead`; asks kalpa-life (or --command) about every chain
  dead       needs `dead`; times final_status_list
  territory  needs `dead`, `black_territory` and `white_territory`
  score      needs `rules`, `komi`, `result`, `captured_by_black` and `captured_by_white`

Times are the engine's processor time, so they hold on a busy machine.
"""

import argparse
import json
import random
import shlex
import statistics
import subprocess
from collections import Counter
from pathlib import Path
from typing import Any

Case = dict[str, Any]
COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


class Engine:
    def __init__(self, command: str) -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(shlex.split(command), stdin=pipe, stdout=pipe, text=True)

    def ask(self, command: str) -> str:
        assert self.process.stdin and self.process.stdout
        print(command, file=self.process.stdin, flush=True)
        reply = ""
        while (line := self.process.stdout.readline()).strip():
            reply += line
        if not reply.startswith("="):
            raise SystemExit(f"{command}: {reply or 'no answer'}")
        return reply[1:].strip()

    def timed(self, command: str) -> tuple[str, float]:
        before = float(self.ask("cputime"))
        reply = self.ask(command)
        return reply, float(self.ask("cputime")) - before

    def set_up(self, case: Case) -> None:
        rows = case["board"]
        rules = f"{case.get('rules', 'japanese')} komi={case.get('komi', 0)}"
        self.ask(f"kalpa-variant {rules} board=square:{len(rows[0])}x{len(rows)}")
        black, white = (" ".join(name(rows, *at) for at in stones(rows, mark)) for mark in "XO")
        captures = f"{case.get('captured_by_black', 0)} {case.get('captured_by_white', 0)}"
        self.ask(f"kalpa-setup black {black} white {white} captures {captures}")


def name(rows: list[str], x: int, y: int) -> str:
    return f"{'A' * (x // len(COLUMNS))}{COLUMNS[x % len(COLUMNS)]}{len(rows) - y}"


def stones(rows: list[str], mark: str) -> list[tuple[int, int]]:
    return [(x, y) for y, row in enumerate(rows) for x, cell in enumerate(row) if cell == mark]


def chains(rows: list[str]) -> list[str]:
    """One stone of each chain."""
    found = []
    for mark in "XO":
        left = set(stones(rows, mark))
        while left:
            todo = [min(left)]
            found.append(name(rows, *todo[0]))
            while todo:
                x, y = todo.pop()
                left.discard((x, y))
                todo += left & {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)}
    return found


def report_times(seconds: list[float]) -> None:
    print(f"seconds: median {statistics.median(seconds):.3f}, most {max(seconds):.3f}, total {sum(seconds):.1f}")


def life(engine: Engine, cases: list[Case], args: argparse.Namespace) -> None:
    tally: Counter[str] = Counter()
    seconds = []
    sample = random.Random(1)
    for case in cases:
        engine.set_up(case)
        for stone in chains(case["board"]):
            if sample.random() >= args.share:
                continue
            reply, spent = engine.timed(f"{args.command} {stone}")
            seconds.append(spent)
            status, _, basis = reply.partition(" ")
            marked = "dead" if stone in case["dead"] else "alive"
            contradicts = bool(basis) and (status == "dead") != (marked == "dead")
            tally.update([basis if basis and spent <= 1 else "unknown", f"marked {marked}: {reply}"])
            tally["contradicting the marks"] += contradicts
            if contradicts or (args.verbose and not basis):
                print(f"{case['id']} {stone}: marked {marked}, {reply}")
    for kind, count in sorted(tally.items()):
        print(f"{kind}: {count} of {len(seconds)} ({count / len(seconds):.1%})")
    report_times(seconds)


def dead(engine: Engine, cases: list[Case], _: argparse.Namespace) -> None:
    right, seconds = 0, {}
    for case in cases:
        engine.set_up(case)
        reply, seconds[case["id"]] = engine.timed("final_status_list dead")
        got, wanted, either = set(reply.split()), set(case["dead"]), set(case.get("either", []))
        if (got ^ wanted) - either:
            print(f"{case['id']}: missed {sorted(wanted - got - either)}, extra {sorted(got - wanted - either)}")
        else:
            right += 1
    print(f"{right} of {len(cases)} exactly right")
    largest = max(len(case["board"]) for case in cases)
    print(f"on {largest} rows,", end=" ")
    report_times([seconds[case["id"]] for case in cases if len(case["board"]) == largest])


def territory(engine: Engine, cases: list[Case], _: argparse.Namespace) -> None:
    right = 0
    for case in cases:
        engine.set_up(case)
        agrees = True
        for colour in ("black", "white"):
            got = set(engine.ask(" ".join(["kalpa-territory", colour, *case["dead"]])).split())
            wanted = set(case[f"{colour}_territory"])
            if got != wanted:
                agrees = False
                print(f"{case['id']} {colour}: missing {sorted(wanted - got)}, extra {sorted(got - wanted)}")
        right += agrees
    print(f"{right} of {len(cases)} agree")


def score(engine: Engine, cases: list[Case], _: argparse.Namespace) -> None:
    def margin(result: str) -> float:
        return float(result[2:]) * (1 if result[0] == "B" else -1) if "+" in result else 0

    right = 0
    for case in cases:
        engine.set_up(case)
        # A position that is set up has no handicap to compensate.
        bonus = case.get("handicap", 0) if case["rules"] == "chinese" else 0
        engine.ask(f"komi {case['komi'] + bonus}")
        got = engine.ask("final_score")
        if margin(got) == margin(case["result"]):
            right += 1
        else:
            print(f"{case['id']}: recorded {case['result']}, got {got}")
    print(f"{right} of {len(cases)} agree")


def main() -> None:
    measures = {measure.__name__: measure for measure in (life, dead, territory, score)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("engine", help="its command line, quoted")
    parser.add_argument("file", type=Path)
    parser.add_argument("--command", default="kalpa-life", help="what `life` asks")
    parser.add_argument("--share", type=float, default=1, help="the seeded share of chains that `life` asks about")
    parser.add_argument("-v", "--verbose", action="store_true", help="list the unknown chains too")
    args = parser.parse_args()
    cases = [json.loads(line) for line in args.file.read_text(encoding="utf-8").splitlines() if line.strip()]
    measures[args.measure](Engine(args.engine), cases, args)


if __name__ == "__main__":
    main()
