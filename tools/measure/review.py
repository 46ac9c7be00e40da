"""Measures `kalpa review` against a judge: any engine that speaks KataGo's JSON analysis protocol.

The judge's definitions use nothing of the review but the numbers of the marked moves, and what its sentences claim.

- A move's *loss* is the lead after the judge's best move, less the lead after the move played, each from a search of
  `--visits`. The judge's own best move loses nothing.
- Two mistakes are about the same *place* if the judge wants the same point in both. Within ten moves it is enough that
  those points are two steps apart or less, or that the answer to one mistake is the best move of the other. Within
  forty it is enough that four or more points change hands by each, and that half of the fewer are common to both.
- A mark is *sound* if it loses three points or more, and is not about the place of a dearer mark.
- A game's *dearest lessons* are found without the review: a glance at every position, a second look at the moves that
  seem dear, and a full search of the dearest at each of the first places. One is *marked* if a mark that loses three
  points or more is about its place.
- A sentence about a group's fate is *played out* after the better move, and after the move played and its punishment.
  The judge plays both sides near the stones, unless a move elsewhere is urgent. The sentence holds if they end up as
  it says both times, and is refuted if they end up the other way once. Otherwise it is open, and does not hold.

Searches and reviews are kept in `--cache`, so a run can be stopped and taken up again, and runs share the judge's work.
A review is kept by its command line, so give `--again` once the program has changed.
"""

import argparse
import hashlib
import json
import re
import shlex
import subprocess
import tempfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.engine import Engine

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
SOUND_LOSS = 3.0
NEAR_STEPS, NEAR_MOVES = 2, 10
FIGHT_POINTS, FIGHT_MOVES = 4, 40
DEAREST = 3
# A review gives so many lessons by default. Any further ones only have their sentences played out.
MARKS = 5
# The visits of a glance and of a second look; the places that get a second look, and the moves at each; and the places
# that then get a full search.
GLANCE_VISITS, LOOK_VISITS = 2, 20
LOOKED_PLACES, LOOKED_MOVES, SEARCHED_PLACES = 8, 2, 4
# A play-out keeps this many steps from the stones. It ends once their ownership is `CLEAR`, after the least moves.
PLAY_OUT_REACH, PLAY_OUT_VISITS = 3, 12
PLAY_OUT_MOVES = range(4, 25)
# A move further off is played if it gains this much more, as an answer to a threat or a ko threat does.
URGENT = 6.0
CLEAR, LIKELY = 0.85, 0.5

Json = dict[str, Any]
Move = tuple[str, str]


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def steps(one: str, other: str) -> int:
    """The distance between two points. A pass is far from everything."""
    if "pass" in (one, other):
        return 99
    return abs(COLUMNS.index(one[0]) - COLUMNS.index(other[0])) + abs(int(one[1:]) - int(other[1:]))


def opponent(colour: str) -> str:
    return "W" if colour == "B" else "B"


@dataclass
class Game:
    rules: str
    size: int
    stones: list[Move]
    moves: list[Move]

    @staticmethod
    def read(referee: Engine, path: Path) -> "Game":
        """Through the referee, which knows how servers write komi and handicaps."""
        referee.ask("kalpa-variant chinese")
        referee.ask(f'loadsgf "{path}"')
        text = referee.ask("printsgf")
        size = int(re.findall(r"SZ\[(\d+)\]", text)[0])

        def point(letters: str) -> str:
            return f"{COLUMNS[ord(letters[0]) - 97]}{size - ord(letters[1]) + 97}" if letters else "pass"

        lists = re.findall(r"A([BW])((?:\[\w\w\])+)", text)
        stones = [(colour, point(at)) for colour, values in lists for at in re.findall(r"\w\w", values)]
        moves = [(colour, point(at)) for colour, at in re.findall(r";([BW])\[(\w*)\]", text)]
        return Game(referee.ask("kalpa-rules"), size, stones, moves)

    def points(self) -> list[str]:
        """In the order of an ownership list."""
        return [f"{column}{line}" for line in range(self.size, 0, -1) for column in COLUMNS[: self.size]]


class Judge:
    """Searches each position once. Figures are Black's."""

    def __init__(self, command: str, cache: Path) -> None:
        self.command = shlex.split(command)
        self.process: subprocess.Popen[str] | None = None
        # By the network, so that a new build of the engine goes on with the same cache.
        networks = [Path(word).name for word in self.command if word.endswith((".gz", ".bin", ".kalpa"))]
        self.file = cache / f"judge-{digest(networks or self.command)}.jsonl"
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        self.known: dict[str, Json] = dict(json.loads(line) for line in lines if line.endswith("}]"))

    def search(self, game: Game, moves: list[Move], visits: int, allowed: Json | None = None) -> Json:
        query: Json = {
            "id": "review",
            "rules": game.rules,
            "boardXSize": game.size,
            "boardYSize": game.size,
            "initialStones": game.stones,
            "initialPlayer": game.moves[0][0],
            "moves": moves,
            "maxVisits": visits,
            "overrideSettings": {"reportAnalysisWinratesAs": "BLACK"},
        }
        if allowed:
            query["allowMoves"] = [allowed]
        key = digest(query)
        if key not in self.known:
            reply = self.ask(query | {"includeOwnership": True})
            best = min(reply["moveInfos"], key=lambda info: info["order"], default=reply["rootInfo"])
            ownership = [round(share, 2) for share in reply.get("ownership", [])]
            self.known[key] = {"lead": best["scoreLead"], "best": best.get("move", "pass"), "ownership": ownership}
            with self.file.open("a") as file:
                file.write("\n" + json.dumps([key, self.known[key]]))
        return self.known[key]

    def ask(self, query: Json) -> Json:
        if self.process is None:
            self.process = subprocess.Popen(self.command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        assert self.process.stdin and self.process.stdout
        print(json.dumps(query), file=self.process.stdin, flush=True)
        for line in self.process.stdout:
            reply: Json = json.loads(line)
            if "error" in reply:
                raise SystemExit(f"the judge refused a query: {line}")
            if "rootInfo" in reply:
                return reply
        raise SystemExit("the judge has ended")

    def close(self) -> None:
        if self.process:
            self.process.communicate()


@dataclass
class Verdict:
    """What the judge makes of one move."""

    number: int
    loss: float
    best: str
    answer: str
    # Those whose ownership falls by half of its range, for the mover.
    lost: set[int]

    def shares_place(self, other: "Verdict") -> bool:
        is_near = steps(self.best, other.best) <= NEAR_STEPS
        is_answer = steps(self.answer, other.best) == 0 or steps(other.answer, self.best) == 0
        is_soon = abs(self.number - other.number) <= NEAR_MOVES
        fewer = min(len(self.lost), len(other.lost))
        is_one_fight = fewer >= FIGHT_POINTS and 2 * len(self.lost & other.lost) >= fewer
        is_one_fight &= abs(self.number - other.number) <= FIGHT_MOVES
        return self.best == other.best or is_soon and (is_near or is_answer) or is_one_fight


def verdict(judge: Judge, game: Game, number: int, visits: int) -> Verdict:
    colour, played = game.moves[number - 1]
    before, after = (judge.search(game, game.moves[:length], visits) for length in (number - 1, number))
    sign = 1 if colour == "B" else -1
    loss = 0 if before["best"] == played else sign * (before["lead"] - after["lead"])
    owners = enumerate(zip(before["ownership"], after["ownership"], strict=False))
    lost = {point for point, (was, now) in owners if sign * (was - now) >= 1}
    return Verdict(number, loss, before["best"], after["best"], lost)


def places(verdicts: list[Verdict]) -> list[list[Verdict]]:
    """The dearest place first, and at each place the dearest move, with which all the others there share it."""
    found: list[list[Verdict]] = []
    for one in sorted(verdicts, key=lambda one: -one.loss):
        place = next((place for place in found if place[0].shares_place(one)), None)
        if place:
            place.append(one)
        else:
            found.append([one])
    return found


def dearest_lessons(judge: Judge, game: Game, visits: int) -> list[Verdict]:
    # The last passes end the game, and leave nothing to search.
    last = max(number for number, (_, point) in enumerate(game.moves, 1) if point != "pass")
    glances = places([verdict(judge, game, number, GLANCE_VISITS) for number in range(1, last + 1)])
    dear = [one for place in glances[:LOOKED_PLACES] for one in place[:LOOKED_MOVES]]
    looks = places([verdict(judge, game, one.number, LOOK_VISITS) for one in dear])
    searched = places([verdict(judge, game, place[0].number, visits) for place in looks[:SEARCHED_PLACES]])
    return [place[0] for place in searched[:DEAREST] if place[0].loss >= SOUND_LOSS]


def play_out(judge: Judge, game: Game, moves: list[Move], stones: list[str], owner: str) -> float:
    """From -1 if the stones end up dead to 1 if they live."""
    points, moves = game.points(), list(moves)
    near = [point for point in points if any(steps(point, stone) <= PLAY_OUT_REACH for stone in stones)]
    for played in range(PLAY_OUT_MOVES.stop):
        mover = opponent(moves[-1][0])
        allowed = {"player": mover, "moves": [*near, "pass"], "untilDepth": 1}
        found = judge.search(game, moves, PLAY_OUT_VISITS)
        if found["best"] not in near:
            nearby = judge.search(game, moves, PLAY_OUT_VISITS, allowed)
            gain = (found["lead"] - nearby["lead"]) * (1 if mover == "B" else -1)
            found = found if gain > URGENT else nearby
        blacks: float = sum(found["ownership"][points.index(stone)] for stone in stones) / len(stones)
        if played in PLAY_OUT_MOVES and abs(blacks) >= CLEAR or found["best"] == moves[-1][1] == "pass":
            break
        moves.append((mover, found["best"]))
    return blacks if owner == "B" else -blacks


def check_fate(judge: Judge, game: Game, lesson: Json) -> str:
    """`holds`, `open` or `refuted`. Of a ko, only the other half of the sentence can be played out."""
    fate, start = lesson["fate"], game.moves[: lesson["move"] - 1]

    def first(line: str) -> list[Move]:
        return [(step["colour"][0].upper(), step["action"]) for step in lesson[line][:1]]

    lines = {"better": first("better"), "played": [game.moves[lesson["move"] - 1], *first("punishment")]}
    signs = {"alive": 1, "seki": 1, "dead": -1}
    agreement = min(
        signs[fate[name]] * play_out(judge, game, start + line, lesson["stones"], fate["owner"][0].upper())
        for name, line in lines.items()
        if fate[name] in signs
    )
    return "holds" if agreement >= LIKELY else "refuted" if agreement <= -LIKELY else "open"


def lessons_of(command: str, path: Path, cache: Path, again: bool) -> list[Json]:
    file = cache / f"review-{path.stem}-{digest([command, path.read_bytes().hex()])}.json"
    if again or not file.exists():
        with tempfile.TemporaryDirectory() as folder:
            line = [*shlex.split(command), "--json", "--quiet", "--out", folder, str(path)]
            file.write_bytes(subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout)
    lessons: list[Json] = json.loads(file.read_text())["games"][0]["lessons"]
    return lessons


def measure(judge: Judge, game: Game, lessons: list[Json], args: argparse.Namespace) -> Counter[str]:
    counts: Counter[str] = Counter()
    marks = [verdict(judge, game, lesson["move"], args.visits) for lesson in lessons[:MARKS]]
    losing = [mark for mark in marks if mark.loss >= SOUND_LOSS]
    sound = [place[0] for place in places(losing)]
    counts.update(marks=len(marks), sound=len(sound))
    for lesson, mark in zip(lessons, marks, strict=False):
        word = "sound" if mark in sound else "repeats" if mark in losing else "small"
        if args.v:
            print(f"  mark {mark.number}: {word}, {mark.loss:.1f}, best {mark.best}. {lesson['sentence']}")
    for lesson in lessons:
        if lesson["fate"] and not args.no_fates:
            fate = check_fate(judge, game, lesson)
            counts.update([f"{lesson['certainty']} {fate}"])
            if args.v:
                print(f"  fate {lesson['move']}: {fate}. {lesson['sentence']}")
    for dear in dearest_lessons(judge, game, args.visits):
        is_marked = any(mark.shares_place(dear) for mark in losing)
        counts.update(dearest=1, marked=is_marked)
        if args.v:
            print(f"  dearest {dear.number}: {dear.loss:.1f}, best {dear.best}, {'marked' if is_marked else 'missed'}")
    return counts


def summary(counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{counts[part]} of {counts[whole]} ({counts[part] / max(counts[whole], 1):.0%})"

    fates = ", ".join(f"{name} {count}" for name, count in sorted(counts.items()) if " " in name)
    return f"sound marks {share('sound', 'marks')}; dearest marked {share('marked', 'dearest')}; fates: {fates or 0}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("games", type=Path, nargs="+", help="records of ordinary Go on a square board")
    parser.add_argument("--review", action="append", default=[], help="a `kalpa review` command line; one or more")
    parser.add_argument("--judge", required=True, help="its command line, such as `kalpa analysis -model FILE`")
    parser.add_argument("--referee", default="kalpa", help="the kalpa that reads the records")
    parser.add_argument("--cache", type=Path, required=True, help="a folder")
    parser.add_argument("--visits", type=int, default=200, help="of the judge's full search")
    parser.add_argument("--again", action="store_true", help="review again, even if the cache has a review")
    parser.add_argument("--no-fates", action="store_true", help="play no sentence out")
    parser.add_argument("-v", action="store_true", help="list each mark and each dearest lesson")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)
    judge, referee = Judge(args.judge, args.cache), Engine([args.referee, "--model", "none"])
    totals: dict[str, Counter[str]] = {command: Counter() for command in args.review}
    for path in args.games:
        game = Game.read(referee, path)
        dearest = dearest_lessons(judge, game, args.visits)
        print(f"{path.name}:", ", ".join(f"move {one.number} loses {one.loss:.1f}" for one in dearest), flush=True)
        for command, total in totals.items():
            counts = measure(judge, game, lessons_of(command, path, args.cache, args.again), args)
            print(f"  {summary(counts)}", flush=True)
            total += counts
    for command, total in totals.items():
        print(f"{command}\n  {len(args.games)} games: {summary(total)}")
    judge.close()
    referee.close()


if __name__ == "__main__":
    main()
