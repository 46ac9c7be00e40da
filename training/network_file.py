"""Reads networks in KataGo's format, as kalpa's own reader does, and writes kalpa's: a line, then such a model, gzipped."""

import gzip
import math
import re
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from model import (
    ACTIVATIONS,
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
    RmsTip,
    ValueHead,
)

# The model version that is written.
VERSION = 15
_FIRST_LINE = b"kalpa-network 1\n"
_MARK = b"@BIN@"
_WORD = re.compile(rb"\s*(@BIN@|\S+)")
# Larger tensors are rounded to bfloat16, in which a GPU has trained them. That halves the file.
_MOST_EXACT = 4096


def load(path: Path) -> Model:
    try:
        data = path.read_bytes().removeprefix(_FIRST_LINE)
        return _Reader(gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data).model()
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise ValueError(f"{path} is no network that can be read: {error}") from error


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._offset, self._version = data, 0, 0

    def word(self) -> str:
        found = _WORD.match(self._data, self._offset)
        if not found:
            raise ValueError("it ends too soon")
        self._offset = found.end()
        return found[1][:1024].decode()

    def numbers(self, count: int) -> list[int]:
        return [int(self.word()) for _ in range(count)]

    def named(self, count: int) -> list[int]:
        """Skips a layer's name, and reads the numbers after it."""
        self.word()
        return self.numbers(count)

    def zeros(self, count: int) -> None:
        if any(self.numbers(count)):
            raise ValueError("it uses an option that is not supported")

    def weights(self, *shape: int) -> nn.Parameter:
        count, first = math.prod(shape), self.word()
        if first == _MARK.decode():
            values = np.frombuffer(self._data, "<f4", count, self._offset)
            self._offset += 4 * count
        else:
            values = np.array([first, *(self.word() for _ in range(count - 1))], np.float32)
        # Arithmetic on subnormal numbers is very slow.
        return nn.Parameter(torch.tensor(np.where(abs(values) < 1e-12, 0, values).reshape(shape)))

    def matrix(self) -> nn.Parameter:
        return self.weights(*self.named(2))

    def convolution(self) -> nn.Parameter:
        height, width, inputs, outputs, *dilations = self.named(6)
        if height != width or dilations != [1, 1]:
            raise ValueError("it has an oblong or dilated convolution")
        return self.weights(width * width, inputs, outputs) if width > 1 else self.weights(inputs, outputs)

    def activation(self) -> str:
        self.word()
        activation = self.word().removeprefix("ACTIVATION_") if self._version >= 11 else "RELU"
        if activation not in ACTIVATIONS:
            raise ValueError(f"it has the activation {activation:.40}")
        return activation

    @torch.no_grad()
    def norm(self) -> Norm:
        (channels,), epsilon, (has_scale, has_bias) = self.named(1), float(self.word()), self.numbers(2)
        mean, variance = self.weights(channels), self.weights(channels)
        scale = (self.weights(channels) if has_scale else 1.0) / (variance + epsilon).sqrt()
        bias = nn.Parameter((self.weights(channels) if has_bias else 0.0) - scale * mean)
        return Norm(None if (scale == 1).all() else nn.Parameter(scale), bias, self.activation())

    def rms_norm(self) -> RmsNorm:
        (channels,), epsilon = self.named(1), float(self.word())
        return RmsNorm(self.weights(channels), epsilon)

    def rms_tip(self) -> RmsTip:
        (channels,), epsilon, (whole_board,) = self.named(1), float(self.word()), self.numbers(1)
        self.zeros(1)
        norm = Norm(self.weights(channels), self.weights(channels), self.activation())
        return RmsTip(epsilon, bool(whole_board), norm)

    def dense(self, *, activated: bool) -> Layer:
        weights, bias = self.matrix(), self.weights(*self.named(1))
        return Layer(weights, Norm(None, bias, self.activation() if activated else "IDENTITY"))

    def layer(self) -> Layer:
        return Layer(self.convolution(), self.norm())

    def pooled_layer(self) -> PooledLayer:
        return PooledLayer(self.convolution(), self.layer(), self.matrix(), self.norm())

    def blocks(self, count: int) -> nn.Sequential:
        return nn.Sequential(*(self.block() for _ in range(count)))

    def block(self) -> nn.Module:
        kind, _name = self.word(), self.word()
        match kind:
            case "ordinary_block":
                return Residual(self.norm(), self.layer(), self.convolution())
            case "gpool_block":
                return Residual(self.norm(), self.pooled_layer(), self.convolution())
            case "nested_bottleneck_block":
                (count,) = self.numbers(1)
                return Nested(
                    self.norm(), self.convolution(), self.blocks(count), self.norm(), self.convolution()
                )
            case "transformer_attention_block":
                return self.attention()
            case "transformer_ffn_block" if self.numbers(3)[2]:
                return FeedForward(self.rms_norm(), self.matrix(), self.matrix(), self.matrix())
        raise ValueError(f"it has a block of kind {kind:.40} that is not supported")

    @torch.no_grad()
    def attention(self) -> Attention:
        """Heads that share their keys and values get a copy each."""
        heads, shared, key_size, _, rotated, learnt = self.numbers(6)
        entry, (queries, keys, values, last) = self.rms_norm(), (self.matrix() for _ in range(4))
        pairs = key_size // 2
        rotations: Tensor = torch.zeros(shared, pairs, 2)
        if rotated and learnt:
            rotations = self.weights(*self.named(3))
        elif rotated:
            # Half of the pairs follow the line and half the column, ever more slowly.
            self.word()
            speeds = float(self.word()) ** (-2 * torch.arange(pairs) / pairs)
            rotations[:, : pairs // 2, 1] = speeds[: pairs // 2]
            rotations[:, pairs // 2 :, 0] = speeds[: pairs - pairs // 2]

        def copied(weights: Tensor) -> nn.Parameter:
            by_head = weights.reshape(*weights.shape[:-1], shared, -1)
            return nn.Parameter(by_head.repeat_interleave(heads // shared, -2).flatten(-2))

        return Attention(
            heads, entry, queries, copied(keys), copied(values), last, copied(rotations.flatten())
        )

    def model(self) -> Model:
        name, (version, *inputs) = self.word(), self.numbers(3)
        if not 8 <= version <= 17 or inputs != [PLANES, GLOBALS]:
            raise ValueError(f"it has model version {version}, and only versions 8 to 17 can be read")
        self._version = version
        multipliers = Multipliers(*(float(self.word()) for _ in range(7 if version >= 13 else 0)))
        if version >= 15:
            self.zeros(8)
        depth, *_ = self.named(6)
        has_rms_tip = version >= 15 and self.numbers(1) == [1]
        self.zeros(5 if version >= 15 else 0)
        trunk = self.convolution(), self.matrix(), self.blocks(depth)
        tip = self.rms_tip() if has_rms_tip else self.norm()
        self.named(4 if version >= 17 else 0)
        first, to_points = self.pooled_layer(), self.convolution()
        policy = PolicyHead(
            first, to_points, self.dense(activated=True) if version >= 15 else None, self.matrix()
        )
        self.named(3 if version >= 17 else 0)
        layers = (
            self.layer(),
            self.dense(activated=True),
            self.dense(activated=False),
            self.dense(activated=False),
        )
        return Model(name, version, multipliers, *trunk, tip, policy, ValueHead(*layers, self.convolution()))


def encode(model: Model) -> bytes:
    """The file of a model of this `VERSION`."""
    chunks = []
    for part in _model(model):
        if isinstance(part, str):
            chunks.append(part.encode())
            continue
        weights = part.detach().cpu()
        if not weights.isfinite().all():
            raise ValueError("training has diverged: try a lower --rate")
        weights = weights.bfloat16().float() if weights.numel() > _MOST_EXACT else weights
        chunks.append(_MARK + weights.numpy().astype("<f4").tobytes())
    return _FIRST_LINE + gzip.compress(b"\n".join([*chunks, b""]), 6, mtime=0)


# Words and weights, in the file's order.
_Parts = Iterator[str | Tensor]


def _matrix(weights: Tensor) -> _Parts:
    yield from (f"matrix {weights.shape[0]} {weights.shape[1]}", weights)


def _convolution(weights: Tensor) -> _Parts:
    side = math.isqrt(len(weights)) if weights.dim() == 3 else 1
    yield from (f"convolution {side} {side} {weights.shape[-2]} {weights.shape[-1]} 1 1", weights)


def _activation(norm: Norm) -> str:
    return f"activation ACTIVATION_{norm.activation}"


def _norm(norm: Norm) -> _Parts:
    """A batch norm whose variance and epsilon add up to one."""
    yield f"norm {len(norm.bias)} 0.5 {int(norm.scale is not None)} 1"
    yield from (torch.zeros_like(norm.bias), torch.full_like(norm.bias, 0.5))
    yield from [] if norm.scale is None else [norm.scale]
    yield from (norm.bias, _activation(norm))


def _dense(layer: Layer, *, activated: bool) -> _Parts:
    yield from (*_matrix(layer.weights), f"bias {len(layer.norm.bias)}", layer.norm.bias)
    yield from [_activation(layer.norm)] if activated else []


def _layer(layer: Layer | PooledLayer) -> _Parts:
    yield from _convolution(layer.weights)
    if isinstance(layer, PooledLayer):
        yield from (*_layer(layer.branch), *_matrix(layer.to_shift))
    yield from _norm(layer.norm)


def _projections(entry: RmsNorm, *matrices: Tensor) -> _Parts:
    yield from (f"norm {len(entry.scale)} {entry.epsilon}", entry.scale)
    for matrix in matrices:
        yield from _matrix(matrix)


def _blocks(blocks: nn.Sequential) -> _Parts:
    for index, block in enumerate(blocks):
        match block:
            case Residual():
                yield f"{'gpool' if isinstance(block.first, PooledLayer) else 'ordinary'}_block block{index}"
                yield from (*_norm(block.entry), *_layer(block.first), *_convolution(block.last))
            case Nested():
                yield f"nested_bottleneck_block block{index} {len(block.blocks)}"
                yield from (*_norm(block.entry), *_convolution(block.narrow), *_blocks(block.blocks))
                yield from (*_norm(block.exit), *_convolution(block.widen))
            case FeedForward():
                yield f"transformer_ffn_block block{index} {block.values.shape[0]} {block.values.shape[1]} 1"
                yield from _projections(block.entry, block.values, block.gates, block.last)
            case Attention(heads=heads):
                key_size, value_size = block.keys.shape[1] // heads, block.values.shape[1] // heads
                yield f"transformer_attention_block block{index} {heads} {heads} {key_size} {value_size} 1 1"
                yield from _projections(block.entry, block.queries, block.keys, block.values, block.last)
                yield from (f"rotations {heads} {key_size // 2} 2", block.rotations)


def _model(model: Model) -> _Parts:
    policy, value, tip, channels = model.policy, model.value, model.tip, model.stem.shape[-1]
    assert model.version == VERSION and policy.pass_hidden is not None
    yield f"{model.name} {VERSION} {PLANES} {GLOBALS} {' '.join(map(str, model.multipliers))}{' 0' * 8}"
    yield f"trunk {len(model.blocks)}{f' {channels}' * 5} {int(isinstance(tip, RmsTip))}{' 0' * 5}"
    yield from (*_convolution(model.stem), *_matrix(model.from_globals), *_blocks(model.blocks))
    if isinstance(tip, RmsTip):
        assert tip.norm.scale is not None
        yield f"tip {channels} {tip.epsilon} {int(tip.whole_board)} 0"
        yield from (tip.norm.scale, tip.norm.bias, _activation(tip.norm))
    else:
        yield from _norm(tip)
    yield from ("policy_head", *_layer(policy.first), *_convolution(policy.to_points))
    yield from (*_dense(policy.pass_hidden, activated=True), *_matrix(policy.to_pass))
    yield from ("value_head", *_layer(value.first), *_dense(value.hidden, activated=True))
    yield from (*_dense(value.outcome, activated=False), *_dense(value.scores, activated=False))
    yield from _convolution(value.to_ownership)
