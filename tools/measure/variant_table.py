"""Measures the playout search in every variant, and prints a Markdown table.

For each preset: playouts a second and a match against the random mover on its own board, then a match on a
small board against itself with a sixteenth of the visits. Results are kept in --out, so a run can be resumed.
"""

import argparse
import json
import shlex
import subprocess
from pathlib import Path

RULE_SETS = 11  # the first presets that `kalpa-variants` lists
SMALL_BOARDS = {
    "alak": "line:11",
    "tibetan": "square:17",
    "sunjang": "square:7 setup=cross",
    "toroidal": "torus:6",
    "medusa": "medusa:4",
    "rosette": "honeycomb:3",
    "three_liberty": "honeycomb:3",
    "trigo": "hex:4",
    "anchor": "hex:4",
    "dots": "square:8",
}


def output(command: list[str], text: str = "") -> str:
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout


def match(kalpa: str, rules: str, players: list[str], games: int, folder: Path) -> str:
    """The first player's points. The last player also takes the third colour, if there is one."""
    seats = ["--first", players[0], "--second", players[1]]
    if rules.startswith("multi_hexgo"):
        seats += ["--third", players[1]]
    output([kalpa, "match", *seats, "--rules", rules, "--games", str(games), "--out", str(folder), "--quiet"])
    results = [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()[1:]]
    results = [game for game in results if game["ending"] != "move_limit"]
    return f"{sum(game['players'][0]['points'] for game in results):g}/{len(results)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kalpa")
    parser.add_argument("presets", nargs="*", help="default: every variant")
    parser.add_argument("--out", type=Path, required=True)
    parser.add_argument("--games", type=int, default=20)
    parser.add_argument("--against-random", type=int, default=32, help="visits a move")
    parser.add_argument("--visits", type=int, default=320, help="for the stronger side in self-play")
    args = parser.parse_args()

    def player(visits: int) -> str:
        return shlex.join([args.kalpa, "--model", "none", "--threads", "1", "--visits", str(visits)])

    listed = [line.split()[0] for line in output([args.kalpa], "kalpa-variants\n")[2:].splitlines() if line]
    print("| Preset | Playouts a second | Against random | Small board | Against a sixteenth |\n|---|--:|--:|---|--:|")
    for preset in args.presets or listed[RULE_SETS:]:
        bench = [args.kalpa, "bench", "search", "--threads", "1", "--seconds", "0.5", "--model", "none"]
        speed = output([*bench, "--rules", preset])
        board = SMALL_BOARDS.get(preset, "hex:4" if "hex" in preset else "square:7")
        folder = args.out / preset
        random = match(args.kalpa, preset, [player(args.against_random), "random"], args.games, folder / "random")
        rivals = [player(args.visits), player(args.visits // 16)]
        itself = match(args.kalpa, f"{preset} board={board}", rivals, args.games, folder / "itself")
        print(f"| `{preset}` | {int(speed.split()[-1]):,} | {random} | `{board}` | {itself} |", flush=True)


if __name__ == "__main__":
    main()
