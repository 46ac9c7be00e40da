"""The file that kalpa loads: a line with the format's version, then a gzipped model in KataGo's format 8."""

import gzip
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from model import GLOBALS, PLANES, POOLED, Model

_FIRST_LINE = b"kalpa-network 1\n"
_MARK = b"@BIN@"

# Words, or a view of some of the model's weights. Writing and reading follow the same list of these.
_Parts = Iterator[str | Tensor]


def _convolution(name: str, weights: Tensor) -> _Parts:
    side = 3 if weights.dim() == 3 else 1
    yield from (f"{name} {side} {side} {weights.shape[-2]} {weights.shape[-1]} 1 1", weights)


def _matrix(name: str, weights: Tensor) -> _Parts:
    yield from (f"{name} {weights.shape[0]} {weights.shape[1]}", weights)


def _dense(name: str, weights: Tensor, bias: Tensor) -> _Parts:
    yield from _matrix(name, weights)
    yield from (f"{name}/bias {len(bias)}", bias)


def _activation(name: str, bias: Tensor) -> _Parts:
    """A bias and a ReLU, as a batch norm whose variance and epsilon add up to one."""
    yield f"{name}/norm {len(bias)} 0.5 0 1"
    yield from (torch.zeros_like(bias), torch.full_like(bias, 0.5), bias, f"{name}/relu")


def _parts(model: Model, scores: Tensor, scores_bias: Tensor) -> _Parts:
    blocks, channels = len(model.blocks), model.channels
    yield f"kalpa-b{blocks}c{channels} 8 {PLANES} {GLOBALS}"
    yield f"trunk {blocks} {channels} {channels} {channels - POOLED} {POOLED} {POOLED}"
    yield from _convolution("stem", model.stem)
    yield from _matrix("globals", model.globals)
    for index, block in enumerate(model.blocks):
        name, kept = f"block{index}", channels - block.pooled
        yield f"{'gpool' if block.pooled else 'ordinary'}_block {name}"
        yield from _activation(f"{name}/entry", block.entry_bias)
        yield from _convolution(f"{name}/first", block.first[..., :kept])
        if block.pooled:
            yield from _convolution(f"{name}/pool", block.first[..., kept:])
            yield from _activation(f"{name}/pool", block.pool_bias)
            yield from _matrix(f"{name}/shift", block.to_shift)
        yield from _activation(f"{name}/middle", block.middle_bias)
        yield from _convolution(f"{name}/last", block.last)
    yield from _activation("tip", model.tip_bias)

    yield "policy_head"
    yield from _convolution("policy", model.policy)
    yield from _convolution("policy/pool", model.policy_pool)
    yield from _activation("policy/pool", model.policy_pool_bias)
    yield from _matrix("policy/shift", model.policy_shift)
    yield from _activation("policy", model.policy_bias)
    yield from _convolution("points", model.to_points)
    yield from _matrix("pass", model.to_pass)

    yield "value_head"
    yield from _convolution("value", model.value)
    yield from _activation("value", model.value_bias)
    yield from _dense("hidden", model.hidden, model.hidden_bias)
    yield "hidden/relu"
    yield from _dense("outcome", model.to_outcome, model.outcome_bias)
    yield from _dense("scores", scores, scores_bias)
    yield from _convolution("ownership", model.to_ownership)


def _padded_scores(model: Model) -> tuple[Tensor, Tensor]:
    """The format has a fourth score output, which nothing reads."""
    pad = torch.nn.functional.pad
    return pad(model.to_scores, (0, 1)), pad(model.scores_bias, (0, 1))


@torch.no_grad()
def save(model: Model, path: Path) -> None:
    """Replaces `path` in one step. Weights are rounded to half precision, so that they compress well."""
    chunks = []
    for part in _parts(model, *_padded_scores(model)):
        if isinstance(part, str):
            chunks.append(part.encode())
        elif part.half().isfinite().all():
            chunks.append(_MARK + part.half().cpu().numpy().astype("<f4").tobytes())
        else:
            raise ValueError("training has diverged: try a lower --rate")
    draft = path.with_name(path.name + ".draft")
    draft.write_bytes(_FIRST_LINE + gzip.compress(b"\n".join([*chunks, b""]), 6, mtime=0))
    draft.replace(path)


@torch.no_grad()
def load(path: Path) -> Model:
    """Reads what `save` wrote."""
    data = path.read_bytes()
    if not data.startswith(_FIRST_LINE):
        raise ValueError(f"{path} does not start with {_FIRST_LINE.decode()!r}")
    data = gzip.decompress(data.removeprefix(_FIRST_LINE))
    shape = re.match(rb"kalpa-b(\d\d?)c(\d{2,3}) ", data)
    if not shape:
        raise ValueError(f"{path} was not made by this trainer")
    model = Model(int(shape[1]), int(shape[2]))
    scores, scores_bias = _padded_scores(model)
    offset = 0
    for part in _parts(model, scores, scores_bias):
        expected = part.encode() if isinstance(part, str) else _MARK
        if not data.startswith(expected, offset):
            raise ValueError(f"{path} lacks {expected.decode()!r} at byte {offset} of its model")
        offset += len(expected)
        if not isinstance(part, str):
            part.copy_(torch.tensor(np.frombuffer(data, "<f4", part.numel(), offset)).view(part.shape))
            offset += 4 * part.numel()
        offset += 1
    model.to_scores.copy_(scores[:, :3])
    model.scores_bias.copy_(scores_bias[:3])
    return model
