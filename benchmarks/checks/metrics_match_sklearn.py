"""Checks `phyto bench`'s figures against scikit-learn and SciPy, on random labels and answers.

Needs `pip install scikit-learn pillow`, and exits with status 1 if a figure differs by over 1e-9.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from scipy import ndimage, stats
from sklearn import metrics

ROOT = Path(__file__).resolve().parents[2]
COUNT = 60
RANDOM = np.random.default_rng(0)


def severity_figures(truth: NDArray[Any], estimate: NDArray[Any]) -> dict[str, float]:
    r = stats.pearsonr(truth, estimate).statistic
    errors = estimate - truth
    ccc = 2 * np.cov(truth, estimate, bias=True)[0, 1]
    ccc /= truth.var() + estimate.var() + errors.mean() ** 2
    grades = [np.digitize(values, (0, 5, 10, 25, 50), right=True) for values in (truth, estimate)]
    return {
        "severity_ccc": ccc,
        "severity_r": r,
        "severity_cb": ccc / r,
        "severity_mae": metrics.mean_absolute_error(truth, estimate),
        "severity_rmse": metrics.root_mean_squared_error(truth, estimate),
        "severity_bias": errors.mean(),
        "severity_lower_limit": errors.mean() - 1.96 * stats.tstd(errors),
        "severity_upper_limit": errors.mean() + 1.96 * stats.tstd(errors),
        "sensitivity": metrics.recall_score(truth > 0, estimate > 0),
        "specificity": metrics.recall_score(truth == 0, estimate == 0),
        "grade_accuracy": metrics.accuracy_score(*grades),
        "mean_grade_accuracy": metrics.balanced_accuracy_score(*grades),
        "grade_kappa": metrics.cohen_kappa_score(*grades, labels=range(6), weights="quadratic"),
    }


def lesion_objects(truth: NDArray[Any], found: NDArray[Any]) -> tuple[int, int, int]:
    (a, drawn), (b, seen) = (ndimage.label(mask == 2, np.ones((3, 3))) for mask in (truth, found))
    shared = metrics.cluster.contingency_matrix(a.ravel(), b.ravel())
    iou = shared / (shared.sum(0) + shared.sum(1, keepdims=True) - shared)
    return int((iou[1:, 1:] > 0.5).sum()), seen, drawn


def pixel_figures(truth: NDArray[Any], found: NDArray[Any]) -> dict[str, float]:
    hits, seen, drawn = np.sum([lesion_objects(*p) for p in zip(truth, found, strict=True)], 0)
    pair = truth.ravel(), found.ravel()
    return {
        "pixel_accuracy": metrics.accuracy_score(*pair),
        "mean_pixel_accuracy": metrics.balanced_accuracy_score(*pair),
        "miou": metrics.jaccard_score(*pair, average="macro"),
        "mean_dice": metrics.f1_score(*pair, average="macro"),
        "lesion_iou": metrics.jaccard_score(*pair, average=None)[2],
        "lesion_dice": metrics.f1_score(*pair, average=None)[2],
        "leaf_iou": metrics.jaccard_score(pair[0] > 0, pair[1] > 0),
        "lesion_object_precision": hits / seen,
        "lesion_object_recall": hits / drawn,
    }


def class_figures(truth: NDArray[Any], answers: NDArray[Any]) -> dict[str, Any]:
    scores = metrics.precision_recall_fscore_support(truth, answers)
    return {
        "accuracy": metrics.accuracy_score(truth, answers),
        "macro_f1": metrics.f1_score(truth, answers, average="macro"),
        **dict(zip(("precision", "recall", "f1", "photos"), scores, strict=True)),
        "taken_for": np.pad(metrics.confusion_matrix(truth, answers), ((0, 0), (0, 1))),
    }


def confused(values: NDArray[Any]) -> NDArray[Any]:
    return np.where(RANDOM.random(values.shape) < 0.7, values, RANDOM.integers(0, 3, values.shape))


def main(folder: Path) -> int:
    labels = RANDOM.integers(0, 3, COUNT)
    answers = confused(labels)
    truth = RANDOM.normal(20, 25, COUNT).clip(0, 100)
    estimate = (truth + RANDOM.normal(2, 9, COUNT)).clip(0, 100)
    blocks = RANDOM.choice(3, (COUNT, 8, 8), p=(0.3, 0.55, 0.15))
    masks, found = (
        np.kron(b, np.ones((3, 3))).astype(np.uint8) for b in (blocks, confused(blocks))
    )
    (folder / "found").mkdir()
    index, table = "image,mask,label,severity_pct\n", "image,label,severity_pct\n"
    for i in range(COUNT):
        Image.fromarray(RANDOM.integers(0, 256, (24, 24, 3), np.uint8)).save(folder / f"{i}.png")
        Image.fromarray(masks[i]).save(folder / f"mask{i}.png")
        Image.fromarray(found[i]).save(folder / f"found/{i}.png")
        index += f"{i}.png,mask{i}.png,{labels[i]},{truth[i]}\n"
        table += f"{i}.png,{answers[i]},{estimate[i]}\n"
    (folder / "index.csv").write_text(index)
    (folder / "table.csv").write_text(table)
    command = [str(ROOT / "phyto"), "bench", "table.csv", "found", "--data", ".", "-o", "out"]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    methods = json.loads((folder / "out/results.json").read_text())["methods"]
    ours = {method["method"]: method for method in methods}
    for key in ("precision", "recall", "f1", "photos", "taken_for"):
        ours["table"][key] = [row[key] for row in ours["table"]["classes"].values()]
    expected = {
        "table": class_figures(labels, answers) | severity_figures(truth, estimate),
        "found": pixel_figures(masks, found),
    }
    differences = {
        key: float(np.abs(np.subtract(ours[method][key], value)).max())
        for method, figures in expected.items()
        for key, value in figures.items()
    }
    worst = max(differences, key=differences.__getitem__)
    print(
        f"{len(differences)} figures; the greatest difference is {differences[worst]:.1e} ({worst})"
    )
    return int(differences[worst] > 1e-9)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(main(Path(scratch)))
