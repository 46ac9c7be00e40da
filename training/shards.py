"""Reads the shards that `kalpa label` writes, and deals them out in batches under random symmetries."""

import struct
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from model import GLOBALS, PLANE_BITS

_HEADER = struct.Struct("<8s4H")
_MAGIC = b"KALPASHD"
_VERSION = 1
_POLICY_STEPS = 16
# A batch is the least used of this many times as many samples, so that late arrivals catch up with the rest.
_CHOICE = 4


@dataclass
class Batch:
    """Positions of one size and their targets, for the side to move."""

    planes: Tensor
    globals: Tensor
    legal: Tensor
    policy: Tensor  # Logits.
    outcome: Tensor  # Probabilities of a win, a loss and no result.
    scores: Tensor
    ownership: Tensor  # From -1 to 1.


class Shelf:
    """The samples of one size of board, in any number of files."""

    def __init__(self, columns: int, lines: int) -> None:
        self.points = columns * lines
        self.sample = np.dtype(
            [
                ("planes", "<u4", self.points),
                ("globals", "<f4", GLOBALS),
                ("outcome", "<f4", 3),
                ("scores", "<f4", 3),
                ("policy", "u1", self.points + 1),
                ("ownership", "i1", self.points),
            ]
        )
        self._files: dict[Path, NDArray[np.void]] = {}
        self._uses: dict[Path, NDArray[np.int32]] = {}
        grid = np.arange(self.points).reshape(lines, columns)
        self._flips = np.stack([grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]])

    def __len__(self) -> int:
        return sum(map(len, self._files.values()))

    def add(self, path: Path) -> None:
        """Takes in a file, or what it has gained since. A last sample that is not whole yet is left out."""
        count = (path.stat().st_size - _HEADER.size) // self.sample.itemsize
        uses = self._uses.get(path, np.zeros(0, np.int32))
        if count > len(uses):
            self._files[path] = np.memmap(path, self.sample, "r", _HEADER.size, (count,))
            self._uses[path] = np.pad(uses, (0, count - len(uses)))

    def draw(self, count: int, random: np.random.Generator) -> NDArray[np.void]:
        paths = list(self._files)
        ends = np.cumsum([len(self._files[path]) for path in paths])
        drawn = random.integers(ends[-1], size=count * _CHOICE)
        files = np.searchsorted(ends, drawn, side="right")
        places = [(paths[file], index) for file, index in zip(files, drawn - ends[files], strict=True)]
        places.sort(key=lambda place: self._uses[place[0]][place[1]])
        samples = np.empty(count, self.sample)
        for row, (path, index) in enumerate(places[:count]):
            self._uses[path][index] += 1
            samples[row] = self._files[path][index]
        return samples

    def every(self) -> NDArray[np.void]:
        return np.concatenate(list(self._files.values()))

    def batch(self, samples: NDArray[np.void], random: np.random.Generator, device: str) -> Batch:
        """Flips each sample at random. Transposing changes an oblong's shape, so it is done to all or none."""
        grids = self._flips[random.integers(4, size=len(samples))]
        if random.random() < 0.5:
            grids = grids.transpose(0, 2, 1)
        order = grids.reshape(len(samples), -1)
        planes = np.ascontiguousarray(np.take_along_axis(samples["planes"], order, 1))
        bits = np.unpackbits(planes.view(np.uint8), bitorder="little").reshape(*grids.shape, PLANE_BITS)
        policy = np.take_along_axis(samples["policy"], np.pad(order, ((0, 0), (0, 1)), constant_values=-1), 1)

        def tensor(array: NDArray[np.generic]) -> Tensor:
            return torch.from_numpy(array.astype(np.float32)).to(device)

        return Batch(
            planes=tensor(bits),
            globals=tensor(samples["globals"]),
            legal=tensor(policy) > 0,
            policy=tensor(policy) / _POLICY_STEPS,
            outcome=tensor(samples["outcome"]),
            scores=tensor(samples["scores"]),
            ownership=tensor(np.take_along_axis(samples["ownership"], order, 1)) / 127,
        )


class Shards:
    """A folder of shards, which may still be growing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._shelves: dict[tuple[int, int], Shelf] = {}
        self.refresh()
        if not len(self):
            raise ValueError(f"{folder} holds no samples")

    def __len__(self) -> int:
        return sum(map(len, self._shelves.values()))

    def refresh(self) -> None:
        for path in sorted(self._folder.glob("*.shard")):
            with path.open("rb") as file:
                header = file.read(_HEADER.size)
            if len(header) < _HEADER.size:
                continue
            magic, version, columns, lines, globals_ = _HEADER.unpack(header)
            if magic != _MAGIC or not (0 < columns <= 52 and 0 < lines <= 52):
                raise ValueError(f"{path} is not a shard")
            if (version, globals_) != (_VERSION, GLOBALS):
                raise ValueError(
                    f"{path} has format {version} with {globals_} global inputs, which cannot be read"
                )
            if (columns, lines) not in self._shelves:
                self._shelves[columns, lines] = Shelf(columns, lines)
            self._shelves[columns, lines].add(path)

    def shelves(self) -> dict[tuple[int, int], Shelf]:
        """Those that hold something, by columns and lines."""
        return {size: shelf for size, shelf in sorted(self._shelves.items()) if len(shelf)}

    def choose(self, count: int, random: np.random.Generator) -> list[Shelf]:
        """Shelves in proportion to their points, evenly spaced so that each step sees much the same mixture."""
        shelves = list(self.shelves().values())
        ends = np.cumsum([len(shelf) * shelf.points for shelf in shelves])
        marks = (np.arange(count) + random.random()) / count * ends[-1]
        return [shelves[index] for index in np.searchsorted(ends, marks)]
