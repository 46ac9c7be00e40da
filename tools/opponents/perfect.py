"""A perfect player of small games, as a yardstick: `kalpa match --second 'python3 -m tools.opponents.perfect KALPA'`.

It draws its move from those that `kalpa-solve` gives.
"""

import random
import sys

from tools.engine import Engine, Refused, serve


class Perfect:
    def __init__(self, kalpa: str) -> None:
        self.engine = Engine([kalpa, "--threads", "1"])
        self.random = random.Random(1)

    def answer(self, command: str) -> str:
        name, _, colour = command.partition(" ")
        if name != "genmove":
            return "perfect" if name == "name" else self.engine.ask(command)
        _, *best = self.engine.ask("kalpa-solve 300").split()
        if not best:
            raise Refused("the game was not solved")
        move = self.random.choice(best)
        self.engine.ask(f"play {colour} {move}")
        return move


if __name__ == "__main__":
    serve(Perfect(sys.argv[1]).answer)
