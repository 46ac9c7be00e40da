"""SOAP (Vyas and others, 2024): Adam, in the eigenbasis of the gradient's covariance along each axis of a tensor.

Tensors of one shape are stacked, so that a step is a few large operations. All state is changed in place, so that a step
can be recorded as a CUDA graph. The eigenvectors, which a GPU finds slowly, are found by a thread on the processor.
"""

import math
from concurrent.futures import Future, ThreadPoolExecutor

import torch
from torch import Tensor

_MOMENTUM = 0.95
_MEMORY = 0.99
_STEPS_PER_BASIS = 32
_DECAY = 0.1


def _rotate(x: Tensor, bases: list[Tensor]) -> Tensor:
    """Each product consumes the first axis of a tensor and appends it, so after the last they are in order again."""
    shape = x.shape
    for basis in bases:
        x = x.reshape(*basis.shape[:2], -1).mT @ basis
    return x.reshape(shape)


def _eigenvectors(covariances: list[list[Tensor]]) -> list[list[Tensor]]:
    return [[torch.linalg.eigh(each.double())[1].float() for each in stack] for stack in covariances]


class _Stack:
    """Tensors of one shape. For vectors, this is plain Adam without weight decay."""

    def __init__(self, weights: Tensor, gradient: Tensor) -> None:
        self._weights, self._gradient = weights, gradient
        # Both moments are kept in the rotated space.
        self._mean, self._square = torch.zeros_like(weights), torch.zeros_like(weights)
        axes = weights.shape[1:] if weights.dim() > 2 else ()
        self.covariances = [weights.new_zeros(len(weights), size, size) for size in axes]
        self._bases = [torch.eye(size, device=weights.device).repeat(len(weights), 1, 1) for size in axes]

    def step(self, length: Tensor, shrinkage: Tensor) -> None:
        for axis, covariance in enumerate(self.covariances, 1):
            rows = self._gradient.movedim(axis, 1).flatten(2)
            covariance.baddbmm_(rows, rows.mT, beta=_MEMORY, alpha=1 - _MEMORY)
        rotated = _rotate(self._gradient, self._bases)
        self._mean.lerp_(rotated, 1 - _MOMENTUM)
        self._square.lerp_(rotated.square(), 1 - _MEMORY)
        update = _rotate(self._mean / self._square.sqrt().add_(1e-9), [basis.mT for basis in self._bases])
        if self._bases:
            self._weights.mul_(shrinkage)
        self._weights.sub_(update * length)

    def change_bases(self, bases: list[Tensor]) -> None:
        bases = [basis.to(self._weights.device) for basis in bases]
        changes = [old.mT @ new for old, new in zip(self._bases, bases, strict=True)]
        self._mean.copy_(_rotate(self._mean, changes))
        # Variances mix by the squares of the coefficients.
        self._square.copy_(_rotate(self._square, [change.square() for change in changes]))
        for old, new in zip(self._bases, bases, strict=True):
            old.copy_(new)


class Soap:
    def __init__(self, stacks: list[tuple[Tensor, Tensor]]) -> None:
        """Each stack is the weights of one shape, and the tensor in which their gradients are left for a step."""
        self._stacks = [_Stack(weights, gradient) for weights, gradient in stacks]
        # The other cores are busy, and a library that spread small matrices over them would wait for each.
        self._thread = ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,))
        self._coming: Future[list[list[Tensor]]] | None = None

    def step(self, rate: Tensor, steps: Tensor) -> None:
        """`steps` counts this one."""
        squares, means = (1 - (steps * math.log(decay)).exp() for decay in (_MEMORY, _MOMENTUM))
        length = rate * squares.sqrt() / means
        shrinkage = 1 - rate * _DECAY
        for stack in self._stacks:
            stack.step(length, shrinkage)

    def renew_bases(self, steps: int) -> None:
        """Now and then, takes the bases that were asked for last time and asks for the next. At first it is oftener."""
        if steps % _STEPS_PER_BASIS and steps.bit_count() > 1:
            return
        if self._coming:
            for stack, bases in zip(self._stacks, self._coming.result(), strict=True):
                stack.change_bases(bases)
        covariances = [[each.to("cpu", copy=True) for each in stack.covariances] for stack in self._stacks]
        self._coming = self._thread.submit(_eigenvectors, covariances)
