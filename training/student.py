"""One network in training: its steps, and the moving average of its weights."""

import copy
from collections.abc import Callable
from itertools import groupby

import torch
from torch import Tensor, nn

from cuda_graphs import Work
from losses import COMPARED, WEIGHTS, losses, total
from model import Model
from positions import Size
from replay import ReplayBuffer
from soap import Soap

_WARM_UP_STEPS = 50
# The saved network averages the last tenth of the steps, up to this many. That is worth much while the rate is high.
_AVERAGED_STEPS = 1000


def _flatten(model: Model) -> tuple[Tensor, list[nn.Parameter]]:
    """Moves the parameters into one vector, with those of one shape side by side. Returns it, and them in its order."""
    parameters = sorted(model.parameters(), key=lambda each: (each.numel() % 8 != 0, each.shape))
    # Odd lengths come last, so that the others are aligned as a GPU's fast kernels need.
    vector = torch.cat([each.detach().flatten() for each in parameters])
    pieces = vector.split_with_sizes([each.numel() for each in parameters])
    for parameter, piece in zip(parameters, pieces, strict=True):
        parameter.data = piece.view(parameter.shape)
    return vector, parameters


class Student:
    def __init__(self, model: Model, dtype: torch.dtype, record: Callable[[Work], Work]) -> None:
        """`model` is on its device. `record` may turn a function into a CUDA graph."""
        self.average = copy.deepcopy(model)
        self._model, self._dtype, self._record = model, dtype, record
        self._weights, self._parameters = _flatten(model)
        self._averages, _ = _flatten(self.average)
        self._gradient = torch.zeros_like(self._weights)
        stacks, start = [], 0
        for shape, group in groupby(self._parameters, lambda each: each.shape):
            end = start + sum(each.numel() for each in group)
            stacks.append(
                (self._weights[start:end].view(-1, *shape), self._gradient[start:end].view(-1, *shape))
            )
            start = end
        self._soap = Soap(stacks)
        self._steps = 0
        # A graph cannot see Python's numbers change, so it has these on the device.
        self._rate, self._count, self._usual_norm = (self._weights.new_zeros(()) for _ in range(3))
        self._batches: dict[Size, tuple[Tensor, Work]] = {}
        self._update = record(self._apply_gradient)

    def step(self, batches: list[tuple[Size, Tensor]], rate: float) -> None:
        """Every batch of one size of board must have the same length."""
        for size, rows in batches:
            if size not in self._batches:
                self._batches[size] = self._prepare(size, torch.empty_like(rows))
            place, add_gradient = self._batches[size]
            place.copy_(rows)
            add_gradient()
        self._steps += 1
        self._rate.fill_(rate * min(1.0, self._steps / _WARM_UP_STEPS))
        self._update()
        self._soap.renew_bases(self._steps)

    def _prepare(self, size: Size, rows: Tensor) -> tuple[Tensor, Work]:
        def add_gradient() -> None:
            loss = total(losses(self._model, rows, size, self._dtype), WEIGHTS)
            gradients = torch.autograd.grad(loss, self._parameters)
            self._gradient.add_(torch.cat([each.flatten() for each in gradients]))

        return rows, self._record(add_gradient)

    def _apply_gradient(self) -> None:
        # One wild batch must not undo the work of many.
        norm = self._gradient.nan_to_num_(0, 0, 0).clamp_(-1e6, 1e6).square().sum().sqrt() + 1e-9
        usual = torch.where(self._count > 0, self._usual_norm, norm)
        allowed = torch.minimum(norm, 1.5 * usual)
        self._gradient.mul_(allowed / norm)
        self._usual_norm.copy_(0.95 * usual + 0.05 * allowed)
        self._count.add_(1)
        self._soap.step(self._rate, self._count)
        self._gradient.zero_()
        self._averages.lerp_(self._weights, (10 / self._count).clamp(1 / _AVERAGED_STEPS, 1))


@torch.no_grad()
def evaluate(model: Model, held_out: ReplayBuffer, points: int, dtype: torch.dtype) -> dict[str, float]:
    """The mean losses, with each sample weighed by its points. `loss` is the one by which networks are compared."""
    sums, names, seen = [], ["loss", *WEIGHTS], 0
    for size, rows in held_out.every(points):
        parts, weight = losses(model, rows, size, dtype), len(rows) * size[0] * size[1]
        parts["loss"] = total(parts, COMPARED)
        sums.append(torch.stack([parts[name] for name in names]) * weight)
        seen += weight
    return dict(zip(names, (torch.stack(sums).sum(0) / seen).tolist(), strict=True))
