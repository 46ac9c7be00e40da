"""Measures how kalpa's time and memory grow with the job, at a usual size and at ten times that. Linux only."""

import argparse
import os
import random
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

# The arguments and the standard input of a job of some size, given the program and a folder for its files.
Job = Callable[[str, Path, int], tuple[list[str], str]]


def random_game(kalpa: str, rules: str, moves: int) -> list[str]:
    """Legal plays under `rules`. A player passes only when it has no other move."""
    pipe, choose = subprocess.PIPE, random.Random(1).choice
    with subprocess.Popen([kalpa, "--rules", rules], stdin=pipe, stdout=pipe, text=True) as engine:

        def ask(command: str) -> list[str]:
            assert engine.stdin and engine.stdout
            print(command, file=engine.stdin, flush=True)
            return " ".join(iter(engine.stdout.readline, "\n")).split()[1:]

        plays = []
        for move in range(moves):
            points = [action for action in ask("kalpa-legal_moves") if action != "pass"]
            plays.append(f"play {'bw'[move % 2]} {choose(points or ['pass'])}")
            ask(plays[-1])
    return plays


def long_game(kalpa: str, folder: Path, moves: int) -> tuple[list[str], str]:
    record = folder / "game.sgf"
    once = [*random_game(kalpa, "chinese", moves), f"printsgf {record}", *["undo"] * moves, f"loadsgf {record}"]
    return [], "\n".join([*once, "clear_board"] * 20)


def collection(kalpa: str, folder: Path, records: int) -> tuple[list[str], str]:
    # Both groups are pass-alive, so that reading the file is not lost in the time spent judging.
    record = "(;SZ[5]AB[ba:bd][ab][ad]AW[da:dd][eb][ed];B[be];W[de];B[];W[])\n"
    (folder / "games.sgf").write_text(record * records)
    return ["score", str(folder / "games.sgf")], ""


def script(kalpa: str, folder: Path, lines: int) -> tuple[list[str], str]:
    (folder / "long.tst").write_text("play b D4\n1 list_stones black\n#? [D4]\nundo\n" * (lines // 4))
    return ["regress", str(folder / "long.tst")], ""


def games(kalpa: str, folder: Path, count: int) -> tuple[list[str], str]:
    game = ["clear_board", *["genmove b", "genmove w"] * 15]
    commands = [command for number in range(count) for command in (f"komi {number % 30}", *game)]
    return ["--rules", "tromp_taylor board=5", "--threads", "1", "--visits", "4"], "\n".join(commands)


JOBS: list[tuple[str, Job, int]] = [
    ("moves of a game played, saved, undone and loaded 20 times", long_game, 500),
    ("records of a collection scored", collection, 1000),
    ("lines of a script", script, 100_000),
    ("games in one process", games, 100),
]


def measure(command: list[str], text: str) -> str:
    """Processor time, and the peak that the kernel reports while the process lives."""
    with tempfile.TemporaryFile("w+") as commands:
        commands.write(text)
        commands.seek(0)
        process, peak = subprocess.Popen(command, stdin=commands, stdout=subprocess.DEVNULL), 0
        while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            time.sleep(0.005)
    if ended[1]:
        raise SystemExit(f"{command} failed")
    return f"{ended[2].ru_utime + ended[2].ru_stime:.2f} s, {peak / 1024:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kalpa")
    kalpa = parser.parse_args().kalpa
    for name, job, usual in JOBS:
        for size in (usual, 10 * usual):
            with tempfile.TemporaryDirectory() as folder:
                arguments, text = job(kalpa, Path(folder), size)
                print(f"{size:,} {name}: {measure([kalpa, *arguments], text)}", flush=True)


if __name__ == "__main__":
    main()
