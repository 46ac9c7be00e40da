"""A labelled position as a row of 32-bit words, which is the same in a shard and in the device's memory.

A row has the planes of each point, then `_NUMBERS` floats, then the targets for each point and for passing.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from model import GLOBALS, PLANES
from positions import Size

# The global inputs, the outcome, the scores and the errors.
_NUMBERS = [GLOBALS, 3, 3, 3]
# Steps of a policy byte for each unit of logit.
_POLICY_STEPS = 16


class Targets(NamedTuple):
    """The fields of `model.Output`, but with probabilities for the outcome, and ownership from -1 to 1."""

    legal: Tensor
    policy: Tensor
    optimistic: Tensor
    outcome: Tensor
    scores: Tensor
    errors: Tensor
    ownership: Tensor


def width(size: Size) -> int:
    return 2 * size[0] * size[1] + sum(_NUMBERS) + 1


def inputs(rows: Tensor, size: Size, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """The planes and the global inputs, with which both a sample and a bare position start."""
    columns, lines = size
    bits = torch.arange(PLANES, dtype=torch.int32, device=rows.device)
    planes = (rows[:, : columns * lines, None] >> bits & 1).to(dtype)
    globals_ = rows[:, columns * lines : columns * lines + GLOBALS].view(torch.float32)
    return planes.reshape(-1, lines, columns, PLANES), globals_.contiguous()


def targets(rows: Tensor, size: Size) -> Targets:
    points = size[0] * size[1]
    _, numbers, words = rows.split_with_sizes([points, sum(_NUMBERS), points + 1], 1)
    _, outcome, scores, errors = numbers.view(torch.float32).split_with_sizes(_NUMBERS, 1)
    policy, optimistic = (words & 255) / _POLICY_STEPS, (words >> 8 & 255) / _POLICY_STEPS
    return Targets(policy > 0, policy, optimistic, outcome, scores, errors, (words[:, :-1] >> 16) / 127)


def pack(positions: Tensor, labels: Targets) -> Tensor:
    """The samples for rows that start with the inputs."""

    def byte(logits: Tensor) -> Tensor:
        best = logits.masked_fill(~labels.legal, -torch.inf).amax(1, keepdim=True)
        return (255 + (logits - best) * _POLICY_STEPS).round().clamp(1, 255).int() * labels.legal

    points = labels.ownership.shape[1]
    ownership = torch.nn.functional.pad((labels.ownership * 127).round().int(), (0, 1))
    numbers = torch.cat([labels.outcome, labels.scores, labels.errors], 1).view(torch.int32)
    words = byte(labels.policy) + 256 * byte(labels.optimistic) + 65536 * ownership
    planes = positions[:, :points] & (1 << PLANES) - 1
    return torch.cat([planes, positions[:, points : points + GLOBALS], numbers, words], 1)


def symmetries(size: Size) -> Tensor:
    """For each symmetry, the order of a row's words. An oblong has four, so that its shape stays fixed."""
    columns, lines = size
    points = columns * lines
    grid = torch.arange(points).view(lines, columns)
    grids = [grid, grid.flip(0), grid.flip(1), grid.flip(0, 1)]
    grids += [each.T for each in grids if columns == lines]
    orders = torch.arange(width(size)).repeat(len(grids), 1)
    orders[:, :points] = torch.stack([each.flatten() for each in grids])
    orders[:, -1 - points : -1] = orders[:, :points] + points + sum(_NUMBERS)
    return orders
