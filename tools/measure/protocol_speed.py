"""Measures GTP engines' first reply, their memory at that moment (on Linux), and piped play and undo."""

import argparse
import re
import shlex
import statistics
import subprocess
import time
from pathlib import Path

OPENING = ["b Q16", "w D4", "b Q3", "w D16", "b R5", "w R14", "b O17", "w R10", "b C14", "w F17"]


def first_reply(command: list[str]) -> tuple[float, float]:
    """Milliseconds from launch to the first reply, and the megabytes resident by then."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as engine:
        assert engine.stdin and engine.stdout
        engine.stdin.write(b"name\n")
        engine.stdin.flush()
        engine.stdout.readline()
        elapsed = time.perf_counter() - start
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{engine.pid}/status").read_text())
        engine.communicate(b"quit\n")
    return 1000 * elapsed, int(peak[1]) / 1024 if peak else float("nan")


def commands_a_second(command: list[str], rounds: int) -> float:
    lines = ([f"play {move}" for move in OPENING] + ["undo"] * len(OPENING)) * rounds
    start = time.perf_counter()
    replies = subprocess.run(command, input="\n".join([*lines, "quit\n"]).encode(), capture_output=True, check=True)
    elapsed = time.perf_counter() - start
    if replies.stdout.count(b"=") <= len(lines):
        raise SystemExit(f"{command[0]} refused a command")
    return len(lines) / elapsed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("engines", nargs="+", help="command lines, quoted")
    for engine in parser.parse_args().engines:
        command = shlex.split(engine)
        delays, sizes = zip(*(first_reply(command) for _ in range(11)), strict=True)
        speed = statistics.median(commands_a_second(command, 5000) for _ in range(3))
        print(f"{engine}: {statistics.median(delays):.1f} ms, {max(sizes):.1f} MB, {speed:,.0f} commands a second")


if __name__ == "__main__":
    main()
