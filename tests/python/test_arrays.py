"""Arrays of any type and layout, through the buffer protocol."""

import gc

import numpy as np
import pytest

import arpent

CELLS = np.arange(2 * 5 * 7).reshape(2, 5, 7)


@pytest.mark.parametrize("dtype", ["?", *"bBhHiIlLefd", ">i2", ">f8"])
def test_every_type_is_read_as_its_values(dtype):
    array = CELLS.astype(dtype)
    assert np.array_equal(arpent.Raster.from_array(array), array)


@pytest.mark.parametrize(
    "view",
    [
        lambda cells: cells[0],
        lambda cells: cells[::-1, ::-2, 1::3],
        lambda cells: cells.transpose(0, 2, 1),
        lambda cells: np.broadcast_to(cells[0], (3, 5, 7)),
    ],
)
def test_strided_and_read_only_arrays_are_not_copied(view):
    cells = CELLS.astype("float32")
    raster = arpent.Raster.from_array(view(cells))
    cells += 1
    assert np.array_equal(raster, view(cells))


def test_a_raster_keeps_its_array_alive():
    raster = arpent.Raster.from_array(np.full((1000, 1000), 7, "uint8"))
    gc.collect()
    assert np.all(raster.read() == 7)


def test_any_buffer_will_do(quarters):
    cells = memoryview(quarters.tobytes()).cast("B", (16, 16))
    assert arpent.segment(cells).summary["objects"] == 4


def test_a_list_of_arrays_is_a_list_of_images(quarters):
    stripes = np.tile(np.repeat([0, 255, 0, 255], 4), (16, 1))
    assert arpent.segment([quarters, stripes], shape=0).summary["objects"] == 8


def test_masked_cells_have_no_data(quarters):
    labels = arpent.segment(np.ma.masked_equal(quarters, 80)).output.read()
    assert np.array_equal(labels == 0, quarters == 80)


def test_a_picture_is_not_mistaken_for_many_bands(quarters):
    picture = np.dstack([quarters] * 3)
    with pytest.raises(arpent.UsageError, match="bands_last=True"):
        arpent.segment(picture)
    raster = arpent.Raster.from_array(picture, bands_last=True)
    assert np.array_equal(raster, np.stack([quarters] * 3))


@pytest.mark.parametrize(
    "bad", [np.zeros(5), np.zeros((0, 5)), np.zeros((5, 5), complex), np.full((2, 2), "a"), 3, {}]
)
def test_what_is_no_raster_is_refused(bad):
    with pytest.raises((arpent.UsageError, arpent.InputError)):
        arpent.segment(bad)
