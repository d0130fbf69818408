"""peer_scripts.py KIND PHOTOS MODEL: from a folder to a severity table, as users do it now.

Each kind imports only what it needs, since starting up is part of its time.
"""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import torch

SIZE = (512, 256)
THREADS = len(os.sched_getaffinity(0))


def network_input(bgr: NDArray[Any]) -> NDArray[Any]:
    rgb = cv2.resize(bgr, SIZE, interpolation=cv2.INTER_AREA)[..., ::-1]
    scaled = (rgb / 255 - (0.485, 0.456, 0.406)) / (0.229, 0.224, 0.225)
    return scaled.transpose(2, 0, 1)[None].astype(np.float32)


def severity(classes: NDArray[Any]) -> float:
    return float(100 * np.count_nonzero(classes == 2) / max(1, np.count_nonzero(classes)))


def smp_unet(pretrained: bool) -> "torch.nn.Module":
    import segmentation_models_pytorch as smp

    return smp.Unet("tu-resnet18", encoder_weights="imagenet" if pretrained else None, classes=3)


def with_pytorch(photos: list[str], model: str) -> list[float]:
    import torch

    network = smp_unet(False).eval().to(memory_format=torch.channels_last)
    network.load_state_dict(torch.load(model))
    with torch.inference_mode():
        inputs = (torch.from_numpy(network_input(cv2.imread(photo))) for photo in photos)
        return [severity(network(x)[0].argmax(0).numpy()) for x in inputs]


def with_openvino(photos: list[str], model: str) -> list[float]:
    import openvino

    compiled = openvino.compile_model(model, "CPU", {"NUM_STREAMS": THREADS})

    def share(first: int) -> list[float]:
        request = compiled.create_infer_request()
        pictures = (cv2.imread(p, cv2.IMREAD_REDUCED_COLOR_4) for p in photos[first::THREADS])
        return [severity(request.infer(network_input(bgr))[0][0].argmax(0)) for bgr in pictures]

    cv2.setNumThreads(1)
    with ThreadPoolExecutor(THREADS) as pool:
        shares = list(pool.map(share, range(THREADS)))
    return [shares[i % THREADS][i // THREADS] for i in range(len(photos))]


def double_otsu(photo: str) -> float:
    from plantcv import plantcv as pcv

    picture = cv2.imread(photo, cv2.IMREAD_REDUCED_COLOR_2)
    smooth = pcv.gaussian_blur(picture, (3, 3))
    leaf = pcv.threshold.otsu(pcv.rgb2gray_hsv(smooth, "s"), "light")
    leaf = pcv.fill_holes(pcv.fill(leaf, 250))
    hue = pcv.apply_mask(pcv.rgb2gray_hsv(smooth, "h"), leaf, "black")
    lesions = pcv.fill(pcv.logical_and(pcv.threshold.otsu(hue, "dark"), leaf), 10)
    return float(100 * np.count_nonzero(lesions) / max(1, np.count_nonzero(leaf)))


def with_plantcv(photos: list[str], _model: str) -> list[float]:
    double_otsu(photos[0])  # Imports once, before the workers fork.
    with ProcessPoolExecutor(THREADS) as pool:
        return list(pool.map(double_otsu, photos, chunksize=8))


KINDS: dict[str, Callable[[list[str], str], list[float]]] = {
    "pytorch": with_pytorch,
    "openvino": with_openvino,
    "plantcv": with_plantcv,
}

if __name__ == "__main__":
    names = sorted(str(path) for path in Path(sys.argv[2]).iterdir())
    for name, value in zip(names, KINDS[sys.argv[1]](names, sys.argv[3]), strict=True):
        print(f"{name},{value:.3f}")
