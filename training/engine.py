"""Asks kalpa what a network makes of a position."""

import subprocess
from pathlib import Path

Opinion = dict[str, list[float]]


def ask(kalpa: str, network: Path | str, commands: list[str]) -> list[str]:
    """The replies to GTP `commands`, each of which must succeed."""
    done = subprocess.run(
        [kalpa, "--model", network, "--threads", "1"],
        input="".join(f"{command}\n" for command in commands),
        stdout=subprocess.PIPE,
        text=True,
        check=False,
    )
    replies = done.stdout.split("\n\n")[:-1]
    if len(replies) != len(commands):
        raise ValueError(f"kalpa stopped with the network {network}")
    for command, reply in zip(commands, replies, strict=True):
        if not reply.startswith("="):
            raise ValueError(f"kalpa refused `{command}`: {reply[1:].strip()}")
    return [reply[1:].strip() for reply in replies]


def opinion(reply: str) -> Opinion:
    """The numbers that follow each name in a reply to `kata-raw-nn`."""
    fields: Opinion = {}
    numbers: list[float] = []
    for word in reply.split():
        try:
            numbers.append(float(word))
        except ValueError:
            numbers = fields[word] = []
    return fields
