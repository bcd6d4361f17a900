# make demo | test | bench | plugin | build | generated

RELEASE := target/release
# Tests run on the optimised debug build, which keeps overflow checks and needs one compilation.
DEBUG := target/debug
TOOLS := target/tools-venv
PEERS := target/peers-venv
DEMO := build/demo

# The second QGIS of the tests, where micromamba can make it.
ifneq ($(shell command -v micromamba),)
export ARPENT_CONDA_QGIS ?= $(CURDIR)/target/qgis-3.44
endif

.PHONY: build demo plugin test lint generated bench test-packages
.NOTPARALLEL:

build:
	@scripts/packages.sh build-essential gdal-bin
	cargo build --release --locked

demo: build
	@mkdir -p $(DEMO)
	$(RELEASE)/arpent segment examples/data/landsat.tif --scale 30,80 --overwrite \
		-o $(DEMO)/labels.tif --polygons $(DEMO)/objects.gpkg
	$(RELEASE)/arpent land-parcels examples/data/dem.tif --overwrite \
		-o $(DEMO)/parcels.tif --types $(DEMO)/types.tif --polygons $(DEMO)/parcels.gpkg \
		--report $(DEMO)/parcels.html
	$(RELEASE)/arpent classify examples/data/landsat.tif --overwrite \
		--labels examples/data/training.geojson --bands blue=1,green=2,red=3,nir=4 \
		-o $(DEMO)/classes.tif --polygons $(DEMO)/classes.gpkg --report $(DEMO)/classes.html
	@echo
	@echo "The results are in $(DEMO). Open the .html reports in a browser,"
	@echo "and the .gpkg and .tif files in QGIS, over the inputs in examples/data."

plugin: build
	@scripts/packages.sh python3
	python3 qgis_plugin/package.py $(RELEASE)/libarpent.so

test: lint $(ARPENT_CONDA_QGIS)
	cargo build --locked --lib --bins --tests
	cargo test --locked --no-fail-fast
	tests/capi/check.sh $(DEBUG)
	ARPENT_BUILD=$(DEBUG) $(TOOLS)/bin/pytest -q

lint: test-packages $(TOOLS)/ready
	cargo fmt --check
	cargo clippy --locked --all-targets -- -D warnings
	cargo clippy --locked --features link-gdal -- -D warnings
	$(TOOLS)/bin/ruff check .
	$(TOOLS)/bin/ruff format --check .
	$(TOOLS)/bin/mypy

# Rewrites the committed files that are derived from the code.
generated:
	ARPENT_UPDATE_HEADER=1 cargo test --quiet --test capi
	$(DEBUG)/arpent describe --markdown > docs/tools.md

# ROWS="segment slope" runs only some.
bench: build $(PEERS)/ready
	@scripts/packages.sh python3-gdal python3-qgis qgis-providers grass-core r-base-core r-cran-terra time
	python3 qgis_plugin/package.py $(RELEASE)/libarpent.so --into target/bench
	$(PEERS)/bin/python benches/run.py $(ROWS)

test-packages:
	@scripts/packages.sh build-essential cmake pkg-config valgrind zip gdal-bin libgdal-dev \
		qgis python3-qgis qgis-providers

$(TOOLS)/ready: tests/requirements.txt
$(PEERS)/ready: benches/requirements.txt
%/ready:
	@scripts/packages.sh python3-venv
	python3 -m venv $*
	$*/bin/pip install --quiet -r $^
	touch $@

$(CURDIR)/target/qgis-3.44:
	micromamba create --yes --quiet --prefix $@ --override-channels -c conda-forge qgis=3.44 gdal=3.12 \
		|| { rm -rf $@; exit 1; }
