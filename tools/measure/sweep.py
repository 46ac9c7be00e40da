"""Looks for crashes and hangs on real games.

    python3 -m tools.measure.sweep target/release/kalpa games --log sweep.jsonl

`solve`, `score`, `review` and every reading command run on the last position of each game in the folder, and on five
seeded random ones. Each process may take 2 GB. A game that is in the log is not run again, unless it had a fault.
The exit status is 1 if any game has a fault.
"""

import argparse
import json
import random
import re
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

RANDOM_POSITIONS = 5
MEMORY_BYTES = 2_000_000 * 1024
# A loop is told by its processor time, which a busy machine does not stretch, and a deadlock by the clock.
CPU_SECONDS = 120
WALL_SECONDS = 1800
RECORDS = {".sgf", ".gib", ".ngf", ".ugf", ".ugi"}

# `{stone}` and `{rival}` are stones of two colours, and `{move}` is a legal play of `{mover}`.
READING = [
    "kalpa-problem {mover}",
    "kalpa-problem {mover} {stone}",
    "attack {stone}",
    "defend {stone}",
    "owl_attack {rival}",
    "owl_defend {rival}",
    "does_attack {move} {stone}",
    "does_defend {move} {stone}",
    "owl_does_attack {move} {stone}",
    "owl_does_defend {move} {stone}",
    "dragon_status {stone}",
    "analyze_semeai {stone} {rival}",
    "unconditional_status {stone}",
    "restricted_genmove {mover} {move}",
    "trymove {mover} {move}\npopgo",
    "kalpa-pass_alive",
    "kalpa-territory {mover}",
    "kalpa-strict_count",
]
# These have budgets of their own, which --visits does not lower.
LIFE = ["kalpa-life {stone}", "kalpa-wagc {stone}", "kalpa-seki", "kalpa-pass_check {mover}"]
PARTS = ["reading", "solve", "review", "score", "life"]


class Fault(Exception):
    """A crash, a hang, or a refusal of sound input."""


@dataclass
class Position:
    # The game up to it, and the position alone with one play, which costs a review two evaluations.
    record: Path
    diagram: Path
    words: dict[str, str]

    def commands(self, patterns: list[str]) -> list[str]:
        """Those that it has the stones for."""
        possible = [text for text in patterns if set(re.findall(r"{(\w+)}", text)) <= self.words.keys()]
        return [f'loadsgf "{self.record}"', *"\n".join(possible).format(**self.words).splitlines()]


def limit() -> None:
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


@dataclass
class Kalpa:
    path: str
    visits: int

    def thought(self) -> list[str]:
        return ["--threads", "1", "--visits", str(self.visits)]

    def run(self, arguments: list[str], commands: list[str] | None = None) -> str:
        script = "".join(f"{command}\n" for command in commands or [])
        try:
            done = subprocess.run(
                [self.path, *arguments],
                input=script,
                capture_output=True,
                text=True,
                timeout=WALL_SECONDS,
                preexec_fn=limit,
            )
        except subprocess.TimeoutExpired:
            raise Fault(f"`{arguments[0]}` did not end") from None
        if done.returncode != 0 or "panicked" in done.stderr:
            unanswered = (commands or [])[done.stdout.count("\n\n") :]
            where = (unanswered or arguments)[0]
            errors = [line for line in done.stdout.splitlines() if "cannot be" in line]
            raise Fault(f"`{where}` ended with status {done.returncode}: {done.stderr[-400:]} {errors}")
        return done.stdout

    def ask(self, commands: list[str]) -> list[str]:
        replies = self.run([*self.thought(), "--seed", "1"], commands).split("\n\n")[:-1]
        if len(replies) != len(commands):
            raise Fault(f"{len(commands)} commands had {len(replies)} replies")
        for command, reply in zip(commands, replies, strict=True):
            if not reply.startswith("="):
                raise Fault(f"`{command}` was refused: {reply}")
        return [reply[1:].strip() for reply in replies]


def positions(kalpa: Kalpa, game: Path, folder: Path, chance: random.Random) -> list[Position]:
    moves = len(re.findall(r";[BW]\[", kalpa.ask([f'loadsgf "{game}"', "printsgf"])[1]))
    numbers = [*sorted(chance.sample(range(1, moves), max(0, min(RANDOM_POSITIONS, moves - 1)))), moves]
    questions = ["list_stones black", "list_stones white", "kalpa-to_move", "kalpa-legal_moves", "printsgf"]
    replies = iter(kalpa.ask([text for at in numbers for text in [f'loadsgf "{game}" {at + 1}', *questions]]))
    found, drawing = [], []
    for number in numbers:
        _, black, white, mover, actions, record = (next(replies) for _ in range(1 + len(questions)))
        colours = [stones.split() for stones in (black, white) if stones]
        chance.shuffle(colours)
        words = {name: chance.choice(stones) for name, stones in zip(["stone", "rival"], colours, strict=False)}
        words["mover"] = mover
        if plays := [action for action in actions.split() if action.lower() != "pass"]:
            words["move"] = chance.choice(plays)
        position = Position(folder / f"after-{number}.sgf", folder / f"diagram-{number}.sgf", words)
        position.record.write_text(record, encoding="utf-8")
        pairs = [f"{colour} {stone}" for colour, stones in [("b", black), ("w", white)] for stone in stones.split()]
        drawing += [f'loadsgf "{position.record}"', " ".join(["set_position", *pairs])]
        drawing += [f"play {mover} {words.get('move', 'pass')}", f'printsgf "{position.diagram}"']
        found.append(position)
    kalpa.ask(drawing)
    return found


def run_part(kalpa: Kalpa, part: str, found: list[Position]) -> None:
    records = [str(position.record) for position in found]
    if part in ("reading", "life"):
        patterns = READING if part == "reading" else LIFE
        kalpa.ask([command for position in found for command in position.commands(patterns)])
    elif part == "solve":
        kalpa.run(["solve", *kalpa.thought(), "--move", "1000000", *records])
    elif part == "review":
        kalpa.run(["review", *kalpa.thought(), "--quiet", *(str(position.diagram) for position in found)])
    else:
        kalpa.run(["score", *records])


def spent() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("kalpa")
    parser.add_argument("folder", type=Path)
    parser.add_argument("--log", type=Path, required=True, help="gets a line for each part of each game")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--visits", type=int, default=1)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    kalpa = Kalpa(options.kalpa, options.visits)
    games = sorted(path for path in options.folder.rglob("*") if path.suffix.lower() in RECORDS)
    if not games:
        parser.error(f"{options.folder} holds no records")
    entries = map(json.loads, options.log.read_text().splitlines() if options.log.exists() else [])
    done = {tuple(entry["task"]) for entry in entries if not entry["fault"]}

    faults = 0
    for game in games:
        name = game.relative_to(options.folder).as_posix()
        with tempfile.TemporaryDirectory() as folder:
            found: list[Position] = []
            for part in options.parts:
                task, fault, start = (name, part, options.seed, options.visits), None, spent()
                if task in done:
                    continue
                try:
                    found = found or positions(kalpa, game, Path(folder), random.Random(f"{options.seed} {name}"))
                    run_part(kalpa, part, found)
                except Fault as error:
                    fault, faults = str(error), faults + 1
                    print(f"{name}, {part}: {fault}", flush=True)
                with options.log.open("a") as log:
                    print(json.dumps({"task": task, "fault": fault, "seconds": round(spent() - start, 2)}), file=log)
    print(f"{len(games)} games, {faults} faults")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main())
