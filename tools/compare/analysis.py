"""Puts the same queries to `kalpa analysis` and to KataGo's, and compares the replies.

They must have the same shape: the same fields with the same types and lengths, and errors and warnings about the same
fields. At one visit the policy, the ownership and the win rate must also agree. A few games over GTP must have the
same komi, board, handicap and fields of analysis.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any

Json = dict[str, Any]

TOLERANCE = 0.02
LEAD_TOLERANCE = 0.2
CONFIG = """\
numAnalysisThreads = 1
numSearchThreads = 1
nnMaxBatchSize = 1
nnCacheSizePowerOfTwo = 8
nnMutexPoolSizePowerOfTwo = 8
nnRandomize = false
maxVisits = 4
"""
# With an even side no move is its own mirror image, so an empty board is sure to have `isSymmetryOf`.
GTP = "defaultBoardSize=8,logAllGTPCommunication=false,logSearchInfo=false"
# Ogatak would compare these with hashes of its own. Symmetric copies come and go with the search.
UNCOMPARED = {"thisHash", "symHash", "isSymmetryOf"}
OPENING = "B:E5 W:E7 B:C6 W:G6 B:F3 W:C7 B:D6"
WALLS = " ".join(f"B:F{line} W:G{line}" for line in range(1, 10)) + " W:A1"
KO = "B:A2 W:B2 B:B1 W:C1 B:G7 W:A1"


def pairs(text: str) -> list[list[str]]:
    return [pair.split(":") for pair in text.split()]


def query(line: str = OPENING, without: str = "", **more: Any) -> Json:
    fields = {"moves": pairs(line), "rules": "chinese", "komi": 7.5, "boardXSize": 9, "boardYSize": 9, **more}
    return {name: value for name, value in fields.items() if name not in without.split()}


def glance(line: str = OPENING, without: str = "", **more: Any) -> Json:
    return query(line, without, maxVisits=1, includePolicy=True, includeOwnership=True, **more)


def listed(player: str, moves: str, depth: int = 1) -> Json:
    return {"player": player, "moves": moves.split(), "untilDepth": depth}


PASSES: list[tuple[str, str, Json]] = [
    ("B:pass", "tromp-taylor", {}),
    ("B:pass", "tromp-taylor", {"conservativePass": False}),
    ("B:C5 W:J5 B:pass", "tromp-taylor", {"ignorePreRootHistory": False}),
    ("W:pass B:pass", "tromp-taylor", {}),
    ("W:pass B:pass", "chinese", {}),
    ("B:pass", "japanese", {}),
]
# `clear_cache` is left out, since it crashes KataGo 1.16.4 when there is no human model.
QUERIES: list[Json] = [
    *(glance(rules=rules) for rules in ["chinese", "Japanese", "tromp-taylor", "aga", "new_zealand", "Stone Scoring"]),
    *(glance(without="komi", rules=rules) for rules in ["japanese", "aga-button", "new-zealand"]),
    glance(rules={"ko": "SITUATIONAL", "scoring": "AREA", "tax": "SEKI"}),
    glance(rules="koSIMPLEscoreTERRITORYtaxSEKIsui0", komi=-3),
    glance(analyzeTurns=[0, 3, 7], priorities=[1, 2, 3]),
    glance("B:Q16 W:D4 B:R4 W:(3,3)", boardXSize=19, boardYSize=19),
    glance("B:C3", boardXSize=13, boardYSize=7),
    glance("", initialStones=pairs("B:C3 B:G7"), komi=0.5),
    glance("W:E5", initialStones=pairs("B:C3 B:G7 B:C7"), komi=0.5, whiteHandicapBonus="N-1"),
    glance("B:C3 B:G7 W:E5", komi=0.5),
    glance("", initialStones=pairs("B:C3 W:G7"), initialPlayer="W"),
    glance("B:C7", initialStones=pairs("B:C3 B:G7"), komi=0.5),
    glance("B:C7 W:E5", initialStones=pairs("B:C3"), komi=0.5),
    glance("B:C3 W:pass B:G7 W:E5", komi=0.5),
    glance("W:E5 W:E3", initialStones=pairs("B:C3 B:G7"), komi=0.5),
    glance("", initialStones=pairs("W:A1 B:A2 B:B1")),
    glance("", initialStones=pairs("B:A2 B:B1 W:A1 B:H8 B:J8 B:G9 W:H9 W:J9 W:E5 B:E5 W:E3")),
    *(
        glance(line, initialStones=pairs(WALLS), rules=rules, overrideSettings=settings)
        for line, rules, settings in PASSES
    ),
    glance(overrideSettings={"nnPolicyTemperature": 2.5}),
    glance(KO),
    glance(KO + " B:B1"),
    glance("B:E5 W:C3 W:G7 B:pass"),
    glance(overrideSettings={"reportAnalysisWinratesAs": "BLACK"}),
    glance(overrideSettings={"reportAnalysisWinratesAs": "WHITE", "ignorePreRootHistory": False}),
    glance(overrideSettings={"playoutDoublingAdvantage": 2}),
    glance(overrideSettings={"playoutDoublingAdvantage": 1.5, "playoutDoublingAdvantagePla": "BLACK"}),
    glance(overrideSettings={"wideRootNoise": 0.5}, rootPolicyTemperature=3),
    glance(avoidMoves=[listed("W", "D7 G4")]),
    query(),
    query("B:E5 W:pass B:pass"),
    query(includeOwnership=True, includeOwnershipStdev=True, includePVVisits=True, analysisPVLen=1),
    query(includeMovesOwnership=True, includeMovesOwnershipStdev=True, rootFpuReductionMax=0, priority=-5),
    query(allowMoves=[listed("W", "A1 pass", 3)]),
    query(reportDuringSearchEvery=1000, firstReportDuringSearchAfter=1000, overrideSettings={"maxTime": 500}),
    query(typo=1),
    query(overrideSettings={"unheardOf": 1}),
    query(overrideSettings={"humanSLProfile": "rank_5k"}),
    query(overrideSettings={"wideRootNoise": -1}),
    query(overrideSettings=[]),
    query("B:E5 W:E5"),
    query("B:Z9"),
    query("X:E5"),
    query(moves="E5"),
    *(query(without=field) for field in ["moves", "rules", "boardXSize", "boardYSize"]),
    query(initialStones=pairs("B:pass")),
    query(initialPlayer="X"),
    query(rules="nonsense"),
    query(komi=401),
    query(whiteHandicapBonus=0),
    query(boardXSize=100),
    query(analyzeTurns=[]),
    query(analyzeTurns=[8]),
    query(analyzeTurns=[1], priorities=[1, 2]),
    query(analyzeTurns=[1], priorities=[1], priority=1),
    query(maxVisits=0),
    query(includePolicy="yes"),
    query(reportDuringSearchEvery=0),
    query(avoidMoves=[{"player": "B"}]),
    query(avoidMoves=[listed("B", "A1", 0)]),
    query(avoidMoves=[listed("B", "A1")], allowMoves=[listed("W", "A1")]),
    {"action": "query_version"},
    {"action": "query_models"},
    {"action": "terminate", "terminateId": "nobody", "turnNumbers": [1]},
    {"action": "terminate"},
    {"action": "terminate_all", "turnNumbers": [99]},
]
# These are answered without an id.
BAD_LINES = ["{", "[1]", '{"moves":[]}']
# A board and a config's settings, for GTP. Each is followed by the same questions.
GAMES = [
    ("", "rules=japanese"),
    ("komi 3", "rules=aga-button,ignoreGTPAndForceKomi=0.5,defaultBoardYSize=6"),
    ("set_position b C3 b G7;play b C7;play w E3", "rules=chinese"),
    ("set_position b C3 b G7 w E5;play b C7;play w G3", "rules=chinese"),
    ("loadsgf game.sgf", "rules=japanese"),
]
RECORD = "(;SZ[9]KM[0.5]RU[Chinese]AB[cc][gg];B[cg];W[eg])"


def replies(program: str, model: str, config: Path) -> dict[str | None, list[Json]]:
    lines = [json.dumps({"id": str(number), **fields}) for number, fields in enumerate(QUERIES)] + BAD_LINES
    marker = json.dumps({"id": "marker", **query("", maxVisits=1, priority=-1000)})
    command = [program, "analysis", "-model", model, "-config", str(config)]
    by_id: dict[str | None, list[Json]] = defaultdict(list)
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdin and process.stdout
        # KataGo can crash if it is sent all at once, so each line waits for the one before.
        for line in [*lines, ""]:
            if line:
                print(line, marker, sep="\n", file=process.stdin, flush=True)
            else:
                process.stdin.close()
            for reply in map(json.loads, iter(process.stdout.readline, "")):
                if reply.get("id") == "marker":
                    break
                by_id[reply.get("id")].append(reply)
    return {name: sorted(found, key=lambda reply: reply.get("turnNumber", -1)) for name, found in by_id.items()}


def shape(value: Any, name: str = "") -> Any:
    """Its type and, where the protocol fixes them, its length or its value."""
    if isinstance(value, dict):
        return {field: shape(part, field) for field, part in sorted(value.items()) if field not in UNCOMPARED}
    if isinstance(value, list):
        kinds = sorted({json.dumps(shape(part)) for part in value})
        return [len(value), kinds] if name.startswith(("ownership", "policy")) else kinds
    if name in {"field", "turnNumber", "isDuringSearch", "currentPlayer", "action"}:
        return value
    return "number" if type(value) in (int, float) else type(value).__name__


def difference(ours: Json, theirs: Json) -> float:
    def figures(reply: Json) -> list[float]:
        return [*reply["policy"], *reply["ownership"], reply["rootInfo"]["winrate"], reply["rootInfo"]["rawWinrate"]]

    return max(abs(a - b) for a, b in zip(figures(ours), figures(theirs), strict=True))


def gtp_findings(program: str, model: str, config: Path, commands: str, settings: str) -> tuple[Json, float]:
    """What must be the same in a game over GTP, and the network's lead, which shows the handicap."""
    questions = ["get_komi", "kata-get-param analysisIgnorePreRootHistory", "kata-raw-nn 0"]
    lines = [*filter(None, commands.split(";")), *questions, "kata-search_analyze b rootInfo true", "quit", ""]
    command = [program, "gtp", "-model", model, "-config", config.name, "-override-config", f"{GTP},{settings}"]
    done = subprocess.run(
        command, input="\n".join(lines), cwd=config.parent, capture_output=True, text=True, check=True
    )
    komi, history, raw, analysis, _ = done.stdout.removeprefix("=").split("\n=")[len(lines) - 6 :]
    moves, root = (set(re.findall(r"\b[a-z]\w+", part)) - {"pass"} for part in analysis.split("rootInfo"))
    lead = re.findall(r"whiteLead (\S+)", raw)[0]
    facts = {"komi": float(komi), "history": history.strip(), "size": len(raw.split()), "moves": moves, "root": root}
    return facts, float(lead)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for option in ("--kalpa", "--katago", "--model"):
        parser.add_argument(option, required=True)
    args = parser.parse_args()
    # A game over GTP runs in another folder.
    programs = [os.path.abspath(shutil.which(program) or program) for program in (args.kalpa, args.katago)]
    model = os.path.abspath(args.model)
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "analysis.cfg")
        config.write_text(CONFIG)
        ours, theirs = (replies(program, model, config) for program in programs)
        Path(folder, "game.sgf").write_text(RECORD)
        games = [[gtp_findings(program, model, config, *game) for program in programs] for game in GAMES]

    faults, largest = [], 0.0
    for game, ((our_facts, our_lead), (their_facts, their_lead)) in zip(GAMES, games, strict=True):
        if our_facts != their_facts or abs(our_lead - their_lead) > LEAD_TOLERANCE:
            faults.append(f"{game}\n  kalpa:  {our_facts} {our_lead}\n  KataGo: {their_facts} {their_lead}")
    for name, asked in [*((str(number), fields) for number, fields in enumerate(QUERIES)), (None, {})]:
        shapes = [[shape(reply) for reply in found.get(name, [])] for found in (ours, theirs)]
        if shapes[0] != shapes[1]:
            faults.append(f"{json.dumps(asked)}\n  kalpa:  {shapes[0]}\n  KataGo: {shapes[1]}")
        elif asked.get("maxVisits") == 1:
            gap = max(difference(a, b) for a, b in zip(ours[name], theirs[name], strict=True))
            largest = max(largest, gap)
            faults += [f"{json.dumps(asked)}\n  differs by {gap:.3f}"] if gap > TOLERANCE else []
    print(*faults, sep="\n")
    asked_for = f"{len(QUERIES) + len(BAD_LINES)} queries and {len(GAMES)} games"
    print(f"{asked_for}, {len(faults)} faults; at one visit, at most {largest:.4f} apart")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main())
