"""Trains a network on a folder of shards. docs/training.md explains the method."""

import argparse
import copy
import logging
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

import network_file
import winograd
from losses import losses, total
from model import POOLED, Model
from shards import Shards, Shelf
from soap import Soap

log = logging.getLogger(__name__)

# A step sums the gradients of this many batches, each of one size of board.
BATCHES = 4
WARM_UP_STEPS = 60
# The saved network averages the last tenth of the steps, up to this many. That is worth much while the rate is high.
AVERAGED_STEPS = 1000
REPORT_SECONDS = 120


class Trainer:
    def __init__(self, model: Model, shards: Shards, options: argparse.Namespace) -> None:
        self.model = model.to(options.device)
        self.average = copy.deepcopy(self.model)
        self.steps = 0
        self.samples = 0
        self._shards = shards
        self._options = options
        self._weights = list(self.model.parameters())
        self._optimisers = [Soap(weights) for weights in self._weights]
        self._random = np.random.default_rng(options.seed)
        self._pool = ThreadPoolExecutor(options.threads, initializer=_prepare_thread)
        self._usual_norm = float("inf")

    def step(self, rate: float) -> Counter[str]:
        """Takes one step, and returns its losses."""
        jobs = []
        for shelf in self._shards.choose(BATCHES, self._random):
            samples = shelf.draw(max(1, self._options.points // BATCHES // shelf.points), self._random)
            jobs.append(self._pool.submit(self._gradients, shelf, samples, self._random.spawn(1)[0]))
            self.samples += len(samples)
        results = [job.result() for job in jobs]
        gradients = [
            torch.stack(parts).sum(0) for parts in zip(*(result[0] for result in results), strict=True)
        ]

        # One wild batch must not undo the work of many.
        norm = float(torch.nn.utils.get_total_norm(gradients))
        scale = min(1.0, 1.5 * self._usual_norm / norm)
        self._usual_norm = 0.95 * self._usual_norm + 0.05 * norm * scale if self.steps else norm
        self.steps += 1
        rate *= min(1.0, self.steps / WARM_UP_STEPS)
        for optimiser, gradient in zip(self._optimisers, gradients, strict=True):
            optimiser.step(gradient.mul_(scale), rate)
        for average, weights in zip(self.average.parameters(), self._weights, strict=True):
            average.detach().lerp_(weights.detach(), min(1.0, max(1 / AVERAGED_STEPS, 10 / self.steps)))
        return sum((result[1] for result in results), Counter())

    def _gradients(
        self, shelf: Shelf, samples: NDArray[np.void], random: np.random.Generator
    ) -> tuple[tuple[Tensor, ...], Counter[str]]:
        batch = shelf.batch(samples, random, self._options.device)
        parts = losses(self.model(batch.planes, batch.globals), batch)
        gradients = torch.autograd.grad(total(parts), self._weights)
        return gradients, Counter({name: part.item() / BATCHES for name, part in parts.items()})


def _prepare_thread() -> None:
    # Threads take a batch each, which scales better than sharing every operation.
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)


def describe(sums: Counter[str], count: int) -> str:
    return " ".join(f"{name} {value / count:.4f}" for name, value in sums.items())


@torch.no_grad()
def validate(model: Model, shards: Shards, device: str) -> None:
    """Logs the losses for each size of board, and how often the student's first choice is the teacher's."""
    random = np.random.default_rng(0)
    for (columns, lines), shelf in shards.shelves().items():
        sums: Counter[str] = Counter()
        for samples in np.array_split(shelf.every(), 1 + len(shelf) // 32):
            batch = shelf.batch(samples, random, device)
            output = model(batch.planes, batch.globals)
            agreed = output.policy.masked_fill(~batch.legal, -1e4).argmax(1) == batch.policy.argmax(1)
            parts = losses(output, batch) | {"agreement": agreed.float().mean()}
            sums.update({name: part.item() * len(samples) for name, part in parts.items()})
        log.info("%dx%d, %d held out: %s", columns, lines, len(shelf), describe(sums, len(shelf)))


def train(options: argparse.Namespace) -> None:
    _prepare_thread()
    torch.manual_seed(options.seed)
    model = network_file.load(options.resume) if options.resume else Model(options.blocks, options.channels)
    shards = Shards(options.shards)
    held_out = Shards(options.held_out) if options.held_out else None
    if options.device == "cpu":
        winograd.library()
    trainer = Trainer(model, shards, options)
    start = reported = time.monotonic()
    progress, steps = 0.0, 0
    sums: Counter[str] = Counter()
    while progress < 1:
        sums += trainer.step(options.rate * min(1.0, (1 - progress) / max(options.decay, 1e-9)))
        steps += 1
        now = time.monotonic()
        progress = trainer.steps / options.steps if options.steps else (now - start) / 60 / options.minutes
        if progress >= 1 or now - reported > REPORT_SECONDS:
            network_file.save(trainer.average, options.out)
            shards.refresh()
            done = f"step {trainer.steps}, {trainer.samples} samples of {len(shards)}"
            log.info("%s, %.0f processor seconds: %s", done, time.process_time(), describe(sums, steps))
            reported, steps, sums = now, 0, Counter()
    if held_out:
        validate(trainer.average, held_out, options.device)


def add_options(parser: argparse.ArgumentParser) -> None:
    """The options that `rebuild.py` shares."""
    parser.add_argument(
        "--out", type=Path, required=True, help="the network file, rewritten every two minutes"
    )
    parser.add_argument("--resume", type=Path, help="start from this network file, and take its shape")
    parser.add_argument("--blocks", type=int, default=8)
    parser.add_argument("--channels", type=int, default=64, help="fastest as a multiple of 16")
    length = parser.add_mutually_exclusive_group()
    length.add_argument("--minutes", type=float, default=90, help="time on the clock")
    length.add_argument("--steps", type=int, help="a length that gives the same network each time")
    parser.add_argument("--rate", type=float, default=0.0016, help="the learning rate at its height")
    parser.add_argument(
        "--decay", type=float, default=0.8, help="the last part of the run, over which it falls"
    )
    parser.add_argument("--points", type=int, default=64 * 361, help="board points in a step")
    parser.add_argument("--threads", type=int, default=1, help=f"training uses up to {BATCHES}")
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--seed", type=int, default=1)


def parse_options(parser: argparse.ArgumentParser) -> argparse.Namespace:
    options = parser.parse_args()
    for name in ("blocks", "minutes", "steps", "rate", "points", "threads"):
        if getattr(options, name) is not None and not getattr(options, name) > 0:
            parser.error(f"--{name} must be positive")
    if options.channels <= POOLED:
        parser.error(f"--channels must be more than {POOLED}")
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    return options


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    parser.add_argument("shards", type=Path, help="a folder that `kalpa label` has filled, or is filling")
    parser.add_argument("--held-out", type=Path, help="a folder of other shards, to measure the result on")
    add_options(parser)
    options = parse_options(parser)
    try:
        train(options)
    except (OSError, EOFError, ValueError) as error:
        parser.exit(2, f"{parser.prog}: {error}\n")


if __name__ == "__main__":
    main()
