"""How far the network is from its targets. Each loss is zero for a perfect student."""

import math

import torch
from torch import Tensor
from torch.nn import functional

from model import Output
from shards import Batch

# A softened policy teaches the order of the moves that the teacher rejects, which a search also needs.
_SOFTNESS = 2.5
_WEIGHTS = {"policy": 1.0, "soft": 2.0, "value": 2.0, "score": 0.7, "ownership": 15.0}


def _divergence(logits: Tensor, target: Tensor) -> Tensor:
    return functional.kl_div(logits.log_softmax(1), target, reduction="batchmean")


def losses(output: Output, batch: Batch) -> dict[str, Tensor]:
    policy, target = (logits.masked_fill(~batch.legal, -1e4) for logits in (output.policy, batch.policy))
    # A point matters more on a small board.
    unit = math.sqrt(batch.ownership.shape[1]) / 3
    own = (batch.ownership + 1) / 2
    entropy = -(torch.xlogy(own, own) + torch.xlogy(1 - own, 1 - own)).mean()
    return {
        "policy": _divergence(policy, target.softmax(1)),
        "soft": _divergence(policy / _SOFTNESS, (target / _SOFTNESS).softmax(1)),
        "value": _divergence(output.outcome, batch.outcome),
        "score": functional.huber_loss(output.scores / unit, batch.scores / unit),
        "ownership": functional.binary_cross_entropy_with_logits(2 * output.ownership, own) - entropy,
    }


def total(parts: dict[str, Tensor]) -> Tensor:
    return torch.stack([weight * parts[name] for name, weight in _WEIGHTS.items()]).sum()
