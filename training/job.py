"""One slice of a training run: it labels and trains by turns, by the clock, and saves all that the next slice needs."""

import argparse
import dataclasses
import fcntl
import gc
import json
import logging
import math
import os
import re
import subprocess
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor

import network_file
import shapes
import shards
from cuda_graphs import Recorder
from labels import label
from model import Model
from positions import Positions, Size
from replay import ReplayBuffer
from student import Student, evaluate

log = logging.getLogger(__name__)

BEST = "network.kalpa"
_PROGRESS = "progress.json"
# A step sums the gradients of this many batches, each of one size of board.
BATCHES = 4

# Shares of the whole run. The shapes are tried until the first, and from then on the learning rate falls to zero.
_TRIAL = 0.2
# Later labels would hardly be used.
_LAST_LABELS = 0.88
_HELD_OUT_TIME = 0.02
# With no samples in hand, labelling gets this start, so that the first few are not learnt by heart.
_HEAD_START = 0.02

_MOST_HELD_OUT = 8000
# Seconds. The device is waited for only at the end of a turn.
_TURN = 0.4
# A shape that takes twice as long on the processor must have a tenth less loss.
_COST_EXPONENT = 0.15


@dataclass
class Progress:
    """With the students' files, all that a run needs in order to go on."""

    rate: float
    # The students' files. There are several during the trial.
    students: list[str]
    seconds: float = 0
    labels: int = 0
    samples: int = 0


@dataclass
class _Tally:
    """The positions that this slice has labelled or trained on, and the time that took."""

    positions: int = 0
    seconds: float = 0

    def __str__(self) -> str:
        return f"{self.positions} in {self.seconds:.0f} s ({self.positions / max(self.seconds, 1e-9):.0f} a second)"


def _replace(path: Path, data: bytes) -> None:
    draft = path.with_name(path.name + ".draft")
    draft.write_bytes(data)
    draft.replace(path)


@contextmanager
def claim(out: Path) -> Iterator[None]:
    """Makes the folder, and keeps a second run out of it."""
    out.mkdir(parents=True, exist_ok=True)
    folder = os.open(out, os.O_RDONLY)
    try:
        try:
            fcntl.flock(folder, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise ValueError(f"another run is writing {out}") from None
        yield
    finally:
        os.close(folder)


def read_progress(out: Path) -> Progress | None:
    path = out / _PROGRESS
    try:
        return Progress(**json.loads(path.read_text())) if path.exists() else None
    except (TypeError, ValueError) as error:
        raise ValueError(f"{path} is damaged: {error}") from error


class Job:
    def __init__(self, options: argparse.Namespace, stop: threading.Event) -> None:
        """Once `stop` is set, the slice saves its work and ends."""
        self._options, self._stop, self._start = options, stop, time.monotonic()
        self._device, self._dtype = (
            torch.device(options.device),
            torch.bfloat16 if options.bf16 else torch.float32,
        )
        self._length: float = 60 * options.minutes
        progress = read_progress(options.out)
        # No slice repeats another's positions, or appends to its shards, even if it is of another run.
        self._seed = time.time_ns()
        torch.manual_seed(self._seed)
        if progress:
            models = [network_file.load(options.out / name) for name in progress.students]
        elif (options.out / BEST).exists():
            raise ValueError(f"{options.out} holds a network but no {_PROGRESS}: choose another --out")
        elif options.start:
            models = [shapes.upgrade(network_file.load(options.start))]
        else:
            models = [shapes.create(shape) for shape in options.shapes]
        self._progress = progress or Progress(
            options.rate, [f"student-{n}.kalpa" for n in range(len(models))]
        )
        self._seconds_before = self._progress.seconds
        self._teacher = network_file.load(options.teacher).to(self._device)
        self._students = [
            Student(model.to(self._device), self._dtype, Recorder() if options.graphs else lambda work: work)
            for model in models
        ]
        self._buffer = ReplayBuffer(self._device, int(options.memory * 1e9))
        self._held_out = ReplayBuffer(self._device, 1 << 40)
        self._labelling, self._training = _Tally(), _Tally()
        self._best = math.inf

    def _elapsed(self) -> float:
        return time.monotonic() - self._start

    def _share(self) -> float:
        """How much of the whole run has passed."""
        return (self._seconds_before + self._elapsed()) / self._length

    def _is_over(self) -> bool:
        return self._share() >= 1 or self._elapsed() >= 60 * self._options.slice or self._stop.is_set()

    def run(self) -> None:
        options, folder = self._options, self._options.work / "shards"
        self._prepare_held_out()
        with closing(self._positions(self._seed, options.kept)) as positions:
            for size, rows in shards.read(folder):
                uses = self._progress.samples / max(1, self._progress.labels) / 2
                self._buffer.add(size, torch.from_numpy(rows), uses)
            log.info("%d stored samples and %d held out", len(self._buffer), len(self._held_out))
            if (options.out / BEST).exists():
                self._best = self._evaluate(network_file.load(options.out / BEST).to(self._device), BEST)
            else:
                self._save()
            # With no samples in hand, labelling is planned as if the run began now.
            left = 1.0 if len(self._buffer) else 1 - self._share()
            head_start = 0 if len(self._buffer) else _HEAD_START * left * self._length
            last_labels = 1 - (1 - _LAST_LABELS) * left
            saved = self._elapsed()
            while not self._is_over():
                is_due = self._labelling.seconds < head_start + self._training.seconds
                wants_labels = not len(self._buffer) or (is_due and self._share() < last_labels)
                # Where the positions do not keep up, the device trains and does not wait for them.
                if not (wants_labels and self._label(positions, self._buffer, folder)):
                    self._train()
                if len(self._students) > 1 and self._share() >= _TRIAL:
                    self._choose()
                    # If the other students' graphs were freed while a new one is being recorded, that would fail.
                    gc.collect()
                elif self._elapsed() - saved >= options.save_every:
                    self._save()
                    saved = self._elapsed()
        self._save()
        log.info(
            "%s: the best network is %s", "finished" if self._share() >= 1 else "paused", options.out / BEST
        )

    def _positions(self, seed: int, kept: float) -> Positions:
        options = self._options
        command = [options.kalpa, "positions", *options.records]
        command += ["--player", options.player] if options.player else []
        return Positions(command, range(seed, seed + options.processes), options.label_points, kept)

    def _prepare_held_out(self) -> None:
        """Networks are compared on this teacher's labels only. A new run adds to those that a shorter one left."""
        folder = self._options.work / f"held-out-{zlib.crc32(self._teacher.name.encode()):08x}"
        for size, rows in shards.read(folder):
            self._held_out.add(size, torch.from_numpy(rows))
        if len(self._held_out) >= (1 if self._seconds_before else _MOST_HELD_OUT):
            return
        seconds = min(_HELD_OUT_TIME * self._length, 15 * self._options.slice)
        seed = self._seed - self._options.processes
        with closing(self._positions(seed, min(self._options.kept, 0.4))) as positions:
            start = self._elapsed()
            while not len(self._held_out) or (
                len(self._held_out) < _MOST_HELD_OUT
                and self._elapsed() - start < seconds
                and not self._is_over()
            ):
                self._label(positions, self._held_out, folder, wait=True)
        self._labelling = _Tally()

    def _label(self, positions: Positions, buffer: ReplayBuffer, folder: Path, *, wait: bool = False) -> bool:
        """Takes a turn at labelling. Says whether any positions were ready."""
        start = time.monotonic()
        results: list[tuple[Size, Tensor, Tensor]] = []
        while len(results) < 8 and time.monotonic() - start < _TURN:
            batch = positions.take(wait=not results and (wait or not len(buffer)))
            if not batch:
                break
            rows = torch.from_numpy(batch[1]).to(self._device, non_blocking=True)
            results.append((batch[0], *label(self._teacher, rows, batch[0], self._dtype)))
        for size, rows, is_sound in results:
            rows = rows[is_sound]
            buffer.add(size, rows)
            shards.append(folder, self._seed, size, rows.cpu().numpy())
            self._labelling.positions += len(rows)
            self._progress.labels += len(rows)
        self._labelling.seconds += time.monotonic() - start
        return bool(results)

    def _train(self) -> None:
        """Takes a turn at training. Every student sees the same batches."""
        if not len(self._buffer):
            return
        start = time.monotonic()
        rate = self._progress.rate * max(0.0, min(1.0, (1 - self._share()) / (1 - _TRIAL)))
        for _ in range(16):
            batches = self._buffer.draw(BATCHES, self._options.points // BATCHES)
            for student in self._students:
                student.step(batches, rate)
            count = sum(len(rows) for _, rows in batches)
            self._training.positions += count
            self._progress.samples += count
            if time.monotonic() - start >= _TURN:
                break
        torch.get_device_module(self._device).synchronize()
        self._training.seconds += time.monotonic() - start

    def _evaluate(self, model: Model, name: str) -> float:
        means = evaluate(model, self._held_out, self._options.label_points, self._dtype)
        log.info("%s: %s", name, " ".join(f"{part} {mean:.4f}" for part, mean in means.items()))
        return math.inf if math.isnan(means["loss"]) else means["loss"]

    def _save(self) -> list[float]:
        """Returns each student's loss on the held-out samples."""
        out, found = self._options.out, []
        files = [network_file.encode(student.average) for student in self._students]
        for name, data in zip(self._progress.students, files, strict=True):
            _replace(out / name, data)
        self._write_progress()
        for student, data in zip(self._students, files, strict=True):
            found.append(self._evaluate(student.average, student.average.name))
            if found[-1] < self._best:
                self._best = found[-1]
                _replace(out / BEST, data)
        log.info(
            "at %.0f%%, labelled %s and trained on %s", 100 * self._share(), self._labelling, self._training
        )
        return found

    def _write_progress(self) -> None:
        self._progress.seconds = self._share() * self._length
        _replace(self._options.out / _PROGRESS, json.dumps(dataclasses.asdict(self._progress)).encode())

    def _choose(self) -> None:
        """Ends the trial. The shapes are timed at once, so that whatever else is running slows them alike."""
        found, out, names = self._save(), self._options.out, self._progress.students
        command = [self._options.kalpa, "bench", "network", "--rules", "chinese board=19", "--seconds", "1"]
        benches = [
            subprocess.Popen([*command, "--model", out / name], stdout=subprocess.PIPE) for name in names
        ]
        merits = []
        for student, loss, bench in zip(self._students, found, benches, strict=True):
            speed = re.search(rb"per_second\s+([\d.]+)", bench.communicate()[0])
            if not speed:
                raise ValueError(f"kalpa could not time {student.average.name}")
            log.info("%s: loss %.4f, %s evaluations a second", student.average.name, loss, speed[1].decode())
            merits.append(loss / float(speed[1]) ** _COST_EXPONENT)
        chosen = merits.index(min(merits))
        self._students, self._progress.students = [self._students[chosen]], [names[chosen]]
        self._write_progress()
        for name in names[:chosen] + names[chosen + 1 :]:
            (out / name).unlink()
        log.info("going on with %s", self._students[0].average.name)
