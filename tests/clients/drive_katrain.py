"""Drives KaTrain's own engine and game classes, with its own network and config: `drive_katrain.py KALPA`."""

import os
import sys
import tempfile
import time

home = tempfile.TemporaryDirectory()
os.environ.update(KIVY_NO_ARGS="1", KIVY_LOG_MODE="PYTHON", KIVY_NO_CONSOLELOG="1", HOME=home.name)

from katrain.core.ai import generate_ai_move  # noqa: E402
from katrain.core.base_katrain import KaTrainBase  # noqa: E402
from katrain.core.constants import OUTPUT_ERROR, OUTPUT_KATAGO_STDERR  # noqa: E402
from katrain.core.engine import KataGoEngine  # noqa: E402
from katrain.core.game import Game, KaTrainSGF  # noqa: E402

RECORD = "(;SZ[9]KM[6.5]RU[Japanese];B[ee];W[ec];B[cd];W[gd];B[fg];W[aa];B[gf];W[cb];B[];W[bc])"
OPPONENTS = ["ai:default", "ai:handicap", "ai:scoreloss", "ai:simple", "ai:p:rank", "ai:p:weighted", "ai:jigo"]
HUMAN_OPPONENTS = ["ai:human", "ai:pro"]


class Base(KaTrainBase):
    faults = []

    def log(self, message, level=0):
        is_flagged = level == OUTPUT_KATAGO_STDERR and "error" in message.lower()
        if level == OUTPUT_ERROR or is_flagged or "'warning'" in message:
            self.faults.append(message)


def wait(holds, what):
    deadline = time.monotonic() + 300
    while not holds():
        assert time.monotonic() < deadline and not Base.faults, (what, Base.faults)
        time.sleep(0.05)


base = Base(force_package_config=True)
settings = {**base.config("engine"), "katago": sys.argv[1], "max_visits": 12, "max_time": 300, "allow_recovery": False}
settings["humanlike_model"] = os.path.abspath("tests/data/random-human.bin")
engine = KataGoEngine(base, settings)
try:
    game = Game(base, engine, move_tree=KaTrainSGF.parse_sgf(RECORD))
    nodes = game.root.nodes_in_tree
    wait(lambda: all(node.analysis_complete for node in nodes), "the whole game")
    assert all(len(node.ownership) == 81 and len(node.policy) == 82 and node.candidate_moves for node in nodes)
    blunder = max((node for node in nodes[1:9]), key=lambda node: node.points_lost)
    assert blunder.move.gtp() == "A9" and blunder.points_lost > 3, (blunder.move, blunder.points_lost)
    print(f"{len(nodes)} positions analysed; A9 lost {blunder.points_lost:.1f} points")

    game.redo(4)
    pondered = game.current_node
    game.analyze_extra("ponder")
    wait(lambda: pondered.root_visits > 30, "pondering")
    other = Game(base, engine, move_tree=KaTrainSGF.parse_sgf("(;SZ[7]KM[9];B[dd];W[cc])"))
    wait(lambda: all(node.analysis_complete for node in other.root.nodes_in_tree), "queries beside pondering")
    visits = pondered.root_visits
    wait(lambda: pondered.root_visits > visits, "more pondering")
    engine.stop_pondering()
    wait(engine.is_idle, "the end of pondering")
    print(f"pondered for {pondered.root_visits} visits, beside other queries")

    for opponent in OPPONENTS:
        move, node = generate_ai_move(game, opponent, base.config(f"ai/{opponent}"))
        assert node is game.current_node and not move.is_pass, opponent
        print(opponent, "played", move.gtp())
    # The human network is a random one, which may well pass. Without its policy KaTrain would fall back on the other's.
    # It warns of a human policy for any board but 19x19.
    game = Game(base, engine, move_tree=KaTrainSGF.parse_sgf("(;SZ[19])"))
    for opponent in HUMAN_OPPONENTS:
        move, node = generate_ai_move(game, opponent, base.config(f"ai/{opponent}"))
        assert node and "Played move" in node.ai_thoughts, opponent
        print(opponent, "played", move.gtp())
    wait(engine.is_idle, "the last query")
    assert not Base.faults, Base.faults
finally:
    engine.shutdown()
