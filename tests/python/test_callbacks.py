"""Progress, messages and cancelling."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import arpent


def test_callbacks_run_on_the_calling_thread(quarters):
    heard, lines, threads = [], [], set()

    def progress(fraction, stage):
        heard.append(fraction)
        threads.add(threading.get_ident())

    result = arpent.segment(quarters, on_progress=progress, on_message=lines.append)
    assert heard == sorted(heard) and (heard[0], heard[-1]) == (0, 1)
    assert threads == {threading.get_ident()}
    assert lines == result.messages and "4 objects" in lines[-1]


@pytest.fixture
def slow():
    """Takes far longer than the first message, which says that it has no CRS."""
    noise = np.random.default_rng(1).integers(0, 256, (4000, 4000), "uint8")
    return np.broadcast_to(noise, (8, 4000, 4000))


@pytest.mark.parametrize("callback", ["on_progress", "on_message"])
def test_an_exception_in_a_callback_cancels_and_is_raised_again(tmp_path, slow, callback):
    def fail(*_):
        raise ZeroDivisionError("mine")

    with pytest.raises(ZeroDivisionError, match="mine"):
        arpent.segment(slow, output=tmp_path / "labels.tif", **{callback: fail})
    assert not list(tmp_path.iterdir())


def test_ctrl_c_cancels(tmp_path, slow):
    started = threading.Event()

    def press():
        started.wait()
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    # A shell starts background jobs with SIGINT ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=press, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        arpent.segment(slow, output=tmp_path / "labels.tif", on_message=lambda _: started.set())
    signal.signal(signal.SIGINT, before)
    assert not list(tmp_path.iterdir())


def test_threads_and_callbacks_may_run_tools(quarters):
    def count(*_):
        return arpent.segment(quarters).summary["objects"]

    with ThreadPoolExecutor(3) as pool:
        counts = list(pool.map(count, range(6)))
    arpent.segment(quarters, on_message=lambda _: counts.append(count()))
    assert len(counts) > 6 and set(counts) == {4}
