"""Students: new ones of a given shape, and older networks brought up to the version that is trained.

A shape is the trunk's channels, a colon, and a letter for each block: `r` for two convolutions, `p` for the same with
pooling over the board, `a` for attention and `f` for a gated feed-forward layer. Brackets put blocks on a trunk of half
the width, as in `128:(rr)(par)`.
"""

import math
import re
from collections.abc import Iterator

import torch
from torch import nn

from model import (
    GLOBALS,
    PLANES,
    Attention,
    FeedForward,
    Layer,
    Model,
    Multipliers,
    Nested,
    Norm,
    PolicyHead,
    PooledLayer,
    Residual,
    RmsNorm,
    ValueHead,
)
from network_file import VERSION

# Each fits in 4 MB, and costs kalpa no more than b10c128 does.
CANDIDATES = ["96:rrprrprrprrr", "96:rrrarprarrrrr", "160:(rr)(rp)(rar)(rr)(rar)(rr)"]

_SHAPE = re.compile(r"([1-9]\d\d?):((?:[rpaf]|\([rpaf]+\))+)")
_HEAD = 32
_HIDDEN = 96
_KEY_SIZE = 32
# The global inputs that tell of playoutDoublingAdvantage.
_DOUBLINGS = slice(15, 17)
# The outputs for the time left and the errors start at about 10 moves, 0.15 of a win and 2 points.
_ERROR_BIASES = [-1.2, -2.0, -1.6]


def _weights(*shape: int, gain: float = 1.0) -> nn.Parameter:
    """Weights that keep the variance of their input through a ReLU, times `gain`."""
    return nn.Parameter(torch.randn(shape) * gain * math.sqrt(2 / math.prod(shape[:-1])))


def _norm(channels: int, activation: str = "RELU") -> Norm:
    return Norm(None, nn.Parameter(torch.zeros(channels)), activation)


def _layer(*shape: int, gain: float = 1.0, activation: str = "RELU") -> Layer:
    return Layer(_weights(*shape, gain=gain), _norm(shape[-1], activation))


def _pooled_layer(*inputs: int, outputs: int, pooled: int) -> PooledLayer:
    to_shift = _weights(3 * pooled, outputs, gain=0.2)
    return PooledLayer(_weights(*inputs, outputs), _layer(*inputs, pooled), to_shift, _norm(outputs))


def _attention(channels: int, entry: RmsNorm) -> Attention:
    heads = max(2, channels // 48)
    width = heads * _KEY_SIZE
    # Fast pairs tell neighbouring points apart, and slow ones hardly turn across the board.
    speeds = torch.logspace(0, -1.7, _KEY_SIZE // 2).repeat(heads)
    rotations = torch.view_as_real(torch.polar(speeds, torch.rand(len(speeds)) * math.tau)).flatten()
    queries, keys, values = (_weights(channels, width, gain=0.7) for _ in range(3))
    last = _weights(width, channels, gain=0.2)
    return Attention(heads, entry, queries, keys, values, last, nn.Parameter(rotations))


def _blocks(letters: str, channels: int) -> Iterator[nn.Module]:
    if channels < 16 or channels % 8:
        raise ValueError(f"a trunk's channels must be a multiple of 8 from 16 up, and not {channels}")
    half, pooled = channels // 2, min(16, channels // 2)
    for inner, letter in re.findall(r"\((\w+)\)|(\w)", letters):
        entry = RmsNorm(nn.Parameter(torch.ones(channels)), 1e-6)
        match letter:
            case "r":
                last = _weights(9, channels, channels, gain=0.3)
                yield Residual(_norm(channels), _layer(9, channels, channels), last)
            case "p":
                first = _pooled_layer(9, channels, outputs=channels - pooled, pooled=pooled)
                yield Residual(_norm(channels), first, _weights(9, channels - pooled, channels, gain=0.3))
            case "a":
                yield _attention(channels, entry)
            case "f":
                values, gates = (_weights(channels, 2 * channels, gain=0.7) for _ in range(2))
                yield FeedForward(entry, values, gates, _weights(2 * channels, channels, gain=0.2))
            case _:
                blocks, widen = nn.Sequential(*_blocks(inner, half)), _weights(half, channels, gain=0.3)
                yield Nested(_norm(channels), _weights(channels, half), blocks, _norm(half), widen)


def create(shape: str) -> Model:
    """A network with random weights. It has no batch norm, so its file is all there is to resume from."""
    parts = _SHAPE.fullmatch(shape)
    if not parts:
        raise ValueError(f"{shape!r} is not a shape such as {CANDIDATES[0]!r}")
    channels = int(parts[1])
    policy = PolicyHead(
        _pooled_layer(channels, outputs=_HEAD, pooled=16),
        _weights(_HEAD, 2, gain=0.3),
        _layer(3 * 16, _HEAD, gain=0.5),
        _weights(_HEAD, 2, gain=0.1),
    )
    outcome, scores = (_layer(_HIDDEN, outputs, gain=0.1, activation="IDENTITY") for outputs in (3, 6))
    scores.norm.bias.data[3:] = torch.tensor(_ERROR_BIASES)
    layers = _layer(channels, _HEAD), _layer(3 * _HEAD, _HIDDEN), outcome, scores
    value = ValueHead(*layers, _weights(_HEAD, 1, gain=0.1))
    stem, from_globals = _weights(9, PLANES, channels, gain=1.5), _weights(GLOBALS, channels, gain=0.5)
    blocks = nn.Sequential(*_blocks(parts[2], channels))
    # KataGo allows only letters, digits, hyphens and underscores in a name.
    name = f"kalpa-c{channels}-" + "_".join(re.findall(r"\w+", parts[2]))
    return Model(name, VERSION, Multipliers(), stem, from_globals, blocks, _norm(channels), policy, value)


@torch.no_grad()
def upgrade(model: Model) -> Model:
    """Gives `model` the outputs that it lacks, and leaves its policy, value, score and ownership as they were."""
    policy, scores = model.policy, model.value.scores
    policies = [0, min(1, policy.to_pass.shape[1] - 1)]
    policy.to_points = nn.Parameter(policy.to_points[..., policies])
    policy.to_pass = nn.Parameter(policy.to_pass[:, policies])
    if policy.pass_hidden is None:
        channels = len(policy.to_pass)
        policy.pass_hidden = Layer(nn.Parameter(torch.eye(channels)), _norm(channels, "IDENTITY"))
    if model.version < 14:
        scores.weights = nn.Parameter(nn.functional.pad(scores.weights[:, :3], (0, 3)))
        scores.norm.bias = nn.Parameter(torch.cat([scores.norm.bias[:3], torch.tensor(_ERROR_BIASES)]))
    if model.version == 8 and model.name.startswith("kalpa-"):
        # These weights were never trained.
        model.from_globals[_DOUBLINGS] = 0
    model.version = VERSION
    return model
