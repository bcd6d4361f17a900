"""One call for each tool, which is run with the dialog's outputs and loaded. Add a line for each.

LABELS stands for a segmentation of LANDSAT.
"""

from common import LANDSAT

LABELS = "labels.tif"

SAMPLES = {
    "segment": {"INPUT": LANDSAT, "SCALE": "30,80"},
    "mergesimilar": {"INPUT": LABELS, "IMAGE": LANDSAT, "DIFFERENCE": 10},
    "polygonize": {"INPUT": LABELS},
}
