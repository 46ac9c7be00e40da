"""The network: residual blocks with global pooling, and heads for policy, value, score and ownership.

It has no normalisation, so a batch may hold boards of one size only and the saved file is all there is to resume from.
Tensors are indexed by board, line, column and channel.
"""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from winograd import convolve

PLANES = 22
# The planes arrive as the bits of a 32-bit word, which also suits the kernels.
PLANE_BITS = 32
GLOBALS = 19
# Channels that are pooled over the board, in a pooling block and in the policy head.
POOLED = 16
HEAD = 32
HIDDEN = 64
# Points for each unit of the score outputs.
SCORE_UNIT = 20.0


@dataclass
class Output:
    policy: Tensor  # Logits for each point, then for passing.
    outcome: Tensor  # Logits of a win, a loss and no result.
    scores: Tensor  # The final margin, its standard deviation and the lead, in points.
    ownership: Tensor  # The inverse hyperbolic tangent of each point's expected owner.


def _weights(*shape: int, gain: float = 1.0) -> nn.Parameter:
    """Weights that keep the variance of their input through a ReLU, times `gain`. Outputs are the last axis."""
    return nn.Parameter(torch.randn(shape) * gain * math.sqrt(2 / math.prod(shape[:-1])))


def _bias(channels: int) -> nn.Parameter:
    return nn.Parameter(torch.zeros(channels))


def _pool(x: Tensor, *, maxima: bool) -> Tensor:
    """Each channel's mean, the mean scaled by the board's size, and the maximum or another such scaling."""
    points = x.flatten(1, 2)
    size = (math.sqrt(points.shape[1]) - 14) / 10
    mean = points.sum(1) / points.shape[1]
    if maxima:
        third = nn.functional.max_pool2d(x.permute(0, 3, 1, 2), (x.shape[1], x.shape[2])).flatten(1)
    else:
        third = mean * (size * size - 0.1)
    return torch.cat([mean, mean * size, third], 1)


class Block(nn.Module):
    """Two convolutions. If `pooled` of the first one's channels are set aside, their summary shifts the rest."""

    def __init__(self, channels: int, pooled: int) -> None:
        super().__init__()
        self.pooled = pooled
        self.entry_bias = _bias(channels)
        self.first = _weights(9, channels, channels)
        if pooled:
            self.pool_bias = _bias(pooled)
            self.to_shift = _weights(3 * pooled, channels - pooled, gain=0.2)
        self.middle_bias = _bias(channels - pooled)
        self.last = _weights(9, channels - pooled, channels, gain=0.3)

    def forward(self, trunk: Tensor) -> Tensor:
        x = convolve(trunk, self.entry_bias, self.first)
        if self.pooled:
            x, aside = torch.split(x, [x.shape[3] - self.pooled, self.pooled], 3)
            x = x + (_pool((aside + self.pool_bias).relu_(), maxima=True) @ self.to_shift)[:, None, None]
        return convolve(x, self.middle_bias, self.last, trunk)


class Model(nn.Module):
    def __init__(self, blocks: int, channels: int) -> None:
        super().__init__()
        self.channels = channels
        self.stem = _weights(9, PLANES, channels, gain=1.5)
        self.globals = _weights(GLOBALS, channels, gain=0.5)
        self.blocks = [Block(channels, POOLED if index % 3 == 1 else 0) for index in range(blocks)]
        self.trunk = nn.Sequential(*self.blocks)
        self.tip_bias = _bias(channels)

        self.policy = _weights(channels, HEAD)
        self.policy_pool = _weights(channels, POOLED)
        self.policy_pool_bias = _bias(POOLED)
        self.policy_shift = _weights(3 * POOLED, HEAD, gain=0.2)
        self.policy_bias = _bias(HEAD)
        self.to_points = _weights(HEAD, 1, gain=0.3)
        self.to_pass = _weights(3 * POOLED, 1, gain=0.1)

        self.value = _weights(channels, HEAD)
        self.value_bias = _bias(HEAD)
        self.hidden = _weights(3 * HEAD, HIDDEN)
        self.hidden_bias = _bias(HIDDEN)
        self.to_outcome = _weights(HIDDEN, 3, gain=0.1)
        self.outcome_bias = _bias(3)
        self.to_scores = _weights(HIDDEN, 3, gain=0.1)
        self.scores_bias = _bias(3)
        self.to_ownership = _weights(HEAD, 1, gain=0.1)

    def forward(self, planes: Tensor, globals_: Tensor) -> Output:
        stem = nn.functional.pad(self.stem, (0, 0, 0, PLANE_BITS - PLANES))
        trunk = (
            convolve(planes, planes.new_zeros(PLANE_BITS), stem) + (globals_ @ self.globals)[:, None, None]
        )
        tip = (self.trunk(trunk) + self.tip_bias).relu_()

        heads = tip @ torch.cat([self.policy, self.policy_pool, self.value], 1)
        policy, aside, value = torch.split(heads, [HEAD, POOLED, HEAD], 3)
        summary = _pool((aside + self.policy_pool_bias).relu_(), maxima=True)
        policy = (policy + (summary @ self.policy_shift + self.policy_bias)[:, None, None]).relu_()

        value = (value + self.value_bias).relu_()
        hidden = torch.relu(_pool(value, maxima=False) @ self.hidden + self.hidden_bias)
        score, deviation, lead = (hidden @ self.to_scores + self.scores_bias).unbind(1)
        return Output(
            policy=torch.cat([(policy @ self.to_points).flatten(1), summary @ self.to_pass], 1),
            outcome=hidden @ self.to_outcome + self.outcome_bias,
            scores=torch.stack([score, nn.functional.softplus(deviation), lead], 1) * SCORE_UNIT,
            ownership=(value @ self.to_ownership).flatten(1),
        )
