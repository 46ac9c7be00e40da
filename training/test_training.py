"""The parts of the job, and the whole of it at a tiny size."""

import gzip
import itertools
import json
import logging
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import unittest
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

import engine
import job
import misjudged
import network_file
import pack
import samples
import shapes
import shards
import train
from cuda_graphs import Work
from labels import correct, label
from losses import losses
from model import GLOBALS
from positions import LEGAL, STAKE, WINNING_PLAY, Positions, Size
from replay import ReplayBuffer
from student import Student
from test_networks import BUILT_IN, KALPA, STORED, generated_teacher

HERE = Path(__file__).parent
CPU = torch.device("cpu")
RECORDS = b"""(;SZ[9];B[ee];W[ge];B[ff];W[gf];B[fd];W[gd];B[fc];W[fg];B[eg];W[fh])
(;SZ[13:7];B[dd];W[jd];B[gd];W[jc];B[ge];W[je])
"""


class Case(unittest.TestCase):
    def setUp(self) -> None:
        torch.manual_seed(1)
        torch.set_num_threads(1)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.records = self.folder / "two.sgf.gz"
        self.records.write_bytes(gzip.compress(RECORDS))

    def positions(self, sizes: list[Size]) -> dict[Size, Tensor]:
        """A batch for each size."""
        found: dict[Size, Tensor] = {}
        with closing(
            Positions([KALPA, "positions", self.records, "--player", STORED], range(1), 1500, 1)
        ) as made:
            while len(found) < len(sizes):
                batch = made.take(wait=True)
                if batch and batch[0] in sizes:
                    found[batch[0]] = torch.from_numpy(batch[1])
        return found


class Labels(Case):
    def test_a_teacher_has_no_loss_on_its_own_labels(self) -> None:
        teacher = generated_teacher()
        for size, positions in self.positions([(9, 9), (13, 7)]).items():
            rows, is_sound = label(teacher, positions, size, torch.float32)
            self.assertTrue(is_sound.all())
            shards.append(self.folder, 1, size, rows.numpy())
        for size, stored in shards.read(self.folder):
            for name, loss in losses(teacher, torch.from_numpy(stored), size, torch.float32).items():
                self.assertLess(abs(loss.item()), 1e-3, name)

    def test_a_symmetry_moves_inputs_and_targets_together(self) -> None:
        teacher = network_file.load(BUILT_IN)
        for (size, positions), views in zip(
            sorted(self.positions([(9, 9), (13, 7)]).items()), (8, 4), strict=True
        ):
            buffer = ReplayBuffer(CPU, 1 << 20)
            rows = label(teacher, positions, size, torch.float32)[0]
            buffer.add(size, rows[[int((rows[:, : size[0] * size[1]] & 6).bool().sum(1).argmax())]])
            ((_, drawn),) = buffer.draw(1, 9000)
            self.assertEqual(len(drawn.unique(dim=0)), views)
            planes, targets = samples.inputs(drawn, size, torch.float32)[0], samples.targets(drawn, size)
            own, other = (planes[..., plane].flatten(1) for plane in (1, 2))
            self.assertFalse((targets.legal[:, :-1] & (own + other > 0)).any())
            self.assertTrue(targets.legal[:, -1].all())
            self.assertEqual(len((targets.ownership * (own - other) * 127).round().sum(1).unique()), 1)

    def test_what_the_teacher_sees_at_the_end_of_a_proved_line_is_carried_back(self) -> None:
        # An ordinary position, a line of three whose end alone is seen, and a line of two whose end is not.
        winners, following = torch.tensor([0, 1, -1, 1, 1, -1]), torch.tensor([0, 2, 1, 0, 1, 0])
        positions = torch.zeros(6, 2 + GLOBALS + 1, dtype=torch.int32)
        positions[:, 1] = LEGAL
        positions[1:, 0] = STAKE
        positions[1, 1] |= WINNING_PLAY
        positions[:, -1] = following << 16 | winners & 0xFFFF
        held = torch.tensor([-0.9, -0.9, 0.9, 0.8, 0.9, 0.9])[:, None]
        outcome = torch.cat([(1 + held) / 2, (1 - held) / 2, 0 * held], 1)
        legal, logits = torch.tensor([[False, True, True]] * 6), torch.tensor([[9.0, 0, 2]] * 6)
        scores, errors = torch.cat([10 * held, held.abs(), 20 * held], 1), held.abs().repeat(1, 3)
        labels = samples.Targets(legal, logits, logits, outcome, scores, errors, held.repeat(1, 2))
        corrected, is_sound = correct(labels, positions)
        self.assertEqual(is_sound.tolist(), [True] * 4 + [False] * 2)
        wanted = torch.tensor([-0.9, 0.8, -0.8, 0.8])
        torch.testing.assert_close(corrected.ownership[:4, 0], wanted)
        torch.testing.assert_close(
            corrected.scores[:4], torch.stack([10 * wanted, wanted.abs(), 20 * wanted], 1)
        )
        torch.testing.assert_close(corrected.outcome[:4, 0], (1 + wanted) / 2)
        self.assertEqual(corrected.policy[:4, 1].tolist(), [0, 3, 0, 0])

    def test_proved_lines_arrive_whole(self) -> None:
        self.records.write_bytes(b"(;SZ[13];B[dd])")
        lines = 0
        command = [KALPA, "positions", self.records, "--player", STORED]
        with closing(Positions(command, range(1), 3 * 169, 0.5)) as made:
            while lines < 2:
                batch = made.take(wait=True)
                assert batch
                following = [*(batch[1][:, -1] >> 16), -1]
                self.assertTrue(all(now in (0, then + 1) for now, then in itertools.pairwise(following)))
                lines += following.count(1)
                is_proved = batch[1][:, -1] != 0
                self.assertTrue(((batch[1][:, : -GLOBALS - 1] & STAKE).any(1) == is_proved).all())

    def test_a_shard_of_version_1_still_opens_and_a_broken_end_is_left_out(self) -> None:
        whole = (HERE / "stored/5x5-1.shard").read_bytes()
        (self.folder / "cut.shard").write_bytes(whole[:-1])
        [(size, rows)], [(_, fewer)] = shards.read(HERE / "stored"), shards.read(self.folder)
        self.assertEqual((size, len(rows), len(fewer)), ((5, 5), 12, 11))
        # The stored network labelled it, under symmetries that were not recorded.
        model, views = shapes.upgrade(network_file.load(STORED)), samples.symmetries(size)
        for row in torch.from_numpy(rows):
            each = [losses(model, row[order][None], size, torch.float32) for order in views]
            # Version 1 scaled the scores by the chance of a result, which this untrained network puts low.
            self.assertLess(
                min(sum(parts[name].item() for name in parts if name != "score") for parts in each), 0.003
            )

    def test_a_full_buffer_gives_up_its_most_used_samples(self) -> None:
        buffer = ReplayBuffer(CPU, 1)
        for mark, count, uses in [(1, 4, 9), (2, 3, 0), (3, 1, 0)]:
            buffer.add((2, 2), torch.full((count, samples.width((2, 2))), mark, dtype=torch.int32), uses)
        self.assertEqual(sorted(int(rows[0, 0]) for _, rows in buffer.every(4)), [2, 2, 2, 3])


class Recording(TorchDispatchMode):
    """What a CUDA graph does, on the processor: it repeats operations on the same tensors, and runs no Python."""

    def __init__(self, work: Work) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.work, self.calls = work, 0
        self.operations: list[tuple[Any, Any, Any, Any]] = []

    def __torch_dispatch__(self, operation: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = operation(*args, **kwargs or {})
        self.operations.append((operation, args, kwargs or {}, result))
        return result

    def __call__(self) -> None:
        self.calls += 1
        if self.calls == 1:
            with self:
                return self.work()
        fresh: dict[int, Tensor] = {}
        with torch.no_grad():
            for operation, args, kwargs, result in self.operations:
                args, kwargs = tree_map(lambda each: fresh.get(id(each), each), (args, kwargs))
                again = tree_leaves(operation(*args, **kwargs))
                fresh.update(
                    (id(old), new)
                    for old, new in zip(tree_leaves(result), again, strict=True)
                    if old is not None
                )
        return None


class Gpu(Case):
    """What a GPU asks of the code, as far as it can be checked without one."""

    SHAPE = "32:pf(ra)"

    def test_replayed_steps_give_the_same_network(self) -> None:
        teacher, buffer = generated_teacher(), ReplayBuffer(CPU, 1 << 20)
        for size, positions in self.positions([(9, 9), (13, 7)]).items():
            buffer.add(size, label(teacher, positions, size, torch.float32)[0])
        steps, files = [buffer.draw(3, 200) for _ in range(6)], []
        recorders: list[Callable[[Work], Work]] = [lambda work: work, Recording]
        for record in recorders:
            torch.manual_seed(1)
            student = Student(shapes.create(self.SHAPE), torch.float32, record)
            files.append(network_file.encode(student.average))
            for index, batches in enumerate(steps):
                student.step(batches, 0.01 * index)
            files.append(network_file.encode(student.average))
        self.assertTrue(files[0] == files[2] != files[1] == files[3])

    def test_nothing_is_read_back_from_the_device_or_left_on_the_processor(self) -> None:
        """Tensors on the meta device have no values to read."""
        meta, size = torch.device("meta"), (9, 9)
        test = self

        class OnlyOnDevice(TorchDispatchMode):
            def __torch_dispatch__(
                self, operation: Any, types: Any, args: Any = (), kwargs: Any = None
            ) -> Any:
                result = operation(*args, **kwargs or {})
                tensors = (each for each in tree_leaves((args, kwargs, result)) if isinstance(each, Tensor))
                test.assertTrue(all(each.is_meta or each.dim() == 0 for each in tensors), operation)
                return result

        teacher, buffer = generated_teacher().to(meta), ReplayBuffer(meta, 1 << 20)
        student = Student(shapes.create(self.SHAPE).to(meta), torch.bfloat16, lambda work: work)
        buffer.add(size, torch.zeros(5, samples.width(size), dtype=torch.int32))
        with OnlyOnDevice(), mock.patch("soap.Soap.renew_bases"):  # type: ignore[no-untyped-call]
            positions = torch.zeros(5, 81 + GLOBALS + 1, dtype=torch.int32, device=meta)
            buffer.add(size, label(teacher, positions, size, torch.bfloat16)[0])
            student.step(buffer.draw(1, 200), 0.1)


class WholeJob(Case):
    def setUp(self) -> None:
        super().setUp()
        self.seeds = itertools.count(100, 100)

    def arguments(self, rest: str) -> list[str]:
        teacher = self.folder / "teacher.kalpa"
        if not teacher.exists():
            teacher.write_bytes(network_file.encode(generated_teacher()))
        paths = [
            self.records,
            "--teacher",
            teacher,
            "--out",
            self.folder / "out",
            "--work",
            self.folder / "work",
        ]
        paths += ["--kalpa", KALPA, "--player", STORED]
        return [*map(str, paths), *f"--device cpu --threads 1 --points 1600 {rest}".split()]

    def run_slice(self, rest: str) -> str:
        """By a clock that ticks when it is read, so that a busy machine does as much as an idle one. Returns the log."""
        clock = mock.Mock(monotonic=itertools.count(0, 0.1).__next__, time_ns=self.seeds.__next__)
        with (
            mock.patch("job.time", clock),
            self.assertLogs("job", logging.INFO) as logs,
            job.claim(self.folder / "out"),
        ):
            job.Job(train.parse(self.arguments(rest)), threading.Event()).run()
        return "\n".join(logs.output)

    def test_slices_resume_one_another_and_the_result_plays(self) -> None:
        out, options = self.folder / "out", "--minutes 1.2 --rate 0.004 --shapes 16:p 16:ra --slice "
        first = self.run_slice(options + "0.15")
        self.assertIn("paused", first)
        self.assertEqual(len(list(out.glob("student-*"))), 2)
        second = self.run_slice(options + "0.7")
        self.assertRegex(second, r"(?s)[1-9]\d* stored samples.*going on with.*paused")
        shutil.rmtree(self.folder / "work/shards")
        third = self.run_slice(options + "9")
        self.assertRegex(third, r"(?s):0 stored samples.*finished")
        self.assertEqual(len(list(out.iterdir())), 3)
        losses = [float(loss) for loss in re.findall(r": loss ([\d.]+) ", first + third)]
        self.assertLess(losses[-1], 0.85 * min(losses[:2]))
        moves = engine.ask(KALPA, out / job.BEST, ["boardsize 9", "kalpa-param_search visits 8", "genmove b"])
        self.assertRegex(moves[-1], r"^([A-J]\d|pass)$")

    def test_a_run_that_gets_worse_keeps_its_best_network(self) -> None:
        self.run_slice(f"--minutes 0.15 --bf16 --rate 5 --from {STORED}")
        start = network_file.encode(shapes.upgrade(network_file.load(STORED)))
        self.assertEqual((self.folder / "out" / job.BEST).read_bytes(), start)
        self.assertNotEqual((self.folder / "out/student-0.kalpa").read_bytes(), start)
        (self.folder / "out/progress.json").unlink()
        with self.assertRaisesRegex(ValueError, "choose another --out"):
            self.run_slice("--minutes 1")

    def test_a_signal_ends_the_command_with_its_work_saved(self) -> None:
        command = [
            sys.executable,
            str(HERE / "train.py"),
            *self.arguments(f"--minutes 60 --slice 0.5 --from {STORED}"),
        ]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
            assert child.stderr
            for _ in child.stderr:
                with self.assertRaisesRegex(ValueError, "another run"), job.claim(self.folder / "out"):
                    pass
                child.send_signal(signal.SIGTERM)
                break
            self.assertIn("paused", child.stderr.read())
        self.assertEqual(child.returncode, 0)
        self.assertGreater(json.loads((self.folder / "out/progress.json").read_text())["seconds"], 0)
        network_file.load(self.folder / "out" / job.BEST)


class Tools(Case):
    def test_a_packed_folder_keeps_to_its_size(self) -> None:
        large, out = self.folder / "large.sgf", self.folder / "job"
        large.write_bytes(b" " * 50_000)
        inputs = [large, self.records], STORED, Path(__file__)
        with self.assertRaisesRegex(ValueError, "no room"):
            pack.pack(*inputs, out, 1000)
        most = STORED.stat().st_size + 40_000
        self.assertEqual(pack.pack(*inputs, out, most), [large])
        sizes = [path.stat().st_size for path in out.rglob("*.*")]
        self.assertTrue(len(sizes) == 3 and sum(sizes) <= most)
        self.assertEqual(gzip.decompress((out / "kalpa.gz").read_bytes()), Path(__file__).read_bytes())

    def test_the_teachers_leads_are_kept_for_the_same_positions_only(self) -> None:
        (self.folder / "game.sgf").write_bytes(RECORDS.splitlines()[0])
        positions = misjudged.draw([self.folder], 10, 1)
        self.assertEqual([move for _, move in positions], list(range(1, 11)))
        leads = misjudged.cached_leads(KALPA, STORED, positions, self.folder)
        self.assertGreater(len(np.unique(leads)), 5)
        self.assertEqual(misjudged.cached_leads("absent", STORED, positions, self.folder), leads)
        self.assertEqual(misjudged.cached_leads(KALPA, STORED, positions[3:], self.folder), leads[3:])
