"""Ctrl-C ends long calls, and leaves their objects usable."""

import os
import signal
import threading
from contextlib import contextmanager

import numpy as np
import pytest
import scipy.fft
import scipy.sparse.linalg  # noqa: F401  So that no signal lands in its import.
from stages import living_pond, pond, quick_sweep

import wakelab


@contextmanager
def sigint_soon(handler=signal.default_int_handler):
    before = signal.signal(signal.SIGINT, handler)
    timer = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    try:
        yield
    finally:
        timer.cancel()
        timer.join()
        signal.signal(signal.SIGINT, before)


def interrupt(call):
    with pytest.raises(KeyboardInterrupt) as caught, sigint_soon():
        call()
    return caught.value


def test_a_step_stops_at_a_whole_tick():
    scene, other = living_pond(tick_rate=1000), living_pond(tick_rate=1000)
    first = scene.flow.ticks
    interrupt(lambda: scene.step(3600))
    ticks = scene.flow.ticks - first
    assert 0 < ticks < 3_600_000
    assert scene.time == pytest.approx(ticks / 1000, abs=1e-9)
    other.step(ticks / 1000)
    assert np.array_equal(scene.flow.velocity, other.flow.velocity)


@pytest.mark.parametrize(
    "call",
    [
        lambda scene: scene.settle(),
        lambda scene: scene.time_frames(10**6),
        lambda scene: scene.flow.time_ticks(10**7),
        lambda scene: scene.flow.step(3600),
    ],
    ids=["settle", "time_frames", "time_ticks", "flow.step"],
)
def test_the_library_gives_up_a_long_call(call):
    scene = living_pond(tick_rate=1000)
    scene.set(settle_time=600)
    assert str(interrupt(lambda: call(scene))) == "the call was interrupted"
    assert 0 <= scene.time < 600
    assert np.isfinite(scene.render("linear")).all()


def test_a_render_is_given_up_and_the_next_is_whole():
    lamps = wakelab.Lanterns(count=1024, range=500)
    scene = pond(wakelab.Water(), lamps, lighting="forward")
    expected, size = scene.render(), scene.get("image_size")
    scene.set(image_size=(4096, 1024))
    assert str(interrupt(scene.draw)) == "the call was interrupted"
    scene.set(image_size=size)
    assert np.array_equal(scene.render(), expected)


def test_an_interrupted_bake_or_current_changes_nothing():
    scene = living_pond()
    expected = scene.describe().to_toml(), scene.flow.current, scene.render()
    interrupt(lambda: scene.set(wave_resolution=512, wave_frames=256, decay=5))
    interrupt(lambda: setattr(scene, "current", wakelab.Current(inflow=(1, 0), resolution=1024)))
    assert scene.describe().to_toml() == expected[0]
    assert np.array_equal(scene.flow.current, expected[1])
    assert np.array_equal(scene.render(), expected[2])


def test_a_scene_is_whole_after_its_rebuild_was_interrupted(monkeypatch):
    scene = pond(
        wakelab.Water(level=2), wakelab.Prop(shape="rock"), wave_height=0, swell_amplitude=0
    )
    with monkeypatch.context() as patch:
        patch.setattr("wakelab.scene.builder.shape", lambda *_: signal.default_int_handler(2, None))
        with pytest.raises(KeyboardInterrupt):
            scene.draw()
    assert scene.height_at([(0, 0)]) == pytest.approx(2, abs=1e-4)


def test_a_sweep_stops_in_the_middle_of_a_point(tmp_path):
    def endless(scene):
        scene.set(tick_rate=1000)
        with sigint_soon():
            scene.step(3600)

    with pytest.raises(KeyboardInterrupt):
        quick_sweep(out=tmp_path, decay=[0.3, 2], metrics=[endless])


def test_a_handler_of_your_own_runs_once_the_call_is_over():
    flow, seen = wakelab.Flow(8, device="cpu", threads=1), []
    with sigint_soon(lambda *_: seen.append(flow.ticks)):
        while not seen:
            flow.step(3600)
    assert flow.ticks % 216_000 == seen[0] % 216_000 == 0
