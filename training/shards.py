"""Files of samples of one size of board. They are only appended to, so a crash loses at most a last sample."""

import struct
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import samples
from model import GLOBALS
from positions import Size, Words

_HEADER = struct.Struct("<8s4H")
_MAGIC = b"KALPASHD"
_VERSION = 2
# Samples that are read at a time.
_PIECE = 1 << 16


def append(folder: Path, seed: int, size: Size, rows: Words) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"{size[0]}x{size[1]}-{seed}.shard").open("ab") as file:
        if file.tell() == 0:
            file.write(_HEADER.pack(_MAGIC, _VERSION, *size, GLOBALS))
        file.write(np.ascontiguousarray(rows).data)


def read(folder: Path) -> Iterator[tuple[Size, Words]]:
    """The whole samples of every shard, oldest first."""
    for path in sorted(folder.glob("*.shard"), key=lambda path: path.stat().st_mtime):
        with path.open("rb") as file:
            header = file.read(_HEADER.size)
            if len(header) < _HEADER.size:
                continue
            magic, version, columns, lines, globals_ = _HEADER.unpack(header)
            if magic != _MAGIC or not (0 < columns <= 52 and 0 < lines <= 52):
                raise ValueError(f"{path} is not a shard")
            if version not in (1, _VERSION) or globals_ != GLOBALS:
                raise ValueError(
                    f"{path} has format {version} with {globals_} global inputs, which cannot be read"
                )
            size, points = (columns, lines), columns * lines
            length = 6 * points + 101 if version == 1 else 4 * samples.width(size)
            while len(data := np.fromfile(file, np.uint8, _PIECE * length)) >= length:
                rows = data[: len(data) // length * length].reshape(-1, length)
                yield size, _from_version_1(rows, points) if version == 1 else rows.view(np.int32)


def _from_version_1(rows: np.typing.NDArray[np.uint8], points: int) -> Words:
    """It has no errors and no optimistic policy, and a byte for each target."""
    start, policy, ownership = np.split(rows, [4 * points + 100, 5 * points + 101], 1)
    errors = np.full((len(rows), 3), -1, np.float32).view(np.int32)
    words = 257 * policy.astype(np.int32)
    words[:, :-1] += 65536 * ownership.view(np.int8).astype(np.int32)
    return np.concatenate([start.copy().view(np.int32), errors, words], 1)
