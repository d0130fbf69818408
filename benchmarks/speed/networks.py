"""The same network and weights on Phyto, PyTorch, ONNX Runtime and OpenVINO."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import nncf
import numpy as np
import onnxruntime
import openvino
import torch
from common import ROOT, THREADS, output_of, report, seconds
from onnxruntime import quantization
from safetensors.torch import load_file
from torch import Tensor
from torch.nn import functional

NETWORKS = (("resnet18", "unet"), ("resnet50", "attention"), ("xception", "deeplabv3plus"))
IMAGE = np.random.default_rng(0).uniform(0, 255, (1, 3, 512, 512)).astype(np.float32)


def apply(
    node: dict[str, Any], inputs: list[Tensor], weights: dict[str, Tensor], training: bool
) -> Tensor:
    """One node of Phyto's graph; the numbers are those of `deep::Op`."""
    x = inputs[0]

    def own(part: str) -> Tensor:
        return weights.get(f"{node['name']}.{part}")

    window = (node["stride"], node["padding"])
    operators: dict[int, Callable[[], Any]] = {
        1: lambda: functional.conv2d(
            x, own("weight"), own("bias"), *window, node["dilation"], node["groups"]
        ),
        3: lambda: functional.batch_norm(
            x, own("running_mean"), own("running_var"), own("weight"), own("bias"), training
        ),
        4: lambda: functional.relu(x, inplace=True),
        5: lambda: functional.gelu(x),
        6: lambda: x.sigmoid(),
        8: lambda: functional.max_pool2d(x, node["kernel"], *window),
        10: lambda: functional.adaptive_avg_pool2d(x, node["kernel"]),
        12: lambda: functional.interpolate(x, inputs[1].shape[2:], mode="bilinear"),
        13: lambda: torch.cat(inputs, 1),
        14: lambda: x + inputs[1],
        15: lambda: x * inputs[1],
    }
    return operators[node["op"]]()


def forward(
    nodes: list[dict[str, Any]], weights: dict[str, Tensor], x: Tensor, training: bool
) -> Tensor:
    last_use = {value: i for i, node in enumerate(nodes) for value in node["inputs"]}
    values = {0: x}
    for i, node in enumerate(nodes[1:], 1):
        values[i] = apply(node, [values[value] for value in node["inputs"]], weights, training)
        values = {value: maps for value, maps in values.items() if last_use.get(value, i + 1) > i}
    return values[len(nodes) - 1]


def milliseconds(make_runner: Callable[[int], Callable[[], object]]) -> float:
    """For each photo: all threads on one, or one on each, whichever is faster."""
    together = make_runner(THREADS)
    alone = [make_runner(1) for _ in range(THREADS)]
    with ThreadPoolExecutor(THREADS) as pool:
        apart = seconds(lambda: list(pool.map(lambda run: run(), alone)), 4) / THREADS
    return 1000 * min(seconds(together, 4), apart)


def on_onnx_runtime(file: Path, threads: int) -> Callable[[], object]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(file, options)
    return lambda: session.run(None, {"image": IMAGE})


def on_openvino(model: openvino.Model, threads: int) -> Callable[[], object]:
    settings = {"INFERENCE_NUM_THREADS": threads, "ENABLE_CPU_PINNING": False}
    request = openvino.compile_model(model, "CPU", settings).create_infer_request()
    return lambda: request.infer(IMAGE, share_inputs=True)


def quantized_for_onnx_runtime(file: Path) -> Path:
    class Reader:
        get_next = partial(next, iter([{"image": IMAGE}]), None)

    result = file.with_name("int8.onnx")
    quantization.quant_pre_process(file, result, skip_symbolic_shape=True)
    quantization.quantize_static(
        result, result, Reader(), per_channel=True, activation_type=quantization.QuantType.QUInt8
    )
    return result


def quantized_for_openvino(file: Path, examples: list[Any]) -> openvino.Model:
    model = openvino.Core().read_model(file)
    model.reshape(examples[0].shape)
    return nncf.quantize(model, nncf.Dataset(examples), subset_size=len(examples))


def stock_step_milliseconds(nodes: list[dict[str, Any]], weights: dict[str, Tensor]) -> float:
    learned = [maps.requires_grad_() for name, maps in weights.items() if "running" not in name]
    optimizer = torch.optim.Adam(learned)
    images, labels = torch.randn(8, 3, 256, 256), torch.randint(3, (8, 256, 256))

    def step() -> None:
        optimizer.zero_grad()
        functional.cross_entropy(forward(nodes, weights, images, True), labels).backward()
        optimizer.step()

    return 1000 * seconds(step, 4)


def compare_networks(work: Path) -> None:
    for encoder, decoder in NETWORKS:
        folder = work / decoder
        ours = json.loads(output_of(ROOT / "build/bin/network-speed", encoder, decoder, folder))
        nodes = json.loads((folder / "network.json").read_text())
        weights = load_file(folder / "network.safetensors")
        image = torch.from_numpy(IMAGE).contiguous(memory_format=torch.channels_last)
        with torch.inference_mode():
            eager = 1000 * seconds(partial(forward, nodes, weights, image, False), 3)
        file = folder / "network.onnx"
        fp32 = milliseconds(partial(on_onnx_runtime, file))
        int8 = milliseconds(partial(on_onnx_runtime, quantized_for_onnx_runtime(file)))
        vino = milliseconds(partial(on_openvino, quantized_for_openvino(file, [IMAGE])))
        name = f"{decoder}/{encoder}"
        for peer, theirs in (
            ("PyTorch eager", eager),
            ("ONNX Runtime fp32", fp32),
            ("ONNX Runtime int8", int8),
            ("OpenVINO int8", vino),
        ):
            report(f"{name}, int8", peer, ours["int8"], theirs, "ms")
        report(f"{name}, fp32", "ONNX Runtime fp32", ours["float32"], fp32, "ms")
        if "training_step" in ours:
            stock = stock_step_milliseconds(nodes, weights)
            report(f"{name}, training step", "PyTorch fp32", ours["training_step"], stock, "ms")
