"""How far a student is from its targets. Each loss is zero for a perfect student."""

import math

import torch
from torch import Tensor
from torch.nn import functional

import samples
from model import Model
from positions import Size

# The losses by which networks are compared, and their weights.
COMPARED = {"policy": 1.0, "soft": 2.0, "value": 2.0, "score": 0.7, "ownership": 15.0}
WEIGHTS = COMPARED | {"optimistic": 0.3, "time": 0.05, "value_error": 1.0, "score_error": 0.03}
# A softened policy teaches the order of the moves that the teacher rejects, which a search also needs.
_SOFTNESS = 2.5
# A rare gross error of the score must not drown the rest. This is its square, in the units of the score's loss.
_MOST_SQUARED_ERROR = 9.0


def _divergence(logits: Tensor, target: Tensor) -> Tensor:
    return (torch.xlogy(target, target) - target * logits.log_softmax(1)).sum(1).mean()


def _deviance(variance: Tensor, target: Tensor) -> Tensor:
    """Least where `variance` is the mean of the targets, however skewed they are."""
    variance = variance + 1e-6
    return torch.xlogy(target, target) - target * variance.log() + variance - target


def losses(model: Model, rows: Tensor, size: Size, dtype: torch.dtype) -> dict[str, Tensor]:
    output, target = model.forward(*samples.inputs(rows, size, dtype)), samples.targets(rows, size)
    policy, optimistic, wanted, wanted_optimistic = (
        logits.masked_fill(~target.legal, -1e4)
        for logits in (output.policy, output.optimistic, target.policy, target.optimistic)
    )
    # A point matters more on a small board.
    unit = math.sqrt(size[0] * size[1]) / 3
    own = ((target.ownership + 1) / 2).clamp(0, 1)
    entropy = -(torch.xlogy(own, own) + torch.xlogy(1 - own, 1 - own)).mean()

    # The student's expected error is the teacher's together with its own distance from the teacher.
    gaps = output.outcome.detach().softmax(1) - target.outcome
    time, value_error, score_error = output.errors.unbind(1)
    wanted_time, wanted_value, wanted_score = target.errors.unbind(1)
    value_variance = wanted_value**2 + (gaps[:, 0] - gaps[:, 1]) ** 2
    score_variance = (wanted_score**2 + (output.scores.detach() - target.scores)[:, 0] ** 2) / unit**2
    is_known = wanted_time >= 0
    errors = {
        "time": functional.huber_loss(time / unit**2, wanted_time / unit**2, reduction="none"),
        "value_error": _deviance(value_error**2, value_variance),
        "score_error": _deviance((score_error / unit) ** 2, score_variance.clamp(max=_MOST_SQUARED_ERROR)),
    }
    return {
        "policy": _divergence(policy, wanted.softmax(1)),
        "soft": _divergence(policy / _SOFTNESS, (wanted / _SOFTNESS).softmax(1)),
        "value": _divergence(output.outcome, target.outcome),
        "score": functional.huber_loss(output.scores / unit, target.scores / unit),
        "ownership": functional.binary_cross_entropy_with_logits(2 * output.ownership, own) - entropy,
        "optimistic": _divergence(optimistic, wanted_optimistic.softmax(1)),
    } | {name: (loss * is_known).mean() for name, loss in errors.items()}


def total(parts: dict[str, Tensor], weights: dict[str, float]) -> Tensor:
    return torch.stack([weight * parts[name] for name, weight in weights.items()]).sum()
