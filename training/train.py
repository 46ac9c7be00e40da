"""Makes positions, labels them with a teacher, and trains a network on them. docs/training.md has the recipes."""

import argparse
import logging
import math
import os
import signal
import threading
from pathlib import Path

import torch

import job
import shapes

_BOARD = 19 * 19
# What depends on the kind of device. A GPU needs large batches, and labels positions as fast as they are made.
_DEFAULTS = {
    "cuda": {
        "points": 512 * _BOARD,
        "label_points": 512 * _BOARD,
        "kept": 1.0,
        "memory": 24,
        "save_every": 120,
    },
    "cpu": {"points": 128 * _BOARD, "label_points": 4 * _BOARD, "kept": 0.15, "memory": 4, "save_every": 300},
}


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError("it must be positive")
    return float(text)


def _count(text: str) -> int:
    _positive(text)
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__)
    add, switch = parser.add_argument, argparse.BooleanOptionalAction
    add("records", type=Path, nargs="*", help="game records, or folders of them")
    add("--teacher", type=Path, required=True, help="a network in KataGo's format")
    add("--out", type=Path, required=True, help=f"the folder for {job.BEST} and what the next slice needs")
    add("--minutes", type=_positive, required=True, help="the length of the whole run")
    add(
        "--slice",
        type=_positive,
        default=math.inf,
        help="stop after so many minutes; the same command goes on",
    )
    add("--work", type=Path, default=Path("target/training"), help="keeps the labels [target/training]")
    add("--kalpa", default="kalpa", help="the engine's program [kalpa]")
    origin = parser.add_mutually_exclusive_group().add_argument
    origin("--from", dest="start", type=Path, help="go on from this network")
    origin("--shapes", nargs="+", default=shapes.CANDIDATES, help="the new networks to choose among")
    add("--player", type=Path, help="the network that makes the positions' moves [the built-in one]")
    add("--rate", type=_positive, help="the learning rate at its height [0.0016; less with --from]")
    add("--points", type=_count, help="board points in a step [184832 on a GPU, otherwise 46208]")
    add(
        "--memory",
        type=_positive,
        help="gigabytes of the device's memory for labels [24 on a GPU, otherwise 4]",
    )
    add("--threads", type=_count, default=os.cpu_count(), help="the processor's cores to use [all]")
    add("--device", choices=_DEFAULTS, default="cuda" if torch.cuda.is_available() else "cpu")
    add("--bf16", action=switch, help="compute in bfloat16 [on a GPU]")
    add("--graphs", action=switch, help="replay the steps as CUDA graphs [on a GPU]")
    return parser


def parse(arguments: list[str] | None = None) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(arguments)
    on_gpu = options.device == "cuda"
    if (on_gpu and not torch.cuda.is_available()) or (options.graphs and not on_gpu):
        parser.error("there is no GPU in use")
    for name, value in (_DEFAULTS[options.device] | {"bf16": on_gpu, "graphs": on_gpu}).items():
        if getattr(options, name, None) is None:
            setattr(options, name, value)
    # Beside a GPU, one core launches its work and one finds the optimiser's bases.
    options.processes = max(1, options.threads - 2 if on_gpu else options.threads // 4)
    # A trained network needs a low rate. At a high one, most of a run goes to winning back what its start loses.
    low_rate = 0.0003 * math.sqrt(options.points / (128 * _BOARD))
    options.rate = options.rate or (low_rate if options.start else 0.0016)
    return options


def main() -> None:
    options = parse()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    torch.set_num_threads(1 if options.device == "cuda" else options.threads)
    torch.set_flush_denormal(True)
    # cuDNN's attention is compiled anew for each shape, and the other kinds are not.
    torch.backends.cuda.enable_cudnn_sdp(False)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())
    try:
        with job.claim(options.out):
            progress = job.read_progress(options.out)
            if progress and progress.seconds >= 60 * options.minutes:
                job.log.info("finished already: the best network is %s", options.out / job.BEST)
            else:
                job.Job(options, stop).run()
    except (OSError, EOFError, ValueError) as error:
        _parser().exit(2, f"train.py: {error}\n")


if __name__ == "__main__":
    main()
