"""compare.py COFFEE_DATA WORK_DIR [PART...]: prints Phyto's times beside its peers', as a table."""

import csv
import json
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import openvino
import torch
from common import PHYTO, THREADS, output_of, report, seconds
from networks import compare_networks, quantized_for_openvino
from peer_scripts import SIZE, network_input, smp_unet
from PIL import Image

DATA, WORK = Path(sys.argv[1]), Path(sys.argv[2])
PEER = (sys.executable, Path(__file__).with_name("peer_scripts.py"))
TARGET_IOU = 0.77


def rows(split: str) -> list[dict[str, str]]:
    with (DATA / "index.csv").open() as index:
        return [row for row in csv.DictReader(index) if row["split"] == split]


def tensors(split: str) -> tuple[torch.Tensor, torch.Tensor]:
    images = [network_input(cv2.imread(str(DATA / row["image"]))) for row in rows(split)]
    masks = [Image.open(DATA / row["mask"]).resize(SIZE, 0) for row in rows(split)]
    return torch.from_numpy(np.concatenate(images)), torch.from_numpy(np.stack(masks)).long()


def lesion_iou(network: torch.nn.Module, images: torch.Tensor, masks: torch.Tensor) -> float:
    with torch.inference_mode():
        found = torch.cat([network.eval()(part).argmax(1) == 2 for part in images.split(5)])
    return float((found & (masks == 2)).sum() / (found | (masks == 2)).sum())


def train_peer() -> float:
    """The seconds of its steps alone until validation reaches the target."""
    torch.manual_seed(0)
    (images, masks), validation = tensors("train"), tensors("val")
    network = smp_unet(True)
    optimizer = torch.optim.Adam(network.parameters(), 1e-3)
    spent = 0.0
    for _ in range(40):
        start = time.perf_counter()
        for chosen in torch.randperm(len(images))[:80].split(4):
            optimizer.zero_grad()
            logits = network.train()(images[chosen])
            torch.nn.functional.cross_entropy(logits, masks[chosen], ignore_index=255).backward()
            optimizer.step()
        spent += time.perf_counter() - start
        if lesion_iou(network, *validation) >= TARGET_IOU:
            break
    torch.save(network.state_dict(), WORK / "peer.pt")
    print(f"The peer's lesion IoU on test: {lesion_iou(network, *tensors('test')):.3f}")
    torch.onnx.export(network, (images[:1],), WORK / "peer.onnx", dynamo=False)
    examples = [image[None].numpy() for image in images[:8]]
    openvino.save_model(quantized_for_openvino(WORK / "peer.onnx", examples), WORK / "peer.xml")
    return spent


def compare_training() -> None:
    train = (PHYTO, "train", "unet", "--data", DATA, "-o", WORK / "unet", "--overwrite")
    for minutes in (0.2, 0.4, 0.8, 1.6):
        ours = seconds(partial(output_of, *train, "--minutes", minutes))
        model = json.loads((WORK / "unet/model.json").read_text())
        if model["validation"]["lesion_iou"] >= TARGET_IOU:
            break
    test = json.loads(output_of(PHYTO, "eval", WORK / "unet", "--data", DATA, "--json"))
    print(f"Phyto's lesion IoU on test: {test['lesion_iou']:.3f}")
    report(f"Training to lesion IoU {TARGET_IOU}", "smp U-Net", ours, train_peer(), "s")


def analysis_seconds(photos: Path, pipeline: object, *options: str) -> float:
    def analyze() -> None:
        output_of(PHYTO, "analyze", photos, "-p", pipeline, "-o", WORK / "out", *options)

    def afresh() -> float:
        shutil.rmtree(WORK / "out", ignore_errors=True)
        return seconds(analyze)

    return min(afresh(), afresh())


def folder_of(name: str, photos: list[Any]) -> Path:
    (WORK / name).mkdir(exist_ok=True)
    for i, photo in enumerate(photos):
        cv2.imwrite(str(WORK / name / f"{i}.jpg"), photo, (cv2.IMWRITE_JPEG_QUALITY, 92))
    return WORK / name


def compare_folders() -> None:
    """Needs the models that `training` leaves."""
    photos = [cv2.imread(str(DATA / row["image"])) for row in rows("test")]
    many, one = folder_of("many", photos * 4), folder_of("one", [photos[0][::2, ::2]])
    for work, folder, pipeline, kind, model in (
        ("200 photos, unet", many, WORK / "unet", "pytorch", "peer.pt"),
        ("200 photos, unet", many, WORK / "unet", "openvino", "peer.xml"),
        ("200 photos, otsu", many, "otsu", "plantcv", ""),
        ("One photo, unet", one, WORK / "unet", "pytorch", "peer.pt"),
        ("One photo, severity", one, "severity", "pytorch", "peer.pt"),
    ):
        theirs = seconds(partial(output_of, *PEER, kind, folder, WORK / model))
        report(work, kind, analysis_seconds(folder, pipeline, "--no-pictures"), theirs, "s")


def compare_large() -> None:
    # Enlarged photos get a sensor's noise, without which they would decode unrealistically fast.
    size = (5472, 3648)
    grain = np.random.default_rng(0).integers(0, 9, (size[1], size[0], 1), np.uint8).repeat(3, 2)
    small = [cv2.imread(str(DATA / row["image"])) for row in rows("test")[:6]]
    folder = folder_of("large", [cv2.add(cv2.resize(photo, size), grain) for photo in small] * 10)
    files = [str(file) for file in folder.iterdir()]
    cv2.setNumThreads(1)
    with ThreadPoolExecutor(THREADS) as pool:
        decoding = seconds(lambda: list(pool.map(lambda file: cv2.imread(file).size, files)), 2)
    for pipeline in ("otsu", "cucumber-svm-cnn", WORK / "unet", "severity"):
        for options in (("--no-pictures",), ()):
            work = f"60 photos of 20 MP, {Path(pipeline).name} {' '.join(options)}"
            report(work, "cv::imread", analysis_seconds(folder, pipeline, *options), decoding, "s")


PARTS = {
    "networks": lambda: compare_networks(WORK),
    "training": compare_training,
    "folder": compare_folders,
    "large": compare_large,
}

if __name__ == "__main__":
    print("| Work | Peer | Phyto | Peer | Phyto is faster by |\n|---|---|---|---|---|")
    for part in sys.argv[3:] or PARTS:
        PARTS[part]()
