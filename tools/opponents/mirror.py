"""Mirror Go, as a yardstick: `kalpa match --second 'python3 -m tools.opponents.mirror ENGINE...'`.

It opens at the centre, and answers each play at the opposite point. ENGINE plays where that is illegal.
"""

import contextlib
import sys

from tools.engine import Engine, Refused, serve

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"


class Mirror:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.size = 19
        self.last = ""

    def wish(self) -> str:
        if self.last == "PASS":
            return self.last
        if not self.last:
            return f"{COLUMNS[self.size // 2]}{self.size // 2 + 1}"
        return f"{COLUMNS[self.size - 1 - COLUMNS.index(self.last[0])]}{self.size + 1 - int(self.last[1:])}"

    def answer(self, command: str) -> str:
        name, *words = command.split()
        if name == "genmove":
            with contextlib.suppress(Refused):
                self.engine.ask(f"play {words[0]} {self.wish()}")
                return self.wish()
        reply = self.engine.ask(command)
        if name == "boardsize":
            self.size = int(words[0])
        if name in ("play", "clear_board"):
            self.last = words[1].upper() if words else ""
        if name == "list_commands":
            # A referee must use the commands that this script follows.
            return "\n".join(known for known in reply.split() if "-" not in known)
        return "mirror" if name == "name" else reply


if __name__ == "__main__":
    serve(Mirror(Engine(sys.argv[1:])).answer)
