"""The trunk's convolution, which takes nearly all of the training time.

On a CPU with a C compiler it runs on `winograd.c`, with a quarter of the multiplications. Elsewhere it is PyTorch's.
"""

import ctypes
import functools
import logging
import math
import os
import shlex
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

CHANNEL_MULTIPLE = 16
_LINE = torch.tensor([[6, 0, 0], [-4, -4, -4], [-4, 4, -4], [1, 2, 4], [1, -2, 4], [0, 0, 24]]) / 24
# From a filter's 9 taps to its 36 frequencies.
_TRANSFORM = torch.kron(_LINE, _LINE)


def convolve(x: Tensor, bias: Tensor, weights: Tensor, residual: Tensor | None = None) -> Tensor:
    """The 3x3 convolution of `relu(x + bias)`, plus `residual`.

    `x` is indexed by board, line, column and channel, and `weights` by tap, input and output.
    """
    if x.is_cpu and not any(size % CHANNEL_MULTIPLE for size in weights.shape[1:]) and library():
        fast: Tensor = _Convolution.apply(x, bias, weights, residual)  # type: ignore[no-untyped-call]
        return fast
    return convolve_plainly(x, bias, weights, residual)


def convolve_plainly(x: Tensor, bias: Tensor, weights: Tensor, residual: Tensor | None = None) -> Tensor:
    """`convolve` for any device, and the reference in tests."""
    filters = weights.view(3, 3, *weights.shape[1:]).permute(3, 2, 0, 1)
    y = functional.conv2d(torch.relu(x + bias).permute(0, 3, 1, 2), filters, padding=1).permute(0, 2, 3, 1)
    return y if residual is None else y + residual


@functools.cache
def library() -> ctypes.CDLL | None:
    """Compiles the kernels for this processor, if `$CC` or `cc` can."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        built = str(Path(folder, "winograd.so"))
        flags = ["-O2", "-march=native", "-ffp-contract=fast", "-fno-strict-aliasing", "-shared", "-fPIC"]
        compiler = shlex.split(os.environ.get("CC", "cc"))
        try:
            subprocess.run([*compiler, *flags, "-o", built, Path(__file__).with_suffix(".c")], check=True)
            kernels = ctypes.CDLL(built)
        except (OSError, subprocess.CalledProcessError) as error:
            logging.getLogger(__name__).warning("using PyTorch's slower convolution: %s", error)
            return None
    kernels.scratch_floats.restype = ctypes.c_size_t
    return kernels


@functools.cache
def _tiles(boards: int, lines: int, columns: int, chunk: int) -> Tensor:
    """The row numbers under each 6x6 tile.

    Boards are laid side by side, one empty line apart, so that a tile can straddle them and few places are wasted.
    """
    across = 4 // math.gcd(4, columns + 1)
    down = math.ceil(boards / across)
    rows = torch.arange(boards * lines * columns, dtype=torch.int32).view(boards, lines, columns)
    rows = functional.pad(rows, (1, 0, 1, 0, 0, across * down - boards), value=-1)
    sheet = rows.view(down, across, lines + 1, columns + 1).transpose(1, 2).reshape(down * (lines + 1), -1)
    tiles = functional.pad(sheet, (0, 5, 0, 5), value=-1).unfold(0, 6, 4).unfold(1, 6, 4).reshape(-1, 6, 6)
    tiles = tiles[tiles[:, 1:5, 1:5].amax((1, 2)) >= 0]
    return functional.pad(tiles, (0, 0, 0, 0, 0, -len(tiles) % chunk), value=-1).contiguous()


def _run(name: str, x: Tensor, outputs: int, *tensors: Tensor | None) -> None:
    kernels = library()
    assert kernels is not None
    boards, lines, columns, inputs = x.shape
    tiles = _tiles(boards, lines, columns, kernels.chunk_tiles())
    scratch = torch.empty(kernels.scratch_floats(inputs, outputs))
    arguments = [x, *tensors, scratch]
    assert all(t is None or (t.is_contiguous() and t.dtype == torch.float32) for t in arguments)
    pointers = [ctypes.c_void_p(None if t is None else t.data_ptr()) for t in [tiles, *arguments]]
    getattr(kernels, name)(pointers[0], len(tiles), boards * lines * columns, inputs, outputs, *pointers[1:])


class _Convolution(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, bias: Tensor, weights: Tensor, residual: Tensor | None) -> Tensor:
        x, outputs = x.contiguous(), weights.shape[2]
        ctx.save_for_backward(x, bias, weights)
        y = x.new_empty(*x.shape[:3], outputs)
        residual = None if residual is None else residual.contiguous()
        _run("forward", x, outputs, bias, _TRANSFORM @ weights.flatten(1), residual, y)
        return y

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        x, bias, weights = ctx.saved_tensors
        dy, outputs = gradients[0].contiguous(), weights.shape[2]
        frequencies = x.new_empty(36, weights[0].numel())
        _run("weight_gradient", x, outputs, bias, dy, frequencies)
        dweights = (_TRANSFORM.T @ frequencies).view_as(weights)
        dx = dbias = None
        if any(ctx.needs_input_grad[:2]):
            dx, dbias = torch.empty_like(x), torch.empty_like(bias)
            torch.mm(_TRANSFORM.flip(1), weights.transpose(1, 2).flatten(1), out=frequencies)
            _run("input_gradient", x, outputs, bias, frequencies, dy, dx, dbias)
        return dx, dbias, dweights, dy if ctx.needs_input_grad[3] else None
