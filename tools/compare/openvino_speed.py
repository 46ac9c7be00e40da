"""Compares kalpa's evaluations a second with OpenVINO's, on one network file, one thread and 19x19.

It needs PyTorch, NumPy and OpenVINO. Time is the CPU time that each program has used, so that other work on the
machine matters little. OpenVINO picks its own precision, and is not charged for making the network's inputs.
"""

import argparse
import importlib
import os
import re
import statistics
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

SIDE = 19
# They are loaded by name because the other tools, and the checks of this one, run without them.
sys.path.insert(0, str(Path(__file__).parents[2] / "training"))
torch, openvino, layers, network_file = map(importlib.import_module, ["torch", "openvino", "model", "network_file"])


def attention_for_inference(block: Any) -> Callable[[Any], Any]:
    """The trainer's attention makes an extra product, which suits a GPU but would handicap OpenVINO."""
    steps = torch.arange(SIDE)[:, None]
    angles = steps * block.rotations[0::2] + steps[:, None] * block.rotations[1::2]
    angles = angles.reshape(SIDE * SIDE, block.heads, -1).transpose(0, 1).repeat(1, 1, 2)[None]
    cosines, sines = angles.cos(), angles.sin()
    # Each head's even channels and then its odd ones, which is the usual form of a rotary embedding.
    queries, keys = (
        weights.unflatten(1, (block.heads, -1, 2)).transpose(2, 3).flatten(1) for weights in (block.queries, block.keys)
    )

    def rotated(x: Any) -> Any:
        half = cosines.shape[-1] // 2
        return x * cosines + torch.cat([-x[..., half:], x[..., :half]], -1) * sines

    def forward(trunk: Any) -> Any:
        x = block.entry.forward(trunk).flatten(1, 2)
        q, k, v = ((x @ w).unflatten(2, (block.heads, -1)).transpose(1, 2) for w in (queries, keys, block.values))
        mixed = torch.nn.functional.scaled_dot_product_attention(rotated(q), rotated(k), v)
        return trunk + (mixed.transpose(1, 2).flatten(2) @ block.last).view_as(trunk)

    return forward


def compiled(path: Path, batch: int, precision: str | None) -> tuple[str, Callable[[], object]]:
    """The precision that OpenVINO uses, and a function that evaluates a batch."""
    model = network_file.load(path).eval().requires_grad_(False)
    planes = (torch.rand(batch, SIDE, SIDE, layers.PLANES) < 0.05).float()
    planes[..., 0] = 1
    inputs = planes, torch.zeros(batch, layers.GLOBALS)
    expected = model(*inputs).ownership.tanh()
    for block in model.modules():
        if isinstance(block, layers.Attention):
            block.forward = attention_for_inference(block)
    graph = openvino.convert_model(model, example_input=inputs, input=[list(tensor.shape) for tensor in inputs])
    options = {"INFERENCE_NUM_THREADS": 1, "PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
    network = openvino.compile_model(graph, "CPU", options | ({"INFERENCE_PRECISION_HINT": precision} if precision else {}))
    evaluate = partial(network.create_infer_request().infer, [tensor.numpy() for tensor in inputs])
    ownership = torch.tensor(evaluate()[layers.Output._fields.index("ownership")]).tanh()
    if not (ownership - expected).abs().mean() < 0.05:
        sys.exit("OpenVINO's outputs are not the network's")
    return network.get_property("INFERENCE_PRECISION_HINT").get_type_name(), evaluate


def openvino_rate(evaluate: Callable[[], object], batch: int, seconds: float) -> float:
    count, start = 0, time.process_time()
    while time.process_time() - start < seconds:
        evaluate()
        count += batch
    return count / (time.process_time() - start)


def kalpa_rate(options: argparse.Namespace, kernels: str) -> float:
    command = [options.kalpa, "bench", "network", "--model", options.model, "--seconds", str(options.seconds)]
    command += ["--rules", f"tromp_taylor board={SIDE}"]
    output = subprocess.check_output(command, text=True, env=dict(os.environ, KALPA_KERNELS=kernels))
    return float(re.findall(r"per_cpu_second ([\d.]+)", output)[-1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kalpa", default="target/release/kalpa", help="kalpa's binary")
    parser.add_argument("--model", type=Path, required=True, help="the network file")
    parser.add_argument("--kernels", nargs="+", default=[""], help="sets to measure, as KALPA_KERNELS names them")
    parser.add_argument("--precision", help="OpenVINO's, such as f32, in place of the one that it picks")
    parser.add_argument("--batches", type=int, nargs="+", default=[1, 4], help="OpenVINO's; the fastest counts")
    parser.add_argument("--seconds", type=float, default=3, help="the length of each run")
    parser.add_argument("--rounds", type=int, default=3, help="runs of each program, taken in turn")
    options = parser.parse_args()
    # The export warns of every size that it takes as fixed, and all of them are.
    warnings.simplefilter("ignore", torch.jit.TracerWarning)
    torch.set_num_threads(1)
    torch.manual_seed(1)
    peers, ours = {}, {f"kalpa {name}".strip(): partial(kalpa_rate, options, name) for name in options.kernels}
    for batch in options.batches:
        precision, evaluate = compiled(options.model, batch, options.precision)
        peers[f"OpenVINO {precision}, batches of {batch}"] = partial(openvino_rate, evaluate, batch, options.seconds)
    runs = peers | ours
    rounds = [{name: run() for name, run in runs.items()} for _ in range(options.rounds)]
    rates = {name: statistics.median(rates[name] for rates in rounds) for name in runs}
    for name, rate in rates.items():
        print(f"{name}: {rate:.1f} a second ({rate / max(rates[peer] for peer in peers):.2f}x)")


if __name__ == "__main__":
    main()
