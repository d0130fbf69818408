"""Checks that Phyto's ResNets give timm's features from the same weights.

Needs `pip install timm safetensors`, and exits with status 1 if a level differs by over 1e-4.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import timm
import torch
from safetensors import safe_open

ROOT = Path(__file__).resolve().parents[2]
TOLERANCE = 1e-4


def greatest_difference(encoder: str, scratch: Path) -> float:
    file = scratch / f"{encoder}.safetensors"
    subprocess.run([ROOT / "build/bin/resnet-features", encoder, file], check=True)
    with safe_open(file, "pt") as ours, torch.no_grad():
        name = ours.metadata()["model"].removeprefix("timm/")
        model = timm.create_model(name, pretrained=True, features_only=True).eval()
        levels = model(ours.get_tensor("input").permute(0, 3, 1, 2))
        return max(
            float((ours.get_tensor(f"{back_end}{i}") - maps.permute(0, 2, 3, 1)).abs().max())
            for i, maps in enumerate(levels)
            for back_end in ("onednn", "libtorch")
        )


def main() -> int:
    subprocess.run([ROOT / "scripts/build", "all", "resnet-features"], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        differences = {
            encoder: greatest_difference(encoder, Path(scratch))
            for encoder in ("resnet18", "resnet50")
        }
    for encoder, difference in differences.items():
        print(f"{encoder}: greatest difference {difference:.1e}")
    return int(max(differences.values()) > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
