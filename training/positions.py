"""Runs `kalpa positions` on the processor's cores, and gathers what it writes into batches of one size of board."""

import queue
import struct
import subprocess
import threading
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import numpy as np
from numpy.typing import NDArray

from model import GLOBALS

# Columns and lines.
Size = tuple[int, int]
# A row of 32-bit words for each position or sample.
Words = NDArray[np.int32]

# Bits of a point's word, above those of the input planes.
LEGAL, STAKE, WINNING_PLAY = 1 << 24, 1 << 25, 1 << 26
_HEADER = struct.Struct("<8s4H")


def read_block(stream: IO[bytes]) -> tuple[Size, Words]:
    """A row has a word for each point, the global inputs, and a last word for a proved line."""
    header = stream.read(_HEADER.size)
    if len(header) < _HEADER.size:
        raise EOFError("`kalpa positions` has stopped")
    magic, version, columns, lines, count = _HEADER.unpack(header)
    if (magic, version) != (b"KALPAPOS", 1):
        raise ValueError("`kalpa positions` writes a format that cannot be read")
    width = columns * lines + GLOBALS + 1
    data = stream.read(4 * count * width)
    if len(data) < 4 * count * width:
        raise EOFError("`kalpa positions` has stopped")
    return (columns, lines), np.frombuffer(data, np.int32).reshape(count, width)


class Positions:
    """A process for each seed. They wait whenever enough positions are ready."""

    def __init__(self, command: Sequence[str | Path], seeds: range, batch_points: int, kept: float) -> None:
        """Only the share `kept` of the positions is used: where labels are dear, they should be far apart."""
        self._batch_points, self._kept = batch_points, kept
        # The queue holds some fifty batches, so that the processes go on while the students train.
        self._blocks: queue.Queue[tuple[Size, Words] | Exception] = queue.Queue(
            max(4, int(batch_points / kept) // 300)
        )
        self._pending: dict[Size, list[Words]] = defaultdict(list)
        self._counts: dict[Size, int] = defaultdict(int)
        self._is_closed = False
        self._children: list[subprocess.Popen[bytes]] = []
        for seed in seeds:
            # In a group of its own, a process is spared the Ctrl-C that asks the job to save and stop.
            child = subprocess.Popen([*command, "--seed", str(seed)], stdout=subprocess.PIPE, process_group=0)
            self._children.append(child)
            threading.Thread(target=self._read, args=(child.stdout, seed), daemon=True).start()

    def _read(self, stream: IO[bytes], seed: int) -> None:
        random = np.random.default_rng(seed)
        with stream:
            try:
                while not self._is_closed:
                    size, rows = read_block(stream)
                    # A proved line is kept or dropped whole, by the draw for its last position.
                    ends = np.arange(len(rows)) + (rows[:, -1] >> 16)
                    self._blocks.put((size, rows[random.random(len(rows))[ends] < self._kept]))
            except (EOFError, ValueError) as error:
                self._blocks.put(error)

    def take(self, *, wait: bool) -> tuple[Size, Words] | None:
        """A batch, lengthened if it would split a proved line. `None` if none is ready and we are not to `wait`."""
        while True:
            for size, count in self._counts.items():
                length = max(1, self._batch_points // (size[0] * size[1]))
                if count >= length:
                    rows = np.concatenate(self._pending[size])
                    length += int(rows[length - 1, -1] >> 16)
                    self._pending[size], self._counts[size] = [rows[length:]], count - length
                    return size, rows[:length]
            try:
                block = self._blocks.get(wait)
            except queue.Empty:
                return None
            if isinstance(block, Exception):
                raise block
            self._pending[block[0]].append(block[1])
            self._counts[block[0]] += len(block[1])

    def close(self) -> None:
        self._is_closed = True
        for child in self._children:
            child.kill()
        for child in self._children:
            child.wait()
