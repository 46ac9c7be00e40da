"""KaTrain's rank opponent over GTP: `kalpa match --second 'PYTHON -m tools.opponents.katrain_rank KALPA 8k'`.

PYTHON has KaTrain installed. KALPA runs KaTrain's own network for it, and keeps the board.
"""

import argparse
import os
import tempfile

from tools.engine import Engine, Refused, serve

home = tempfile.TemporaryDirectory()
os.environ.update(KIVY_NO_ARGS="1", KIVY_NO_CONSOLELOG="1", HOME=home.name)

from katrain.core.ai import RankStrategy  # type: ignore[import-not-found]  # noqa: E402
from katrain.core.base_katrain import KaTrainBase  # type: ignore[import-not-found]  # noqa: E402
from katrain.core.engine import KataGoEngine  # type: ignore[import-not-found]  # noqa: E402
from katrain.core.game import BaseGame, KaTrainSGF  # type: ignore[import-not-found]  # noqa: E402


class Opponent:
    def __init__(self, kalpa: str, rank: str) -> None:
        self.referee = Engine([kalpa, "--threads", "1", "--visits", "1", "--no-resign"])
        # To KaTrain, 1 dan is 0 kyu.
        self.kyu = int(rank[:-1]) if rank.endswith("k") else 1 - int(rank[:-1])
        KaTrainBase.log = lambda *_: None
        self.base = KaTrainBase(force_package_config=True)
        self.engine = KataGoEngine(self.base, {**self.base.config("engine"), "katago": kalpa, "max_visits": 1})

    def choose(self) -> str:
        game = BaseGame(self.base, move_tree=KaTrainSGF.parse_sgf(self.referee.ask("printsgf")))
        game.engines = dict.fromkeys("BW", self.engine)
        game.set_current_node(game.root.nodes_in_tree[-1])
        game.current_node.analyze(self.engine)
        return str(RankStrategy(game, {"kyu_rank": self.kyu}).generate_move()[0].gtp())

    def answer(self, command: str) -> str:
        name, _, colour = command.partition(" ")
        if name != "genmove":
            return f"KaTrain {self.kyu} kyu" if name == "name" else self.referee.ask(command)
        move = self.choose()
        try:
            self.referee.ask(f"play {colour} {move}")
        except Refused:
            # KaTrain knows nothing of superko.
            return self.referee.ask(f"genmove {colour}")
        return move


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kalpa")
    parser.add_argument("rank", help="from 15k to 3d")
    options = parser.parse_args()
    opponent = Opponent(options.kalpa, options.rank)
    try:
        serve(opponent.answer)
    finally:
        opponent.engine.shutdown()


if __name__ == "__main__":
    main()
