"""Plays endings against several opponents, and has KataGo judge each pass and each lost game.

An ending starts from a game that kalpa has played against itself, taken back by some moves, with a komi that gives
the player under test a chosen lead. The exit status is 1 if there was a fault.
"""

import argparse
import json
import random
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.engine import Engine, Refused

COLUMNS = "ABCDEFGHJKLMNOPQRST"
# What kalpa is told, what the game is counted by, and KataGo's name for the first.
RULES = [
    ("chinese", "chinese", "chinese-ogs"),
    ("japanese", "japanese", "japanese"),
    ("chinese", "japanese", "chinese-ogs"),
    ("aga", "aga", "aga"),
    ("cgos", "cgos", "chinese-ogs"),
    ("chinese", "japanese", "chinese-ogs"),
    ("tromp_taylor", "tromp_taylor", "new-zealand"),
]
# GNU Go must accept every opening that kalpa's rules allow.
GNUGO_LEGALITY = {
    "chinese": ["--positional-superko"],
    "japanese": ["--simple-ko"],
    "aga": ["--situational-superko"],
    "cgos": ["--positional-superko"],
    "tromp_taylor": ["--positional-superko", "--allow-suicide"],
}
OPPONENTS = ["passer", "gnugo", "itself"]
LEVELS = [10, 10, 10, 7, 4, 1]
LEADS = [-40.5, -6.5, -0.5, 0.5, 0.5, 1.5, 6.5, 40.5]
SIZES = [9] * 14 + [13] * 5 + [19]
# The judge's leads are not whole numbers, so a gain of two points can come out a little under.
TWO_POINTS = 1.75
GLANCE, CLOSE_LOOK = 32, 400
OPENING_VISITS = 4
KATAGO_CONFIG = """\
numAnalysisThreads = 1
numSearchThreads = 1
numEigenThreadsPerModel = 1
nnMaxBatchSize = 1
nnCacheSizePowerOfTwo = 16
nnMutexPoolSizePowerOfTwo = 12
reportAnalysisWinratesAs = BLACK
"""


def other(colour: str) -> str:
    return "w" if colour == "b" else "b"


@dataclass
class Position:
    size: int
    stones: dict[str, str]
    mover: str
    legal: list[str]

    @staticmethod
    def of(referee: Engine, size: int) -> "Position":
        stones = {point: colour for colour in "bw" for point in referee.ask(f"list_stones {colour}").split()}
        return Position(size, stones, referee.ask("kalpa-to_move")[0], referee.ask("kalpa-legal_moves").split())


class Judge:
    """KataGo. It sees stones without their history, so that a pass never ends its search."""

    def __init__(self, katago: str, model: str, size: int, folder: Path) -> None:
        config = folder / f"judge-{size}.cfg"
        # Otherwise every board would take as long as 19x19.
        config.write_text(f"{KATAGO_CONFIG}maxBoardSizeForNNBuffer = {size}\nrequireMaxBoardSize = true\n")
        command = [katago, "analysis", "-model", model, "-config", str(config)]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )

    def ask(self, position: Position, rules: str, komi: float, visits: int, **more: object) -> Any:
        assert self.process.stdin and self.process.stdout
        query = {
            "id": "query",
            "initialStones": [[colour, point] for point, colour in position.stones.items()],
            "initialPlayer": position.mover,
            "moves": [],
            "rules": rules,
            "whiteHandicapBonus": "0",
            "komi": max(-150, min(150, komi)),
            "boardXSize": position.size,
            "boardYSize": position.size,
            "maxVisits": visits,
            "includeOwnership": True,
        }
        print(json.dumps(query | more), file=self.process.stdin, flush=True)
        reply = json.loads(self.process.stdout.readline())
        if "rootInfo" not in reply:
            sys.exit(f"the judge answered {reply}")
        return reply

    def holds(self, position: Position, visits: int) -> dict[str, float]:
        """Each point's owner, from -1 for White to 1 for Black."""
        size = position.size
        names = [f"{COLUMNS[x]}{size - y}" for y in range(size) for x in range(size)]
        return dict(zip(names, self.ask(position, "chinese", 0, visits)["ownership"], strict=True))

    def is_closed(self, position: Position) -> bool:
        return all(abs(hold) > 0.5 for hold in self.holds(position, GLANCE).values())

    def dead(self, position: Position) -> list[str]:
        holds = self.holds(position, GLANCE)
        return [at for at, colour in position.stones.items() if holds[at] * (1 if colour == "b" else -1) < -0.5]

    def gain(self, position: Position, rules: str, plays: list[str], visits: int) -> tuple[float, str]:
        """How much the best of `plays` gains on a pass, and which it is."""
        if not plays:
            return 0, "pass"
        # A network counts best in a close game.
        komi = 0.0
        for _ in range(2):
            komi += round(2 * self.ask(position, rules, komi, 1)["rootInfo"]["scoreLead"]) / 2
        only = [{"player": position.mover, "moves": plays, "untilDepth": 1}]
        found = self.ask(position, rules, komi, visits, allowMoves=only)["moveInfos"]
        passed = self.ask(position, rules, komi, visits, initialPlayer=other(position.mover))["moveInfos"]
        if not found:
            return 0, "pass"
        gain = found[0]["scoreLead"] - passed[0]["scoreLead"]
        return (gain if position.mover == "b" else -gain), found[0]["move"]


class Ending:
    def __init__(self, number: int, options: argparse.Namespace, judges: dict[int, Judge]) -> None:
        self.chance = chance = random.Random(options.seed * 100_000 + number)
        self.number, self.options = number, options
        self.told, self.counted, self.judge_rules = RULES[number % len(RULES)]
        self.opponent = OPPONENTS[number % len(OPPONENTS)]
        self.size, self.level, self.lead = chance.choice(SIZES), chance.choice(LEVELS), chance.choice(LEADS)
        self.handicap = chance.choice([0, 0, 0, 2, 4, 9 if self.size > 9 else 3])
        self.colour, self.judge = chance.choice("bw"), judges[self.size]
        self.script = [f"boardsize {self.size}"] + [f"fixed_handicap {self.handicap}"] * (self.handicap > 0)
        self.referee = self.kalpa(self.counted, 9, OPENING_VISITS)

    def __str__(self) -> str:
        rules = self.told if self.told == self.counted else f"{self.counted} unannounced"
        terms = f"{rules}, {self.size}x{self.size}, handicap {self.handicap}, level {self.level}"
        return f"ending {self.number} ({terms}, {self.colour} by {self.lead} against {self.opponent})"

    def kalpa(self, rules: str, level: int, visits: int) -> Engine:
        flags = f"--threads 1 --no-resign --rules {rules} --level {level} --visits {visits}"
        seed = f"--seed {self.chance.randrange(1 << 32)}"
        return self.told_the_game(Engine(shlex.split(f"{self.options.kalpa} {flags} {seed}")))

    def told_the_game(self, engine: Engine) -> Engine:
        for command in self.script:
            engine.ask(command)
        return engine

    def margin(self, dead: list[str]) -> float:
        """Black's, by the referee's count."""
        _, black, _, white = self.referee.ask("kalpa-count " + " ".join(dead)).split()
        return float(black) - float(white)

    def is_on(self, moves: int) -> bool:
        return self.referee.ask("kalpa-result") == "ongoing" and moves < 4 * self.size**2

    def begin(self) -> None:
        """Leaves the opening in the script and on the referee's board."""
        moves: list[str] = []
        while self.is_on(len(moves)):
            mover = self.referee.ask("kalpa-to_move")[0]
            if len(moves) < 2:
                move = self.chance.choice(self.referee.ask("kalpa-legal_moves").split()[:-1])
                self.referee.ask(f"play {mover} {move}")
            else:
                move = self.referee.ask(f"genmove {mover}")
            moves.append(f"play {mover} {move}")
        margin = self.margin(self.referee.ask("final_status_list dead").split())
        wanted = self.lead if self.colour == "b" else -self.lead
        komi = float(self.referee.ask("get_komi")) + margin - wanted
        # Superko may forbid what the rules of the count allowed.
        player, played = self.kalpa(self.told, 10, 1), 0
        while played < len(moves) and "pass" not in moves[played]:
            try:
                player.ask(moves[played])
            except Refused:
                break
            played += 1
        player.close()
        earliest = [played] if self.opponent == "passer" and self.size < 19 else []
        kept = max(0, played - self.chance.choice([0, 2, 6, 15, 30, *earliest]))
        self.script += [f"komi {komi}", *moves[:kept]]
        self.told_the_game(self.referee)

    def start_opponent(self) -> Engine | None:
        if self.opponent == "gnugo":
            rules = "--japanese-rules" if self.counted == "japanese" else "--chinese-rules"
            flags = ["--mode", "gtp", "--level", "1", "--never-resign", "--seed", "1", *GNUGO_LEGALITY[self.told]]
            return self.told_the_game(Engine([self.options.gnugo, *flags, rules]))
        return self.kalpa(self.told, 10, self.options.visits) if self.opponent == "itself" else None

    def play(self, tally: Counter[str]) -> list[str]:
        """Returns the faults."""
        self.begin()
        players = {self.colour: self.kalpa(self.told, self.level, self.options.visits)}
        if opponent := self.start_opponent():
            players[other(self.colour)] = opponent
        faults: list[str] = []
        plays: list[tuple[Position, str]] = []
        move = ""
        while self.is_on(len(self.script)):
            position, was_passed_to = Position.of(self.referee, self.size), move == "pass"
            mover = position.mover
            move = players[mover].ask(f"genmove {mover}").replace("PASS", "pass") if mover in players else "pass"
            if mover == self.colour and move == "pass":
                faults += self.judge_pass(position, was_passed_to, tally)
            elif mover == self.colour:
                plays.append((position, move))
            self.script.append(f"play {mover} {move}")
            try:
                for engine in filter(None, [self.referee, players.get(other(mover))]):
                    engine.ask(self.script[-1])
            except Refused:
                tally["endings cut short by a repetition"] += 1
                break
        if not self.is_on(0):
            faults += self.judge_result(plays, tally)
        elif len(self.script) >= 4 * self.size**2:
            faults.append("the game did not end")
        for engine in [self.referee, *players.values()]:
            engine.close()
        return faults

    def judge_pass(self, position: Position, was_passed_to: bool, tally: Counter[str]) -> list[str]:
        tally["passes judged"] += 1
        where, sign = f"after {len(self.script)} commands", 1 if self.colour == "b" else -1
        plays = [action for action in position.legal if action != "pass"]
        if self.counted in ("cgos", "tromp_taylor"):
            # Here every stone counts, so nothing can be disputed, and no play does better than a win.
            if was_passed_to and sign * self.margin([]) > 0:
                tally["passes that won by a count of every stone"] += 1
                return []
            left = [point for point in self.judge.dead(position) if position.stones[point] != self.colour]
            if left:
                return [f"passed {where} with {' '.join(left)} still to capture"]
        if self.judge.gain(position, self.judge_rules, plays, GLANCE)[0] < 1:
            return []
        if was_passed_to and self.judge.is_closed(position) and sign * self.margin(self.judge.dead(position)) > 0:
            tally["passes that took a win on a closed board, perhaps with points left"] += 1
            return []
        gain, best = self.judge.gain(position, self.judge_rules, plays, CLOSE_LOOK)
        return [f"passed {where}, where {best} gains {gain:.1f}"] if gain >= TWO_POINTS else []

    def judge_result(self, plays: list[tuple[Position, str]], tally: Counter[str]) -> list[str]:
        """Only under territory scoring does a needless stone cost anything."""
        if self.counted != "japanese":
            return []
        sign = 1 if self.colour == "b" else -1
        lead = sign * self.margin(self.judge.dead(Position.of(self.referee, self.size)))
        if lead > 0:
            return []
        tally["games lost on territory"] += 1
        needless = [
            move
            for position, move in plays
            if -lead < len(plays)
            and sign * self.judge.holds(position, 1)[move] > 0.9
            and self.judge.gain(position, "japanese", [move], 2 * GLANCE)[0] < -0.5
        ]
        return [f"lost by {-lead} after filling {' '.join(needless)}"] if len(needless) > -lead else []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kalpa", default="kalpa", help="the command, with any options")
    parser.add_argument("--katago", default="katago")
    parser.add_argument("--model", required=True, help="the judge's network")
    parser.add_argument("--gnugo", default="gnugo")
    parser.add_argument("--endings", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, help="the number of the first ending")
    parser.add_argument("--visits", type=int, default=400, help="kalpa's, for each move of an ending")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, help="a folder for each faulty ending's commands")
    options = parser.parse_args()
    tally: Counter[str] = Counter(faults=0)
    with tempfile.TemporaryDirectory() as folder:
        judges = {size: Judge(options.katago, options.model, size, Path(folder)) for size in set(SIZES)}
        for number in range(options.first, options.first + options.endings):
            ending = Ending(number, options, judges)
            faults = ending.play(tally)
            tally.update(endings=1, faults=len(faults))
            print(f"{ending}: {'; '.join(faults) or 'sound'}", flush=True)
            if faults and options.out:
                options.out.mkdir(exist_ok=True)
                (options.out / f"ending-{number}.gtp").write_text("\n".join(ending.script) + "\n")
        for judge in judges.values():
            judge.process.communicate()
    print(", ".join(f"{name}: {count}" for name, count in tally.items()))
    sys.exit(tally["faults"] > 0)


if __name__ == "__main__":
    main()
