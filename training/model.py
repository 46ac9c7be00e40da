"""Every layer that KataGo's format can describe, so that one class serves as the teacher and as the student.

Tensors are indexed by board, line, column and channel, and a batch holds boards of one size. Weights are in single
precision and in the file's order, with outputs last. The trunk runs in the precision of the planes that it is given.
No layer reads a value back from the device, so a pass can be recorded as a CUDA graph.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn import functional

PLANES = 22
GLOBALS = 19
# Global inputs. A game can end with no result only without the first or with the second.
_SUPERKO, _TERRITORY = 6, 9
ACTIVATIONS: dict[str, Callable[[Tensor], Tensor]] = {
    "IDENTITY": lambda x: x,
    "RELU": functional.relu,
    "MISH": functional.mish,
    "SILU": functional.silu,
}


class Output(NamedTuple):
    """A network's opinion, for the side to move."""

    policy: Tensor  # Logits for each point, then for passing.
    optimistic: Tensor  # The same, for the moves that would turn out unexpectedly well.
    outcome: Tensor  # Logits of a win, a loss and no result.
    scores: Tensor  # The final margin, its standard deviation and the lead, in points.
    errors: (
        Tensor  # The time until the outcome is known, and the short-term errors of value and score. Or -1.
    )
    ownership: Tensor  # The inverse hyperbolic tangent of each point's expected owner.


class Multipliers(NamedTuple):
    """What turns the score head's outputs into points, moves and probabilities."""

    unused: float = 20.0
    score: float = 20.0
    deviation: float = 20.0
    lead: float = 20.0
    time_left: float = 40.0
    value_error: float = 0.25
    score_error: float = 30.0


@dataclass(eq=False)
class Module(nn.Module):
    """A module whose fields are declared as a dataclass's are."""

    def __new__(cls, *_: object, **__: object) -> Self:
        module = super().__new__(cls)
        nn.Module.__init__(module)
        return module


def convolve(x: Tensor, weights: Tensor) -> Tensor:
    """`weights` are a matrix, or one for each tap of a square filter."""
    if weights.dim() == 2:
        return x @ weights.to(x.dtype)
    side = math.isqrt(len(weights))
    kernel = weights.view(side, side, *weights.shape[1:]).permute(3, 2, 0, 1)
    kernel = kernel.to(x.dtype, memory_format=torch.channels_last)
    return functional.conv2d(x.permute(0, 3, 1, 2), kernel, padding=side // 2).permute(0, 2, 3, 1)


def pool(x: Tensor, *, maxima: bool) -> Tensor:
    """Each channel's mean, the mean scaled by the board's size, and the maximum or another such scaling."""
    points = x.flatten(1, 2)
    size = (math.sqrt(points.shape[1]) - 14) / 10
    mean = points.mean(1, dtype=torch.float32)
    third = points.max(1).values.float() if maxima else mean * (size * size - 0.1)
    return torch.cat([mean, mean * size, third], 1)


@dataclass(eq=False)
class Norm(Module):
    """A fixed scale, if any, and a bias for each channel. Then an activation."""

    scale: nn.Parameter | None
    bias: nn.Parameter
    activation: str

    def forward(self, x: Tensor, shift: Tensor | None = None) -> Tensor:
        """A `shift` has a row for each board, which is added first."""
        bias: Tensor = self.bias
        if shift is not None:
            bias = (bias + (shift if self.scale is None else shift * self.scale))[:, None, None]
        bias = bias.to(x.dtype)
        x = x + bias if self.scale is None else torch.addcmul(bias, x, self.scale.to(x.dtype))
        return ACTIVATIONS[self.activation](x)


@dataclass(eq=False)
class RmsNorm(Module):
    scale: nn.Parameter
    epsilon: float

    def forward(self, x: Tensor) -> Tensor:
        return functional.rms_norm(x, [x.shape[-1]], self.scale.to(x.dtype), self.epsilon)


@dataclass(eq=False)
class RmsTip(Module):
    """Division by the root mean square of a point or of the whole board, between the trunk and the heads."""

    epsilon: float
    whole_board: bool
    norm: Norm

    def forward(self, x: Tensor) -> Tensor:
        shape = list(x.shape[1:] if self.whole_board else x.shape[-1:])
        return self.norm.forward(functional.rms_norm(x, shape, None, self.epsilon))


@dataclass(eq=False)
class Layer(Module):
    weights: nn.Parameter
    norm: Norm

    def forward(self, x: Tensor) -> Tensor:
        return self.norm.forward(convolve(x, self.weights))


@dataclass(eq=False)
class PooledLayer(Module):
    """A layer whose channels are shifted by a summary of the whole board, made by a side branch."""

    weights: nn.Parameter
    branch: Layer
    to_shift: nn.Parameter
    norm: Norm

    def with_summary(self, x: Tensor) -> tuple[Tensor, Tensor]:
        summary = pool(self.branch.forward(x), maxima=True)
        return self.norm.forward(convolve(x, self.weights), summary @ self.to_shift), summary

    def forward(self, x: Tensor) -> Tensor:
        return self.with_summary(x)[0]


@dataclass(eq=False)
class Residual(Module):
    entry: Norm
    first: Layer | PooledLayer
    last: nn.Parameter

    def forward(self, trunk: Tensor) -> Tensor:
        return trunk + convolve(self.first.forward(self.entry.forward(trunk)), self.last)


@dataclass(eq=False)
class Nested(Module):
    """Blocks on a narrower trunk of their own."""

    entry: Norm
    narrow: nn.Parameter
    blocks: nn.Sequential
    exit: Norm
    widen: nn.Parameter

    def forward(self, trunk: Tensor) -> Tensor:
        inner = self.blocks(convolve(self.entry.forward(trunk), self.narrow))
        return trunk + convolve(self.exit.forward(inner), self.widen)


@dataclass(eq=False)
class FeedForward(Module):
    entry: RmsNorm
    values: nn.Parameter
    gates: nn.Parameter
    last: nn.Parameter

    def forward(self, trunk: Tensor) -> Tensor:
        x = self.entry.forward(trunk)
        hidden = functional.silu(convolve(x, self.values)) * convolve(x, self.gates)
        return trunk + convolve(hidden, self.last)


@dataclass(eq=False)
class Attention(Module):
    heads: int
    entry: RmsNorm
    queries: nn.Parameter
    keys: nn.Parameter
    values: nn.Parameter
    last: nn.Parameter
    # For each pair of key channels, how far it turns for each column and then for each line, in radians.
    rotations: nn.Parameter

    def forward(self, trunk: Tensor) -> Tensor:
        _, lines, columns, _ = trunk.shape
        x = self.entry.forward(trunk)
        steps = torch.arange(max(lines, columns), device=x.device)[:, None]
        angles = steps[:columns] * self.rotations[0::2] + steps[:lines, None] * self.rotations[1::2]
        # Queries and keys are made side by side, and both channels of a pair have its angle.
        angles = angles[:, :, None, :, None].expand(-1, -1, 2, -1, 2).flatten(2)
        weights = torch.cat([self.queries, self.keys], 1)
        # On a GPU, a second product makes the pairs' quarter turns faster than shuffling the channels would.
        turned = torch.stack([-weights[:, 1::2], weights[:, 0::2]], 2).flatten(1)
        both = convolve(x, weights) * angles.cos().to(x.dtype)
        both = torch.addcmul(both, convolve(x, turned), angles.sin().to(x.dtype))
        queries, keys, values = (
            part.view(len(x), lines * columns, self.heads, -1).transpose(1, 2)
            for part in (*both.chunk(2, 3), convolve(x, self.values))
        )
        mixed = functional.scaled_dot_product_attention(queries, keys, values)
        return trunk + convolve(mixed.transpose(1, 2).reshape(*trunk.shape[:3], -1), self.last)


@dataclass(eq=False)
class PolicyHead(Module):
    """Output 0 is the policy, and output 1, if there is one, the optimistic policy."""

    first: PooledLayer
    to_points: nn.Parameter
    pass_hidden: Layer | None
    to_pass: nn.Parameter

    def forward(self, tip: Tensor) -> Tensor:
        x, summary = self.first.with_summary(tip)
        if self.pass_hidden is not None:
            summary = self.pass_hidden.forward(summary)
        points = convolve(x.float(), self.to_points).flatten(1, 2)
        return torch.cat([points, (summary @ self.to_pass)[:, None]], 1)


@dataclass(eq=False)
class ValueHead(Module):
    first: Layer
    hidden: Layer
    outcome: Layer
    scores: Layer
    to_ownership: nn.Parameter


@dataclass(eq=False)
class Model(Module):
    name: str
    version: int
    multipliers: Multipliers
    stem: nn.Parameter
    from_globals: nn.Parameter
    blocks: nn.Sequential
    tip: Norm | RmsTip
    policy: PolicyHead
    value: ValueHead

    def forward(self, planes: Tensor, globals_: Tensor) -> Output:
        shift = (globals_ @ self.from_globals).to(planes.dtype)
        tip = self.tip.forward(self.blocks(convolve(planes, self.stem) + shift[:, None, None]))
        policies = self.policy.forward(tip)
        x = self.value.first.forward(tip)
        hidden = self.value.hidden.forward(pool(x, maxima=False))
        raw, by = self.value.scores.forward(hidden).unbind(1), self.multipliers
        scores = [raw[0] * by.score, functional.softplus(raw[1]) * by.deviation, raw[2] * by.lead]
        win, loss, no_result = self.value.outcome.forward(hidden).unbind(1)
        has_result = (globals_[:, _SUPERKO] != 0) & (globals_[:, _TERRITORY] == 0)
        return Output(
            policy=policies[:, :, 0],
            optimistic=policies[:, :, min(1, policies.shape[2] - 1)],
            outcome=torch.stack([win, loss, no_result.masked_fill(has_result, -1e4)], 1),
            scores=torch.stack(scores, 1),
            errors=torch.stack(self._errors(raw), 1),
            ownership=convolve(x.float(), self.value.to_ownership).flatten(1),
        )

    def _errors(self, raw: tuple[Tensor, ...]) -> list[Tensor]:
        softplus, by = functional.softplus, self.multipliers
        if self.version < 9:
            return [torch.full_like(raw[0], -1.0)] * 3
        pairs = [(raw[4], by.value_error), (raw[5], by.score_error)]
        if self.version >= 14:
            errors = [softplus(x / 2) * math.sqrt(multiplier) for x, multiplier in pairs]
        elif self.version >= 10:
            errors = [(softplus(x) * multiplier).sqrt() for x, multiplier in pairs]
        else:
            errors = [softplus(raw[4]), softplus(raw[5]) * 10]
        return [softplus(raw[3]) * by.time_left, *errors]
