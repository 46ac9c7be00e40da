"""Tests of the pipeline. `$KALPA` names the engine's binary. Run them with `python -m unittest` in this folder."""

import gzip
import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import torch

import network_file
import winograd
from losses import losses, total
from model import Model
from shards import Shards

HERE = Path(__file__).parent
KALPA = os.environ.get("KALPA", "kalpa")
BUILT_IN = HERE.parent / "src/network/embedded.kalpa"
RECORDS = b"""(;SZ[9];B[ee];W[ge];B[ff];W[gf];B[fd];W[gd];B[fc];W[fg];B[eg];W[fh])
(;SZ[13:7];B[dd];W[jd];B[gd];W[jc];B[ge];W[je])
"""


def run(*command):
    done = subprocess.run([str(word) for word in command], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr


def batches(folder, count, seed=0):
    random = np.random.default_rng(seed)
    return [shelf.batch(shelf.every()[:count], random, "cpu") for shelf in Shards(folder).shelves().values()]


class Kernels(unittest.TestCase):
    def test_the_fast_convolution_and_its_gradients_match_pytorch(self):
        if winograd.library() is None:
            self.skipTest("there is no C compiler")
        torch.manual_seed(1)
        for *boards, inputs, outputs in [(3, 9, 9, 32, 48), (5, 7, 12, 64, 16), (2, 19, 19, 48, 80)]:
            shapes = [(*boards, inputs), (inputs,), (9, inputs, outputs), (*boards, outputs)]
            arguments = [torch.randn(shape, requires_grad=True) for shape in shapes]
            gradient = torch.randn(shapes[-1])
            results = [convolve(*arguments) for convolve in (winograd.convolve, winograd.convolve_plainly)]
            fast, plain = ([y, *torch.autograd.grad(y, arguments, gradient)] for y in results)
            torch.testing.assert_close(fast, plain, rtol=0, atol=0.01)


class Pipeline(unittest.TestCase):
    """A tiny network learns from the built-in one."""

    @classmethod
    def setUpClass(cls):
        torch.set_num_threads(1)
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.records, cls.network = cls.folder / "records", cls.folder / "tiny.kalpa"
        cls.records.mkdir()
        (cls.records / "two.sgf.gz").write_bytes(gzip.compress(RECORDS))
        options = (
            "--positions 2000 --blocks 2 --channels 32 --steps 100 --points 2600 --rate 0.004 --threads 1"
        )
        paths = ["--kalpa", KALPA, "--work", cls.folder, "--out", cls.network]
        run(sys.executable, HERE / "rebuild.py", cls.records, BUILT_IN, *paths, *options.split())

    @torch.no_grad()
    def test_training_lowers_the_loss(self):
        def loss(model):
            every = batches(self.folder / "shards", 200)
            return sum(total(losses(model(batch.planes, batch.globals), batch)) for batch in every)

        torch.manual_seed(1)
        self.assertLess(loss(network_file.load(self.network)), 0.8 * loss(Model(2, 32)))

    def test_a_symmetry_moves_inputs_and_targets_together(self):
        for batch in batches(self.folder / "shards", 200):
            own, other = (batch.planes[..., plane].flatten(1) for plane in (1, 2))
            self.assertFalse((batch.legal[:, :-1] & (own + other > 0)).any())
            self.assertTrue(batch.legal[:, -1].all())
            self.assertGreater((batch.ownership * (own - other)).sum() / (own + other).sum(), 0.25)

    def test_resuming_loses_nothing_of_the_built_in_network(self):
        network_file.save(network_file.load(BUILT_IN), self.folder / "again.kalpa")
        paths = (BUILT_IN, self.folder / "again.kalpa")
        before, after = (gzip.decompress(path.read_bytes().partition(b"\n")[2]) for path in paths)
        self.assertTrue(before == after)

    @torch.no_grad()
    def test_the_engine_computes_what_the_trainer_does(self):
        """The engine labels under a symmetry that it does not record, so one of several tries must match."""
        echo = self.folder / "echo"
        run(KALPA, "label", self.records, "--teacher", self.network, "--out", echo, "--positions", 30)
        model = network_file.load(self.network)
        closest = {}
        for seed in range(80):
            for shelf, batch in enumerate(batches(echo, 6, seed)):
                output = model(batch.planes, batch.globals)
                policies = [
                    p.masked_fill(~batch.legal, -1e4).softmax(1) for p in (output.policy, batch.policy)
                ]
                outcomes = [p[:, 0] / p[:, :2].sum(1) for p in (output.outcome.softmax(1), batch.outcome)]
                leads = output.scores[:, 2] * (1 - batch.outcome[:, 2]), batch.scores[:, 2]
                errors = [
                    (policies[0] - policies[1]).abs().sum(1),
                    (output.ownership.tanh() - batch.ownership).abs().amax(1),
                    (outcomes[0] - outcomes[1]).abs(),
                    (leads[0] - leads[1]).abs() / 10,
                ]
                error = torch.stack(errors).amax(0)
                closest[shelf] = torch.minimum(error, closest.get(shelf, error))
        self.assertLess(torch.cat(list(closest.values())).max(), 0.03)

    def test_a_shard_that_is_still_being_written_can_be_read(self):
        whole = max((self.folder / "shards").iterdir(), key=lambda path: path.stat().st_size).read_bytes()
        counts = []
        for name, data in [("whole", whole), ("cut", whole[:-1])]:
            (self.folder / name).mkdir()
            (self.folder / name / "a.shard").write_bytes(data)
            counts.append(len(Shards(self.folder / name)))
        self.assertEqual(counts[1], counts[0] - 1)
