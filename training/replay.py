"""The replay buffer: samples in the device's memory, dealt out in batches under random symmetries."""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

import samples
from positions import Size

# A batch is the least used of this many times as many samples, so that late arrivals catch up with the rest.
_CHOICE = 4
_GROWTH = 1.25


class _Store:
    """The samples of one size of board. Only the first `count` rows hold any."""

    def __init__(self, size: Size, device: torch.device) -> None:
        self.count = 0
        self.rows = torch.empty(0, samples.width(size), dtype=torch.int32, device=device)
        self.uses = torch.empty(0, device=device)
        self.symmetries = samples.symmetries(size).to(device)

    def grow(self, capacity: int) -> None:
        rows, uses = self.rows.new_empty(capacity, self.rows.shape[1]), self.uses.new_zeros(capacity)
        rows[: self.count], uses[: self.count] = self.rows[: self.count], self.uses[: self.count]
        self.rows, self.uses = rows, uses
        if rows.nbytes > 1 << 28:
            # Nothing else would fit in the memory that was outgrown, and CUDA's own libraries could not have it.
            torch.cuda.empty_cache()


class ReplayBuffer:
    def __init__(self, device: torch.device, most_bytes: int) -> None:
        self._device, self._most_bytes = device, most_bytes
        self._stores: dict[Size, _Store] = {}

    def __len__(self) -> int:
        return sum(store.count for store in self._stores.values())

    def add(self, size: Size, rows: Tensor, uses: float = 0) -> None:
        """Once the memory is full, the new samples replace the most used of their size."""
        if not len(rows):
            return
        store = self._stores[size] = self._stores.get(size) or _Store(size, self._device)
        rows, end = rows.to(self._device), store.count + len(rows)
        has_room = sum(each.rows.nbytes for each in self._stores.values()) < self._most_bytes
        if end > len(store.rows) and (has_room or len(rows) > store.count):
            store.grow(max(end, int(_GROWTH * len(store.rows))))
        if end <= len(store.rows):
            store.rows[store.count : end] = rows
            store.uses[store.count : end].fill_(uses)
            store.count = end
        else:
            places = store.uses[: store.count].topk(len(rows)).indices
            store.rows.index_copy_(0, places, rows)
            store.uses.index_fill_(0, places, uses)

    def draw(self, batches: int, points: int) -> list[tuple[Size, Tensor]]:
        """Batches of about so many `points` each. It does not wait for the device.

        Sizes are drawn in proportion to their points, evenly spaced so that each call gives much the same mixture.
        """
        sizes = sorted(self._stores)
        ends = np.cumsum([self._stores[size].count * size[0] * size[1] for size in sizes])
        marks = (np.arange(batches) + torch.rand(()).item()) / batches * ends[-1]
        drawn = [sizes[index] for index in np.searchsorted(ends, marks)]
        return [
            (size, self._batch(self._stores[size], max(1, points // (size[0] * size[1])))) for size in drawn
        ]

    def _batch(self, store: _Store, count: int) -> Tensor:
        offered = torch.randint(store.count, (count * _CHOICE,), device=self._device)
        chosen = offered[store.uses[offered].topk(count, largest=False).indices]
        store.uses.index_add_(0, chosen, store.uses.new_ones(count))
        orders = store.symmetries[torch.randint(len(store.symmetries), (count,), device=self._device)]
        return store.rows[chosen].gather(1, orders)

    def every(self, points: int) -> Iterator[tuple[Size, Tensor]]:
        """Each sample once, as it was stored."""
        for size, store in self._stores.items():
            step = max(1, points // (size[0] * size[1]))
            for start in range(0, store.count, step):
                yield size, store.rows[start : min(start + step, store.count)]
