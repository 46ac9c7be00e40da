"""Compares kalpa with KataGo on one network file: their outputs, their speed, or their start-up."""

from __future__ import annotations

import argparse
import itertools
import json
import math
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tools.engine import Engine, Refused

COLUMNS = "ABCDEFGHJKLMNOPQRST"
UNNAMED = {"hasButton": False, "whiteHandicapBonus": "0", "friendlyPassOk": False}
RULES = [
    "tromp-taylor",
    "chinese",
    "japanese",
    "aga",
    "new-zealand",
    "stone-scoring",
    "chinese-ogs",
    "aga-button",
    json.dumps({"ko": "SITUATIONAL", "scoring": "AREA", "tax": "SEKI", "suicide": False, **UNNAMED}),
    json.dumps({"ko": "POSITIONAL", "scoring": "TERRITORY", "tax": "NONE", "suicide": True, **UNNAMED}),
]
KOMIS = [7.5, 7, 6.5, 6, 5.5, 0.5, 0, -3]
GENERATED_BOARDS = [(9, 9), (7, 7), (5, 9), (13, 8), (4, 4), (11, 11), (19, 3)]
# The kinds of output, and the fields of `kata-raw-nn` in each.
KINDS = {
    "policy": ["policy", "policyPass"],
    "value": ["whiteWin", "whiteLoss", "noResult", "shorttermWinlossError"],
    "ownership": ["whiteOwnership"],
    "lead": ["whiteLead", "whiteScoreSelfplay", "shorttermScoreError"],
}
# What KALPA_KERNELS gains for each path, and how far its probabilities and ownership may be from KataGo's.
PATHS = {"fp32": (",fp32", 0.001), "default": ("", 0.02)}
LEAD_TOLERANCE = 0.3
# One search thread and one network thread, no resigning and no time held back.
KATAGO_CONFIG = """\
rules = tromp-taylor
logAllGTPCommunication = false
logSearchInfo = false
logToStderr = false
numSearchThreads = 1
numEigenThreadsPerModel = 1
nnCacheSizePowerOfTwo = 16
nnMutexPoolSizePowerOfTwo = 12
ponderingEnabled = false
allowResignation = false
resignThreshold = -0.99
lagBuffer = 0
"""


def raw(engine: Engine, symmetry: int) -> dict[str, list[float]]:
    """The fields of `kata-raw-nn`. An illegal point's NAN is read as no probability."""
    fields: dict[str, list[float]] = {}
    values: list[float] = []
    for word in engine.ask(f"kata-raw-nn {symmetry}").split():
        if word[0].islower():
            values = fields.setdefault(word, [])
        else:
            values.append(0.0 if word == "NAN" else float(word))
    return fields


@dataclass
class Programs:
    kalpa: str
    katago: str
    model: str
    config: str

    def start_kalpa(self, kernels: str = "") -> Engine:
        return Engine([self.kalpa, "--model", self.model, "--threads", "1"], kernels)

    def katago_command(self, subcommand: str) -> list[str]:
        return [self.katago, subcommand, "-config", self.config, "-model", self.model]


@dataclass
class Game:
    name: str
    width: int
    height: int
    handicap: list[str]
    moves: list[str]


def vertex(x: int, y: int, height: int) -> str:
    return f"{COLUMNS[x]}{height - y}"


def read_record(path: Path) -> Game | None:
    """The main line of a record on a square board, unless it needs setup beyond a handicap."""
    text = re.sub(r"(?<![A-Z])(?!(?:A?[BW]|SZ)\[)[A-Z]+(\s*\[(\\.|[^\]\\])*\])+", "", path.read_text("latin-1"))
    text = text.split(")")[0]
    sizes = re.findall(r"SZ\[(\d+)\]", text)
    size = int(sizes[0]) if sizes else 19
    if "AW[" in text or size > len(COLUMNS):
        return None

    def point(letters: str) -> str:
        return vertex(ord(letters[0]) - 97, ord(letters[1]) - 97, size) if letters not in ("", "tt") else "pass"

    setup = "".join(re.findall(r"AB((?:\s*\[\w\w\])+)", text))
    handicap = [point(letters) for letters in re.findall(r"\w\w", setup)]
    moves = [f"{colour} {point(at)}" for colour, at in re.findall(r"(?<![A-Z])([BW])\[(\w\w|)\]", text)]
    return Game(path.name, size, size, handicap, moves) if moves and len(handicap) != 1 else None


def recorded_games(folder: Path, chance: random.Random, size: int | None = None) -> Iterator[Game]:
    """Records of one board size, or else from each in turn."""
    by_size: dict[int, list[Game]] = {}
    for game in filter(None, map(read_record, sorted(folder.rglob("*.sgf")))):
        if size in (None, game.width):
            by_size.setdefault(game.width, []).append(game)
    if not by_size:
        sys.exit(f"no usable records in {folder}")
    while True:
        yield from (chance.choice(games) for games in by_size.values())


def generated_games(engine: Engine, chance: random.Random) -> Iterator[Game]:
    """Loose games drawn from the network's own policy, on oblong boards too, with a few early passes."""
    while True:
        width, height = chance.choice(GENERATED_BOARDS)
        game = Game(f"generated {width}x{height}", width, height, [], [])
        set_up(engine, game, "chinese-ogs", 7)
        points = [vertex(x, y, height) for y in range(height) for x in range(width)] + ["pass"]
        for turn in range(width * height):
            outputs = raw(engine, 0)
            weights = [share**0.7 for share in outputs["policy"] + outputs["policyPass"]]
            # KataGo takes plays that White has only passed against for a handicap, and kalpa does not.
            weights[-1] = weights[-1] + 0.05 if turn > 1 else 0
            game.moves.append(f"{'BW'[turn % 2]} {chance.choices(points, weights)[0]}")
            engine.ask(f"play {game.moves[-1]}")
        yield game


def set_up(engine: Engine, game: Game, rules: str, komi: float) -> None:
    engine.ask(f"rectangular_boardsize {game.width} {game.height}")
    engine.ask("clear_board")
    engine.ask(f"kata-set-rules {rules}")
    engine.ask(f"komi {komi}")
    if game.handicap:
        engine.ask("set_free_handicap " + " ".join(game.handicap))


def positions(engines: list[Engine], games: Iterator[Game], per_game: int, chance: random.Random) -> Iterator[str]:
    """Brings every engine to one position after another, and describes each."""
    for index, game in enumerate(games):
        rules, komi = RULES[index % len(RULES)], chance.choice(KOMIS)
        stops = chance.sample(range(len(game.moves)), min(per_game, len(game.moves)))
        for engine in engines:
            set_up(engine, game, rules, komi)
        for number, move in enumerate(game.moves[: max(stops) + 1]):
            # A record may break the rules that it is being replayed under.
            if engines[0].ask(f"is_legal {move}") != "1":
                break
            for engine in engines:
                engine.ask(f"play {move}")
            if number in stops:
                latest = ", ".join(game.moves[: number + 1][-6:])
                yield f"{game.name} after move {number + 1} ({latest}), {rules}, komi {komi}"


def difference(ours: dict[str, list[float]], theirs: dict[str, list[float]], kind: str) -> float:
    gaps = []
    for field in KINDS[kind]:
        # Three decimals are printed for this one.
        rounding = 0.001 if field == "shorttermWinlossError" else 0
        gaps += [abs(a - b) - rounding for a, b in zip(ours[field], theirs[field], strict=True)]
    return math.inf if any(map(math.isnan, gaps)) else max(gaps)


def compare_outputs(programs: Programs, options: argparse.Namespace) -> bool:
    chance = random.Random(options.seed)
    ours = {path: programs.start_kalpa(kernels) for path, (kernels, _) in PATHS.items()}
    katago = Engine(programs.katago_command("gtp"))
    engines = [*ours.values(), katago]
    games = recorded_games(options.records, chance) if options.records else generated_games(ours["fp32"], chance)
    worst = {(path, kind): 0.0 for path in PATHS for kind in KINDS}
    failures = 0
    for position in itertools.islice(positions(engines, games, options.per_game, chance), options.positions):
        symmetry = chance.randrange(8)
        expected = raw(katago, symmetry)
        for path, engine in ours.items():
            found = raw(engine, symmetry)
            gaps = {kind: difference(found, expected, kind) for kind in KINDS}
            worst.update({(path, kind): max(worst[path, kind], gap) for kind, gap in gaps.items()})
            if any(gap > (LEAD_TOLERANCE if kind == "lead" else PATHS[path][1]) for kind, gap in gaps.items()):
                print(f"{path} differs at {position}:", *(f"{kind} {gap:.4f}" for kind, gap in gaps.items()))
                failures += 1
    for engine in engines:
        engine.close()
    for path in PATHS:
        gaps_text = ", ".join(f"{kind} {worst[path, kind]:.6f}" for kind in KINDS)
        print(f"{path}: largest differences over {options.positions} positions: {gaps_text}")
    return failures == 0


def compare_rounding(programs: Programs, options: argparse.Namespace) -> bool:
    """Holds the error of int8 against that of turning the board, both as differences from fp32."""
    chance = random.Random(options.seed)
    exact = programs.start_kalpa(",fp32")
    rounded = {f"{kernels} int8".strip(): programs.start_kalpa(f",{kernels},int8") for kernels in options.kernels}
    engines = [exact, *rounded.values()]
    games = recorded_games(options.records, chance, options.size)
    errors: dict[str, list[list[float]]] = {name: [] for name in ["turned", *rounded]}
    for _ in itertools.islice(positions(engines, games, 1, chance), options.positions):
        expected = raw(exact, 0)
        errors["turned"].append(errors_of(raw(exact, chance.randrange(1, 8)), expected))
        for name, engine in rounded.items():
            errors[name].append(errors_of(raw(engine, 0), expected))
    for engine in engines:
        engine.close()
    means = {name: [statistics.fmean(kind) for kind in zip(*rows, strict=True)] for name, rows in errors.items()}
    for name, (policy, lead, ownership) in means.items():
        print(f"{name}: policy KL {policy:.4f}, lead RMS {lead**0.5:.3f}, ownership RMS {ownership**0.5:.4f}")
    return all(error <= bound for name in rounded for error, bound in zip(means[name], means["turned"], strict=True))


def errors_of(found: dict[str, list[float]], expected: dict[str, list[float]]) -> list[float]:
    """The policy's KL divergence, and the mean squared errors of lead and ownership."""

    def pairs(*fields: str) -> list[tuple[float, float]]:
        return [pair for field in fields for pair in zip(expected[field], found[field], strict=True)]

    # Six decimals are printed, so the least likely moves have no probability.
    policy = sum(p * math.log(p / max(q, 1e-6)) for p, q in pairs(*KINDS["policy"]) if p > 0)
    squares = [statistics.fmean((a - b) ** 2 for a, b in pairs(field)) for field in ["whiteLead", "whiteOwnership"]]
    return [policy, *squares]


def last_figure(command: list[str], pattern: str = r"per_second ([\d.]+)", kernels: str = "") -> float:
    environment = dict(os.environ, KALPA_KERNELS=f"{os.environ.get('KALPA_KERNELS', '')},{kernels}")
    output = subprocess.run(command, check=True, capture_output=True, text=True, env=environment).stdout
    return float(re.findall(pattern, output)[-1])


def bench(programs: Programs, size: int, seconds: float, threads: int, kernels: str = "") -> float:
    command = [programs.kalpa, "bench", "network", "--model", programs.model, "--seconds", str(seconds)]
    command += ["--rules", f"tromp_taylor board=square:{size}", "--threads", str(threads)]
    return last_figure(command, kernels=kernels)


def compare_speed(programs: Programs, options: argparse.Namespace) -> bool:
    def measure(size: int) -> list[float]:
        benchmark = ["-boardsize", str(size), "-t", "1", "-n", "3", "-v", str(options.visits)]
        figures = [last_figure(programs.katago_command("benchmark") + benchmark, r"nnEvals/s = ([\d.]+)")]
        for kernels in options.kernels:
            figures.append(bench(programs, size, options.seconds, 1, kernels))
            peak = [programs.kalpa, "bench", "peak", "--seconds", "0.5"]
            figures.append(last_figure(peak, kernels=f"{kernels},int16"))
        return [*figures, bench(programs, size, options.seconds, 2, options.kernels[0])]

    for size in options.sizes:
        rounds = [measure(size) for _ in range(options.rounds)]
        katago, *ours, two = map(statistics.median, zip(*rounds, strict=True))
        print(f"{size}x{size} evaluations a second: KataGo {katago:.2f}")
        for kernels, one, peak in zip(options.kernels, ours[::2], ours[1::2], strict=True):
            print(f"  {kernels or 'kalpa'} {one:.1f} ({one / katago:.1f}x), at a peak of {peak:.0f} billion")
        print(f"  on two threads {two:.1f} ({two / ours[0]:.2f}x one)")
    return True


def compare_review(programs: Programs, options: argparse.Namespace) -> bool:
    """Times every turn of a game through `kalpa analysis`, with the fields that KaTrain asks for."""
    player = Engine([programs.kalpa, "--visits", "8", "--seed", "1", "--no-resign"])
    moves = [[colour, player.ask(f"genmove {colour}")] for colour in "BW" * 100]
    player.close()
    query = {"id": "game", "rules": "japanese", "komi": 6.5, "boardXSize": 19, "boardYSize": 19, "moves": moves}
    query |= {"analyzeTurns": list(range(201)), "maxVisits": options.visits, "reportDuringSearchEvery": 1}
    query |= {"includeOwnership": True, "includeMovesOwnership": True, "includePolicy": True}

    def measure() -> tuple[float, float, float]:
        command = [programs.kalpa, "analysis", "-model", programs.model, "--threads", "2"]
        pipe, environment = subprocess.PIPE, dict(os.environ, RUST_LOG="info")
        with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, text=True, env=environment) as engine:
            assert engine.stderr
            next(line for line in engine.stderr if "ready" in line)
            start = time.perf_counter()
            _, log = engine.communicate(json.dumps(query))
        seconds, evaluations = time.perf_counter() - start, sum(map(int, re.findall(r"(\d+) evaluations", log)))
        return bench(programs, 19, 5, 2), evaluations / seconds, 201 * options.visits / seconds

    alone, evaluations, visits = map(statistics.median, zip(*[measure() for _ in range(options.rounds)], strict=True))
    print(f"a second: bench {alone:.1f}, review {evaluations:.1f} ({evaluations / alone:.0%}) for {visits:.1f} visits")
    return True


def compare_start(programs: Programs, options: argparse.Namespace) -> bool:
    def measure(name: str) -> tuple[float, float]:
        start = time.perf_counter()
        engine = programs.start_kalpa() if name == "kalpa" else Engine(programs.katago_command("gtp"))
        raw(engine, 0)
        return time.perf_counter() - start, engine.close()

    names = ["KataGo", "kalpa"]
    rounds = [[measure(name) for name in names] for _ in range(options.rounds)]
    for name, results in zip(names, zip(*rounds, strict=True), strict=True):
        seconds, memory = map(statistics.median, zip(*results, strict=True))
        print(f"{name}: {seconds:.2f} s from starting to the first 19x19 evaluation, {memory:.0f} MB at most")
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kalpa", default="target/release/kalpa", help="kalpa's binary")
    parser.add_argument("--katago", default="katago", help="KataGo's binary, with a CPU back end")
    parser.add_argument("--model", required=True, help="the network file")
    jobs = parser.add_subparsers(required=True)
    outputs = jobs.add_parser("outputs", help="compare kata-raw-nn, and fail beyond the tolerances")
    outputs.add_argument("--records", type=Path, help="a folder of SGF files; without it, games are generated")
    outputs.add_argument("--positions", type=int, default=100)
    outputs.add_argument("--per-game", type=int, default=2, help="positions taken from each game")
    outputs.add_argument("--seed", type=int, default=1)
    outputs.set_defaults(job=compare_outputs)
    rounding = jobs.add_parser("rounding", help="fail if int8 errs more than turning the board does; needs no KataGo")
    rounding.add_argument("--records", type=Path, required=True, help="a folder of SGF files")
    rounding.add_argument("--size", type=int, default=19, help="of the boards")
    rounding.add_argument("--positions", type=int, default=100)
    rounding.add_argument("--seed", type=int, default=1)
    rounding.add_argument("--kernels", nargs="+", default=[""], help="sets to measure, as KALPA_KERNELS names them")
    rounding.set_defaults(job=compare_rounding)
    speed = jobs.add_parser("speed", help="compare evaluations a second")
    speed.add_argument("--sizes", type=int, nargs="+", default=[9, 19])
    speed.add_argument("--seconds", type=float, default=3, help="the length of each of kalpa's runs")
    speed.add_argument("--visits", type=int, default=80, help="KataGo's visits to each of three positions")
    speed.add_argument("--kernels", nargs="+", default=[""], help="sets to measure, as KALPA_KERNELS names them")
    speed.set_defaults(job=compare_speed)
    review = jobs.add_parser("review", help="compare a 200-move review's evaluations a second with the benchmark's")
    review.add_argument("--visits", type=int, default=50, help="for each turn")
    review.set_defaults(job=compare_review)
    start = jobs.add_parser("start", help="compare loading time and memory")
    start.set_defaults(job=compare_start)
    for timed in speed, review, start:
        timed.add_argument("--rounds", type=int, default=3, help="runs of each engine, taken in turn")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "katago.cfg")
        config.write_text(KATAGO_CONFIG)
        try:
            return 0 if options.job(Programs(options.kalpa, options.katago, options.model, str(config)), options) else 1
        except (Refused, OSError, subprocess.CalledProcessError) as error:
            sys.exit(str(error))


if __name__ == "__main__":
    sys.exit(main())
