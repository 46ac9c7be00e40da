"""The teacher's opinion of positions, corrected where a fight has been proved."""

import torch
from torch import Tensor

import samples
from model import Model
from positions import LEGAL, STAKE, WINNING_PLAY, Size
from samples import Targets

# The teacher sees a fight's outcome if it gives the winner this ownership of the stake.
_SEEN = 0.5


@torch.no_grad()
def label(teacher: Model, positions: Tensor, size: Size, dtype: torch.dtype) -> tuple[Tensor, Tensor]:
    """Returns the samples, and which of them are sound. It does not wait for the device."""
    output = teacher.forward(*samples.inputs(positions, size, dtype))
    legal = torch.nn.functional.pad(positions[:, : size[0] * size[1]] & LEGAL, (0, 1), value=1).bool()
    outcome, ownership = output.outcome.softmax(1), output.ownership.tanh()
    labels = Targets(
        legal, output.policy, output.optimistic, outcome, output.scores, output.errors, ownership
    )
    labels, is_sound = correct(labels, positions)
    is_finite = torch.cat(labels[1:], 1).isfinite().all(1)
    return samples.pack(positions, labels), is_sound & is_finite


def correct(labels: Targets, positions: Tensor) -> tuple[Targets, Tensor]:
    """A position of a proved line that the teacher misjudges gets its opinion of the first later one that it does not.

    There the winner's play is put first. A line whose last position is misjudged is not sound.
    """
    words = positions[:, : labels.ownership.shape[1]]
    # The winner is 1 for the side to move, -1 for the other, and 0 outside a proved line.
    winner, following = positions[:, -1] << 16 >> 16, positions[:, -1] >> 16
    stake = (words & STAKE).bool()
    is_seen = (winner == 0) | (winner * (labels.ownership * stake).sum(1) > _SEEN * stake.sum(1))
    index = torch.arange(len(positions), device=positions.device)
    end = index + following
    source = torch.where(is_seen, index, end).flip(0).cummin(0).values.flip(0)
    is_turned = (winner != winner[source])[:, None]
    win, loss, no_result = labels.outcome[source].unbind(1)
    score, deviation, lead = labels.scores[source].unbind(1)
    is_put_first = torch.nn.functional.pad((words & WINNING_PLAY) * ~is_seen[:, None], (0, 1)).bool()

    def put_first(logits: Tensor) -> Tensor:
        best = logits.masked_fill(~labels.legal, -torch.inf).amax(1, keepdim=True)
        return torch.where(is_put_first, best + 1, logits)

    corrected = Targets(
        legal=labels.legal,
        policy=put_first(labels.policy),
        optimistic=put_first(labels.optimistic),
        outcome=torch.where(is_turned, torch.stack([loss, win, no_result], 1), labels.outcome[source]),
        scores=torch.where(is_turned, torch.stack([-score, deviation, -lead], 1), labels.scores[source]),
        errors=labels.errors[source],
        ownership=torch.where(is_turned, -labels.ownership[source], labels.ownership[source]),
    )
    return corrected, is_seen[end]
