"""One call for each tool, which is run from its dialog and loaded. Add a line for each.

They run in order, in one folder, so a sample can read a GeoTIFF that an earlier one wrote.
"""

from common import DATA, DEM, LANDSAT

SAMPLES = {
    "segment": {"INPUT": LANDSAT, "SCALE": "30,80", "OUTPUT": "labels.tif"},
    "mergesimilar": {"INPUT": "labels.tif", "IMAGE": LANDSAT},
    "polygonize": {"INPUT": "labels.tif"},
    "spectralindex": {"INPUT": LANDSAT, "INDEX": ["ndvi"], "BANDS": "red=3,nir=4"},
    "pca": {"INPUT": LANDSAT, "OUTPUT": "components.tif"},
    "cluster": {"INPUT": "components.tif", "CLASSES": "4", "OUTPUT": "classes.tif"},
    "assess": {"INPUT": "classes.tif", "REFERENCE": "classes.tif"},
    "assessparcels": {"INPUT": "classes.tif", "REFERENCE": "classes.tif"},
    "terrain": {"INPUT": DEM, "INDEX": ["slope", "twi"], "OUTPUT": "indices.tif"},
    "geomorphons": {"INPUT": DEM},
    "reclassify": {"INPUT": "indices.tif", "BREAKS": "5,15"},
    "fill": {"INPUT": DEM},
    "flow": {"INPUT": DEM},
    "catchments": {"INPUT": DEM, "THRESHOLD": "500,5000"},
    "landparcels": {"INPUT": DEM},
    "features": {"INPUT": "labels.tif", "IMAGE": LANDSAT, "TABLE": "features.csv"},
    "estimatescale": {"INPUT": LANDSAT},
    "assesssegments": {"INPUT": "labels.tif", "IMAGE": LANDSAT, "REFERENCE": "classes.tif"},
    "selectfeatures": {"INPUT": "features.csv", "OBJECTS": "labels.tif", "LABELS": "classes.tif"},
    "train": {
        "INPUT": "features.csv",
        "OBJECTS": "labels.tif",
        "LABELS": "classes.tif",
        "SAVE_MODEL": "land.arpent",
    },
    "predict": {"INPUT": "features.csv", "LOAD_MODEL": "land.arpent"},
    "classify": {"INPUT": LANDSAT, "LABELS": str(DATA / "training.geojson")},
    "detect": {"INPUT": LANDSAT, "INVENTORY": str(DATA / "training.geojson")},
}
