"""SOAP (Vyas and others, 2024): Adam, in the eigenbasis of the gradient's covariance along each axis of a tensor."""

import torch
from torch import Tensor

_MOMENTUM = 0.95
_MEMORY = 0.99
_STEPS_PER_BASIS = 20
_DECAY = 0.1


def _rotate(x: Tensor, bases: list[Tensor]) -> Tensor:
    """Each product consumes the first axis and appends it, so after the last they are in order again."""
    shape = x.shape
    for basis in bases:
        x = x.reshape(len(basis), -1).T @ basis
    return x.view(shape)


class Soap:
    """The optimiser of one tensor. For a bias it is plain Adam."""

    def __init__(self, weights: Tensor) -> None:
        self._weights = weights.detach()
        self._steps = 0
        # Both moments are kept in the rotated space.
        self._mean = torch.zeros_like(self._weights)
        self._square = torch.zeros_like(self._weights)
        axes = weights.shape if weights.dim() > 1 else ()
        self._covariances = [self._weights.new_zeros(size, size) for size in axes]
        self._bases = [torch.eye(size, device=weights.device) for size in axes]

    def step(self, gradient: Tensor, rate: float) -> None:
        for axis, covariance in enumerate(self._covariances):
            rows = gradient.movedim(axis, 0).flatten(1)
            covariance.addmm_(rows, rows.T, beta=_MEMORY, alpha=1 - _MEMORY)
        if self._bases and self._steps % _STEPS_PER_BASIS == 0:
            self._renew_bases()
        self._steps += 1
        rotated = _rotate(gradient, self._bases)
        self._mean.lerp_(rotated, 1 - _MOMENTUM)
        self._square.lerp_(rotated.square(), 1 - _MEMORY)
        update = _rotate(self._mean / self._square.sqrt().add_(1e-9), [basis.T for basis in self._bases])
        if self._bases:
            self._weights.mul_(1 - rate * _DECAY)
        correction = (1 - _MEMORY**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        self._weights.sub_(update, alpha=rate * correction)

    def _renew_bases(self) -> None:
        bases = [torch.linalg.eigh(covariance.double())[1].float() for covariance in self._covariances]
        changes = [old.T @ new for old, new in zip(self._bases, bases, strict=True)]
        self._mean = _rotate(self._mean, changes)
        # Variances mix by the squares of the coefficients.
        self._square = _rotate(self._square, [change.square() for change in changes])
        self._bases = bases
