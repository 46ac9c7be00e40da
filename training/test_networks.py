"""PyTorch and kalpa must make the same of a network. Run the tests with `python -m unittest` in this folder.

`$KALPA` names the engine's program. `$TEACHERS` may list more networks to compare, separated as in `$PATH`.
"""

import os
import tempfile
import unittest
from pathlib import Path

import torch
from torch import Tensor, nn

import engine
import network_file
import shapes
from model import GLOBALS, PLANES, Model, Norm, Output, RmsTip

KALPA = os.environ.get("KALPA", "kalpa")
ROOT = Path(__file__).parent.parent
# Version 8, as the first release wrote it.
STORED = next(ROOT.glob("tests/**/go-1.kalpa"))
BUILT_IN = next(ROOT.glob("src/**/embedded.kalpa"))

# An oblong board, so that columns cannot be taken for lines. Points are columns and lines from the top left.
COLUMNS, LINES = 9, 7
MOVES = {"b D4": (3, 3), "w G2": (6, 5), "b B6": (1, 1)}


def inputs() -> tuple[Tensor, Tensor]:
    """What White is shown after the `MOVES`, under Japanese rules with a komi of 6.5."""
    planes, globals_ = torch.zeros(1, LINES, COLUMNS, PLANES), torch.zeros(1, GLOBALS)
    planes[..., 0] = 1
    for age, (column, line) in enumerate(reversed(MOVES.values())):
        planes[0, line, column, [2 - age % 2, 9 + age]] = 1
    globals_[0, [5, 9, 10]] = torch.tensor([7.5 / 20, 1, 1])
    return planes, globals_


@torch.no_grad()
def shaken(model: Model) -> Model:
    """Biases start at zero and scales at one, where a misplaced one would not show."""
    for vector in (each for each in model.parameters() if each.dim() == 1):
        vector += 0.1 * torch.randn_like(vector)
    return model


def generated_teacher() -> Model:
    """A small network with every kind of layer that KaTrain's transformer has."""
    model = shapes.create("32:(af)(af)")
    for norm in (each for each in model.blocks.modules() if isinstance(each, Norm)):
        norm.scale, norm.activation = nn.Parameter(torch.ones_like(norm.bias)), "SILU"
    model.tip = RmsTip(1e-6, True, Norm(nn.Parameter(torch.ones(32)), nn.Parameter(torch.zeros(32)), "SILU"))
    model.policy.to_points.data *= 8
    return shaken(model)


class Networks(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)
        torch.set_num_threads(1)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def saved(self, model: Model) -> Path:
        path = self.folder / "saved.kalpa"
        path.write_bytes(network_file.encode(model))
        return path

    @torch.no_grad()
    def compare(self, path: Path) -> None:
        commands = [f"kalpa-variant japanese board=square:{COLUMNS}x{LINES} komi=6.5"]
        commands += [*(f"play {move}" for move in MOVES), "kata-raw-nn 0 0", "kata-raw-nn 0 1"]
        plain, optimistic = map(engine.opinion, engine.ask(KALPA, path, commands)[-2:])
        output = network_file.load(path).forward(*inputs())

        def check(found: Tensor, wanted: list[float], tolerance: float) -> None:
            torch.testing.assert_close(found, torch.tensor(wanted), rtol=0.02, atol=tolerance)

        for logits, opinion in [(output.policy, plain), (output.optimistic, optimistic)]:
            wanted = torch.tensor(opinion["policy"] + opinion["policyPass"])
            check(logits[0, ~wanted.isnan()].softmax(0), wanted[~wanted.isnan()].tolist(), 1e-4)
        outcome = output.outcome[0].softmax(0)
        check(outcome, plain["whiteWin"] + plain["whiteLoss"] + plain["noResult"], 0.002)
        score, deviation, lead = output.scores[0]
        scores = torch.stack([score, score**2 + deviation**2, lead]) * (1 - outcome[2])
        check(scores, plain["whiteScoreSelfplay"] + plain["whiteScoreSelfplaySq"] + plain["whiteLead"], 0.05)
        errors = plain["varTimeLeft"] + plain["shorttermWinlossError"] + plain["shorttermScoreError"]
        check(output.errors[0], errors, 0.002)
        check(output.ownership[0].tanh(), plain["whiteOwnership"], 0.005)

    def test_kalpa_agrees_on_the_teachers(self) -> None:
        given = [Path(name) for name in os.environ.get("TEACHERS", "").split(os.pathsep) if name]
        for path in [self.saved(generated_teacher()), BUILT_IN, *given]:
            with self.subTest(path.name):
                self.compare(path)

    @torch.no_grad()
    def test_a_teacher_says_much_the_same_in_bfloat16(self) -> None:
        teacher, (planes, globals_) = generated_teacher(), inputs()
        exact, rounded = (teacher.forward(each, globals_) for each in (planes, planes.bfloat16()))
        torch.testing.assert_close(rounded, exact, rtol=0.03, atol=0.15)

    def test_each_candidate_fits_and_kalpa_agrees_on_it(self) -> None:
        for shape in shapes.CANDIDATES:
            with self.subTest(shape):
                path = self.saved(shaken(shapes.create(shape)))
                self.assertLess(path.stat().st_size, 3_900_000)
                self.compare(path)

    @torch.no_grad()
    def test_a_file_holds_the_network_that_was_trained(self) -> None:
        model = shaken(shapes.create("32:rpaf(pa)"))
        again = network_file.load(self.saved(model))
        torch.testing.assert_close(again.forward(*inputs()), model.forward(*inputs()), rtol=0.03, atol=0.03)
        self.assertEqual(network_file.encode(again), network_file.encode(model))

    @torch.no_grad()
    def test_an_upgrade_adds_outputs_and_changes_none(self) -> None:
        for path in (STORED, BUILT_IN):
            before: Output = network_file.load(path).forward(*inputs())
            model = shapes.upgrade(network_file.load(path))
            after = model.forward(*inputs())
            torch.testing.assert_close(after._replace(errors=before.errors), before)
            self.assertTrue((after.errors > 0).all())
            self.compare(self.saved(model))

    def test_only_a_network_that_has_learnt_doublings_is_given_them(self) -> None:
        command = ["kata-set-param playoutDoublingAdvantage 1"]
        self.assertEqual(engine.ask(KALPA, self.saved(shapes.create("16:r")), command), [""])
        with self.assertRaisesRegex(ValueError, "refused"):
            engine.ask(KALPA, STORED, command)

    def test_bad_files_and_shapes_are_refused(self) -> None:
        path, whole = self.folder / "bad", STORED.read_bytes()
        for data in (b"", b"old 5 22 19", b"\xff" * 99, whole[:-99], b"short 8 22 19 trunk 1 1 1 1 1 1 stem"):
            path.write_bytes(data)
            with self.assertRaisesRegex(ValueError, "bad is no network"):
                network_file.load(path)
        for shape in ("96", "96:x", "96:((r))", "20:r", "16:(r)"):
            with self.assertRaises(ValueError):
                shapes.create(shape)
