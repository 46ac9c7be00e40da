"""Compares the points that kalpa's ranks lose with those that people of the same ranks lose.

    python3 -m tools.measure.ranks --kalpa kalpa --judge NETWORK --people FOLDER --size 9 25k 15k 5k

People's moves come from the SGF files in FOLDER, by their BR and WR; take those out for a player that is a program.
kalpa's come from games in which a rank plays itself. A move's loss is the fall in its player's lead, as one evaluation
by the judge sees it. Only a sample of the moves is judged. Games and evaluations are kept in --cache, so a run that is
stopped, or asks for more moves, goes on from there.
"""

import argparse
import hashlib
import json
import re
import shutil
import sqlite3
import statistics
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tools.engine import Engine, Refused

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
BLUNDER = 5.0
PROPERTY = re.compile(r"([A-Z]+)((?:\s*\[(?:\\.|[^\]\\])*\])+)|\)", re.DOTALL)


@dataclass(frozen=True)
class Game:
    size: int
    komi: float
    # Such as "B D4". Handicap stones are moves too.
    moves: tuple[str, ...]

    def start(self) -> str:
        return f"kalpa-variant chinese board={self.size} komi={self.komi} handicap_bonus=0"


# A game, and the number of moves before the one that is meant.
Move = tuple[Game, int]


def digest(value: object) -> str:
    return hashlib.sha256(value if isinstance(value, bytes) else repr(value).encode()).hexdigest()


class Cache:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.table = sqlite3.connect(folder / "ranks.sqlite", isolation_level=None)
        self.table.executescript("PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS kept (key PRIMARY KEY, value)")

    def get(self, key: object, compute: Callable[[], Any]) -> Any:
        for (value,) in self.table.execute("SELECT value FROM kept WHERE key = ?", [digest(key)]):
            return json.loads(value)
        value = compute()
        self.table.execute("REPLACE INTO kept VALUES (?, ?)", [digest(key), json.dumps(value)])
        return value


class Judge:
    def __init__(self, kalpa: str, network: Path, cache: Cache) -> None:
        self.engine = Engine([kalpa, "--model", str(network), "--threads", "1", "--lenient"])
        self.network, self.cache = network.name, cache
        self.shown: Move | None = None

    def white_lead(self, game: Game, count: int) -> float:
        def evaluate() -> float:
            done = self.shown[1] if self.shown and self.shown[0] == game and self.shown[1] <= count else 0
            self.shown = None
            plays = [f"play {move}" for move in game.moves[done:count]]
            self.engine.ask_all(plays if done else [game.start(), *plays])
            self.shown = (game, count)
            words = self.engine.ask("kata-raw-nn 0").split()
            return float(words[words.index("whiteLead") + 1])

        return float(self.cache.get((self.network, game.start(), game.moves[:count]), evaluate))

    def losses(self, moves: list[Move], most: int) -> list[list[float]]:
        """Those of a sample of the moves, by game. A larger sample holds the smaller ones."""
        sample: dict[Game, list[int]] = defaultdict(list)
        for game, count in sorted(moves, key=digest)[:most]:
            sample[game].append(count)
        losses = []
        for game, counts in sample.items():
            try:
                losses.append([self.loss(game, count) for count in sorted(counts)])
            except Refused as refusal:
                print(f"a game is left out: {refusal}")
        return losses

    def loss(self, game: Game, count: int) -> float:
        fall = self.white_lead(game, count) - self.white_lead(game, count + 1)
        return fall if game.moves[count][0] == "W" else -fall


def rank_number(text: str) -> int | None:
    """1 kyu is 0, and 1 dan is 1."""
    found = re.fullmatch(r"([1-9]\d?)([kd])", text)
    return None if not found else int(found[1]) if found[2] == "d" else 1 - int(found[1])


def plays_of(game: Game, colours: str, first: int = 0) -> list[Move]:
    """Leaves out passes, and moves whose player the judge would not expect to move."""
    before = ("W", *game.moves)
    return [
        (game, count)
        for count, move in enumerate(game.moves)
        if count >= first and move[0] in colours and move[0] != before[count][0] and not move.endswith("pass")
    ]


def read_record(text: str) -> tuple[Game, dict[str, list[str]]]:
    """The main line, and the other properties along it."""
    properties: dict[str, list[str]] = {}
    stones = []
    for found in PROPERTY.finditer(text):
        if not found[1]:
            break
        properties[found[1]] = re.findall(r"\[([^\]]*)\]", found[2])
        if found[1] in ("B", "W", "AB", "AW"):
            stones += [(found[1][-1], point) for point in properties[found[1]]]
    size = int(properties.get("SZ", ["19"])[0])

    def name(point: str) -> str:
        return "pass" if point in ("", "tt") else f"{COLUMNS[ord(point[0]) - 97]}{size - ord(point[1]) + 97}"

    komi = float(properties.get("KM", ["0"])[0])
    return Game(size, komi, tuple(f"{colour} {name(point)}" for colour, point in stones)), properties


def people_s_moves(folder: Path, size: int) -> dict[int, list[Move]]:
    """By rank."""
    moves: dict[int, list[Move]] = defaultdict(list)
    for path in sorted(folder.rglob("*.sgf")):
        game, properties = read_record(path.read_text(errors="replace"))
        placed = len(properties.get("AB", []) + properties.get("AW", []))
        for colour in "BW":
            rank = rank_number(properties.get(f"{colour}R", [""])[0])
            if game.size == size and rank is not None:
                moves[rank] += plays_of(game, colour, placed)
    return moves


def self_play(kalpa: str, rank: str, size: int, seed: int) -> list[str]:
    engine = Engine([kalpa, "--model", "embedded", "--threads", "1", "--rank", rank, "--seed", str(seed)])
    engine.ask(Game(size, 7.5, ()).start())
    moves: list[str] = []
    while [move[2:] for move in moves[-2:]] != ["pass", "pass"]:
        colour = "BW"[len(moves) % 2]
        reply = engine.ask(f"genmove {colour}")
        if reply == "resign":
            break
        moves.append(f"{colour} {reply}")
    engine.close()
    return moves


def kalpa_s_moves(kalpa: str, rank: str, size: int, seeds: range, cache: Cache) -> list[Move]:
    build = digest(Path(shutil.which(kalpa) or kalpa).read_bytes())

    def game(seed: int) -> Game:
        moves = cache.get((build, rank, size, seed), lambda: self_play(kalpa, rank, size, seed))
        return Game(size, 7.5, tuple(moves))

    return [move for seed in seeds for move in plays_of(game(seed), "BW")]


def mean_and_error(by_game: list[list[float]]) -> tuple[float, float]:
    """The moves of one game are alike, so the standard error takes each game as one observation."""
    values = [value for game in by_game for value in game]
    mean = statistics.fmean(values)
    return mean, sum((sum(game) - mean * len(game)) ** 2 for game in by_game) ** 0.5 / len(values)


def summary(losses: list[list[float]]) -> str:
    if not losses:
        return "no moves"
    loss, loss_error = mean_and_error(losses)
    share, share_error = mean_and_error([[100.0 * (loss > BLUNDER) for loss in game] for game in losses])
    return (
        f"{loss:5.2f} ± {loss_error:.2f} points a move, {share:4.1f}% ± {share_error:.1f} over {BLUNDER:.0f}, "
        f"in {sum(map(len, losses))} moves of {len(losses)} games"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("ranks", nargs="+", metavar="RANK")
    parser.add_argument("--kalpa", required=True, help="the binary")
    parser.add_argument("--judge", required=True, type=Path, help="a network of KataGo's kind")
    parser.add_argument("--people", type=Path, help="a folder of records")
    parser.add_argument("--size", type=int, default=19)
    parser.add_argument("--spread", type=int, default=2, help="how many ranks a person may be from RANK")
    parser.add_argument("--moves", type=int, default=1000, help="the moves to judge for each line")
    parser.add_argument("--games", type=int, default=20, help="the games that each of kalpa's ranks plays")
    parser.add_argument("--seed", type=int, default=1, help="of the first of those games")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/kalpa-ranks")
    args = parser.parse_args()
    cache = Cache(args.cache)
    judge = Judge(args.kalpa, args.judge, cache)
    people = people_s_moves(args.people, args.size) if args.people else {}
    for rank in args.ranks:
        number = rank_number(rank)
        if number is None:
            parser.error(f"{rank} is not a rank such as 8k or 2d")
        theirs = [move for other, moves in people.items() if abs(other - number) <= args.spread for move in moves]
        ours = kalpa_s_moves(args.kalpa, rank, args.size, range(args.seed, args.seed + args.games), cache)
        for player, moves in ("people", theirs), ("kalpa", ours):
            print(f"{rank:>3} {player:6} {summary(judge.losses(moves, args.moves))}", flush=True)
    judge.engine.close()


if __name__ == "__main__":
    main()
