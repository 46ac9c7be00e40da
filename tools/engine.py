"""A GTP engine, as the tools drive one or stand in for one."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable

# So many commands fit in a pipe.
AT_ONCE = 150


class Refused(Exception):
    """An engine answered a command with a failure."""


class Engine:
    """A GTP engine in a process of its own."""

    def __init__(self, command: list[str], kernels: str = "") -> None:
        self.name = command[0]
        environment = dict(os.environ, KALPA_KERNELS=os.environ.get("KALPA_KERNELS", "") + kernels)
        self.log = tempfile.TemporaryFile()  # noqa: SIM115 (it lives as long as the process)
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self.log, env=environment, text=True
        )

    def ask(self, command: str) -> str:
        return self.ask_all([command])[0]

    def ask_all(self, commands: list[str]) -> list[str]:
        """The replies, which must be short if they are many."""
        assert self.process.stdin
        replies = []
        for start in range(0, len(commands), AT_ONCE):
            some = commands[start : start + AT_ONCE]
            self.process.stdin.write("\n".join(some) + "\n")
            self.process.stdin.flush()
            replies += [self.reply_to(command) for command in some]
        return replies

    def reply_to(self, command: str) -> str:
        assert self.process.stdout
        reply = ""
        while not reply.endswith("\n\n"):
            line = self.process.stdout.readline()
            if not line:
                self.log.seek(0)
                sys.exit(f"{self.name} ended at `{command}`:\n{self.log.read().decode(errors='replace')}")
            reply += line
        if not reply.startswith("="):
            raise Refused(f"{self.name} refused `{command}`: {reply.strip()}")
        return reply[1:].strip()

    def close(self) -> float:
        """Ends the engine, and returns the most memory that it held, in MB."""
        self.ask("quit")
        _, _, usage = os.wait4(self.process.pid, 0)
        return usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e6 / 1024)


def serve(answer: Callable[[str], str]) -> None:
    """Answers the commands on standard input, up to `quit`."""
    for command in filter(None, map(str.strip, sys.stdin)):
        try:
            print(f"= {answer(command)}\n", flush=True)
        except Refused as refusal:
            print(f"? {refusal}\n", flush=True)
        if command == "quit":
            return
