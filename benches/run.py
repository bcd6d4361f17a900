"""Times Arpent beside its peers, and prints a Markdown table: run.py [ROW...]."""

import importlib
import os
import sys

from harness import BUILD, ROOT, SCENE, empty

ROWS = {
    "objects": ["segment", "uniform", "growth", "polygonize", "hosts"],
    "terrain": ["slope", "hydrology", "geomorphons", "kmeans", "land_parcels"],
    "classification": ["features", "forest", "svm", "classify"],
}


def main(chosen: list[str]) -> None:
    known = [name for names in ROWS.values() for name in names]
    if not set(chosen) <= set(known):
        sys.exit(f"the rows are: {' '.join(known)}")
    if not SCENE.exists():
        sys.exit("set ARPENT_TEST_DATA to the folder of test data; see docs/benchmarks.md")
    os.environ["ARPENT_LIBRARY"] = str(BUILD / "libarpent.so")
    # Where these are set, they hold the peers' NumPy to older and slower kernels.
    for name in ["OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"]:
        os.environ.pop(name, None)
    sys.path.append(str(ROOT / "python"))

    print("| Work | Arpent | Peer | Its time | Ratio | Target | |\n" + "|---" * 7 + "|")
    for module, names in ROWS.items():
        for name in names:
            if name in chosen or not chosen:
                empty()
                for row in getattr(importlib.import_module(module), name)():
                    print(row, flush=True)


main(sys.argv[1:])
