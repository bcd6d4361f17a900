"""Object features, learners, and the whole of `classify`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy
from harness import ARPENT, SCENE, WORK, Row, best, process
from skimage.feature import graycomatrix, graycoprops
from skimage.measure import regionprops
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import arpent

TRAIN, TEST = (SCENE.with_name(f"tile1_{part}.tif") for part in ("train", "test"))
PROPERTIES = "intensity_mean intensity_std intensity_min intensity_max area perimeter extent"
AXES = "axis_major_length axis_minor_length orientation"
TEXTURES = "contrast dissimilarity homogeneity energy ASM entropy correlation"


@cache
def objects() -> tuple[Any, Any]:
    """The scene, and its labels at scale 30."""
    image = arpent.Raster.open(SCENE).read()
    return image, arpent.segment(image, raw=True).output.read().reshape(image.shape[1:])


@cache
def regionprops_seconds() -> float:
    image, labels = objects()
    names = f"{PROPERTIES} {AXES}".split()

    def measure() -> None:
        for region in regionprops(labels, numpy.moveaxis(image, 0, 2)):
            for name in names:
                getattr(region, name)

    return best(measure, runs=1)


def features() -> Iterator[Row]:
    image, labels = objects()
    grey, angles = (image.mean(0) // 8).astype("uint8"), numpy.arange(4) * numpy.pi / 4

    def textures() -> None:
        for region in regionprops(labels):
            # Level 32 stands for the cells outside the object.
            cells = numpy.where(region.image, grey[region.slice], 32)
            pairs = graycomatrix(cells, [1], angles, 33, symmetric=True)[:32, :32]
            matrix = pairs.sum(3, keepdims=True)
            for name in TEXTURES.split():
                graycoprops(matrix, name)

    ours = best(lambda: arpent.features(labels, image, set="spectral,shape,texture", table=True))
    theirs = regionprops_seconds() + best(textures, runs=1)
    yield Row("Spectral, shape and GLCM features, memory", ours, "scikit-image", theirs, 40)


def samples(reference: object, columns: int) -> tuple[Any, Any, arpent.Table]:
    """The objects that one class covers by half: features, classes, and both as a table."""
    image, labels = objects()
    table = arpent.features(arpent.segment(image, raw=True, scale="30,80").output, image).table
    names = [name for name in table.keys() if name not in ("id", "parent")][:columns]  # noqa: SIM118
    cover = numpy.zeros((labels.max() + 1, 6))
    numpy.add.at(cover, (labels.ravel(), arpent.Raster.open(str(reference)).read().ravel()), 1)
    cover = cover[numpy.array(table["id"])]
    chosen = 2 * cover[:, 1:].max(1) > cover.sum(1)
    values = numpy.array([table[name] for name in names], "float32").T[chosen]
    classes = cover[chosen].argmax(1)
    header, path = ",".join([*names, "class"]), WORK / "samples.csv"
    numpy.savetxt(path, numpy.c_[values, classes], "%.9g", ",", header=header, comments="")
    # One cluster changes nothing, and leaves the table in memory.
    return values, classes, arpent.cluster(samples=path, classes=1, table=True).table


def learner(model: str, columns: int, peer: Any, targets: list[float | None]) -> Iterator[Row]:
    values, classes, table = samples(TRAIN, columns)
    others, truth, unseen = samples(TEST, columns)
    options = {"field": "class", "fields": list(table.keys())[:columns], "model": model, "folds": 0}
    fitted = arpent.train(table, **options, save_model=WORK / "model.arpent", overwrite=True)
    saved = fitted.summary["outputs"]["save_model"][0]
    found = arpent.predict(unseen, load_model=saved).table
    ours, theirs = (
        best(lambda: arpent.train(table, **options)),
        best(lambda: peer.fit(values, classes)),
    )
    right = numpy.mean(numpy.array(found["class"], float) == truth)
    remark = f"accuracy {right:.3f} and {peer.score(others, truth):.3f}"
    work = f"{model}, {len(values):,} × {columns}, memory"
    yield Row(f"Fit {work}", ours, "scikit-learn", theirs, targets[0], remark)
    ours = best(lambda: arpent.predict(unseen, load_model=saved))
    theirs = best(lambda: peer.predict(others))
    yield Row(f"Predict by that {model}", ours, "scikit-learn", theirs, targets[1])


def forest() -> Iterator[Row]:
    return learner("forest", 75, RandomForestClassifier(80, n_jobs=-1, random_state=1), [4, None])


def svm() -> Iterator[Row]:
    return learner("svm", 95, make_pipeline(StandardScaler(), SVC()), [2, 10])


def classify() -> Iterator[Row]:
    call = [ARPENT, "classify", SCENE, "--labels", TRAIN, "-o classes.tif"]
    ours, remark = process(*call, "--folds 0"), f"{process(*call):.2f} s with the default folds"
    yield Row("Classify scene, file", ours, "`regionprops` alone", regionprops_seconds(), 1, remark)
