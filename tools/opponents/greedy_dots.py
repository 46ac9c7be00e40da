"""A Dots player that looks one move ahead, as a yardstick: `kalpa match --second 'python3 -m tools.opponents.greedy_dots KALPA'`.

It takes the most dots, or else stops the opponent's best capture, or else presses a dot. KALPA is its referee.
"""

import argparse
import random

from tools.engine import Engine, Refused, serve

COMMANDS = ["name", "list_commands", "kalpa-variant", "clear_board", "komi", "play", "genmove", "quit"]
OTHER = {"b": "w", "w": "b"}


class Greedy:
    def __init__(self, referee: Engine, seed: int) -> None:
        self.referee = referee
        self.chance = random.Random(seed)
        self.neighbours: dict[str, set[str]] = {}

    def start(self, rules: str) -> None:
        # A pass lets it ask what the opponent could do.
        self.referee.ask(f"kalpa-variant {rules} pass=true")
        points = self.referee.ask("kalpa-points").split()
        self.neighbours = {point: set(self.referee.ask(f"kalpa-neighbours {point}").split()) for point in points}

    def gains(self, colour: str) -> dict[str, float]:
        """What each legal play adds to the lead of `colour`, who is to move."""
        plays = [play for play in self.referee.ask("kalpa-legal_moves").split() if play != "pass"]
        tries = [command for play in plays for command in (f"play {colour} {play}", "kalpa-count", "undo")]
        counts = [count.split() for count in self.referee.ask_all(["kalpa-count", *tries]) if count]
        now, *leads = [(float(count[1]) - float(count[3])) * (1 if colour == "b" else -1) for count in counts]
        return {play: lead - now for play, lead in zip(plays, leads, strict=True)}

    def choose(self, colour: str) -> str:
        gains = self.gains(colour)
        self.referee.ask(f"play {colour} pass")
        threats = self.gains(OTHER[colour])
        self.referee.ask("undo")
        ours, theirs = (set(self.referee.ask(f"list_stones {side}").split()) for side in (colour, OTHER[colour]))

        def merit(play: str) -> tuple[float, float, int, float]:
            pressed = [1 + len(self.neighbours[dot] & ours) for dot in self.neighbours[play] & theirs]
            return gains[play], max(threats.get(play, 0), 0), max(pressed, default=0), self.chance.random()

        return max(gains, key=merit)

    def answer(self, command: str) -> str:
        name, _, rest = command.partition(" ")
        if name == "kalpa-variant":
            self.start(rest)
            return ""
        if name == "genmove":
            play = self.choose(rest[0].lower())
            self.referee.ask(f"play {rest} {play}")
            return play
        if name not in COMMANDS:
            raise Refused("unknown command")
        return {"name": "greedy", "list_commands": "\n".join(COMMANDS)}.get(name) or self.referee.ask(command)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kalpa")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    serve(Greedy(Engine([options.kalpa, "--model", "none"]), options.seed).answer)


if __name__ == "__main__":
    main()
