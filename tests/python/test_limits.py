"""What is past a limit is refused before it is allocated or begun."""

import multiprocessing
import os
import resource
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from stages import pond, quick_sweep

import wakelab

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")


def vast(*shape, dtype=np.uint8):
    """An array that takes no memory."""
    return np.broadcast_to(dtype(0), shape)


# The words of the refusal, and the call.
PAST_LIMITS = {
    "resolution must be from 8 to 16384": lambda scene: wakelab.Flow(16385),
    "cells of all members": lambda scene: wakelab.Flow(16384, decay=[1] * 5, blur=0),
    "members must be from 1 to 16384": lambda scene: wakelab.Flow(8, decay=np.ones(16385)),
    "flow_resolution must be from 8 to 16384": lambda scene: scene.set(flow_resolution=10**6),
    "image_size must be from 1 to 8192": lambda scene: scene.set(image_size=(8193, 1)),
    "the limit is 256": lambda scene: wakelab.Flow(512, 0.5, blur=1),
    "the limit is 44": lambda scene: wakelab.Flow(512, 0.5, blur=0, rings=True, ring_speed=9),
    "time step must be from 0 to 3600": lambda scene: scene.step(3601),
    "settle_time must be from 0 to 600": lambda scene: scene.set(settle_time=601),
    "wave_resolution must be from 16 to 512": lambda scene: scene.set(wave_resolution=1024),
    "wave_frames must be from 4 to 256": lambda scene: scene.set(wave_frames=10**6),
    "limited to 4096": lambda scene: scene.set_texture("mask", vast(4097, 8)),
    "columns must be from 1 to 16384": lambda scene: setattr(
        scene.flow, "obstacles", vast(1, 16385)
    ),
    "water bodies must be from 0 to 4": lambda scene: scene.add(*[wakelab.Water()] * 4),
    "lamps must be from 0 to 1024": lambda scene: scene.add(*[wakelab.Lanterns(count=513)] * 2),
    "less than or equal to 4194304": lambda scene: wakelab.Debris(count=2**22 + 1),
    "all objects and riders": lambda scene: scene.add(*[wakelab.Fish(count=100_000)] * 9),
    "points must be from -1e+09": lambda scene: scene.height_at([(2e9, 0)]),
    "limited to 100000 points": lambda scene: quick_sweep(decay=range(10**12)),
}


def cap(headroom):
    pages = int(Path("/proc/self/statm").read_text().split()[0])
    resource.setrlimit(resource.RLIMIT_AS, (pages * os.sysconf("SC_PAGE_SIZE") + headroom,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))


def refusals():
    scene, messages = pond(threads=1), {}
    expected = scene.render()
    cap(400 << 20)
    for words, call in PAST_LIMITS.items():
        try:
            call(scene)
            messages[words] = "accepted"
        except ValueError as error:
            messages[words] = str(error)
    assert np.array_equal(scene.render(), expected)
    return messages


def shortages():
    scene = pond(threads=1)
    expected, size = scene.render(), scene.get("image_size")
    cap(100 << 20)
    with pytest.raises(MemoryError, match="out of memory on cpu"):
        scene.set(flow_resolution=16384, blur=0, wave_seed=5)
    with pytest.raises(MemoryError):
        scene.set(wave_resolution=512, wave_frames=256)
    scene.set(image_size=(8192, 8192))
    with pytest.raises(MemoryError, match="out of memory on cpu"):
        scene.draw()
    scene.set(image_size=size)
    return np.array_equal(scene.render(), expected)


def narrow_views_of_high_waves():
    scene = pond(wakelab.Water(), threads=1, wave_source="spectral", cascade_resolution=32)
    scene.set(wave_height=20, cascade_tile=10_000, wind_speed=30, wind_fetch=1e6, choppiness=1)
    scene.set(camera_position=(-4, -4, 0.1), camera_target=(0, 0, 0.1), field_of_view=1)
    scene.draw()
    cap(100 << 20)
    for height in (0.01, 1, 20):
        scene.set(camera_projection="orthographic", orthographic_height=height)
        scene.draw()
    return np.isfinite(scene.render("linear")).all()


def in_a_child(function):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function).result()


def test_each_limit_is_refused_under_a_cap_on_memory_and_time():
    assert wakelab.sweep  # Imported before the cap.
    messages = in_a_child(refusals)
    assert {words: said for words, said in messages.items() if words not in said} == {}


def test_a_scene_survives_a_lack_of_memory():
    assert in_a_child(shortages)


def test_a_narrow_view_of_high_waves_keeps_its_mesh_small():
    assert in_a_child(narrow_views_of_high_waves)
