"""One call for each tool, which is run from its dialog and loaded. Add a line for each.

They run in order, in one folder, so a sample can read a GeoTIFF that an earlier one wrote.
"""

from common import LANDSAT

SAMPLES = {
    "segment": {"INPUT": LANDSAT, "SCALE": "30,80", "OUTPUT": "labels.tif"},
    "mergesimilar": {"INPUT": "labels.tif", "IMAGE": LANDSAT},
    "polygonize": {"INPUT": "labels.tif"},
    "spectralindex": {"INPUT": LANDSAT, "INDEX": ["ndvi"], "BANDS": "red=3,nir=4"},
    "pca": {"INPUT": LANDSAT, "OUTPUT": "components.tif"},
    "cluster": {"INPUT": "components.tif", "CLASSES": "4", "OUTPUT": "classes.tif"},
    "assess": {"INPUT": "classes.tif", "REFERENCE": "classes.tif"},
    "assessparcels": {"INPUT": "classes.tif", "REFERENCE": "classes.tif"},
}
