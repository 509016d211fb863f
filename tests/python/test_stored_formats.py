"""Files that released versions wrote. Add a sample for each new format, and never change one."""

from pathlib import Path

import numpy as np

import wakelab

SAMPLES = Path(__file__).parents[1] / "samples"


def test_scene_format_1_opens_whole():
    scene = wakelab.Scene(SAMPLES / "scene-1.toml")
    assert (scene.get("choppiness"), scene.get("roughness", water=0), scene.time) == (0.7, 0.3, 2.5)
    assert len(scene.parts) == 7
    np.testing.assert_array_equal(scene.parts[1].heightmap, np.eye(3))
    np.testing.assert_array_equal(scene.describe().textures["mask"], np.eye(4))


def test_results_format_1_opens_whole():
    results = wakelab.load(SAMPLES / "results-1.nc")
    assert results.energy[0] > results.energy[1] > 0
    assert (results.stage_ms.sel(stage="water") > 0).all()
    assert wakelab.scene_at(results, decay=2).get("choppiness") == 0.7


def test_benchmark_format_1_opens_whole():
    table = wakelab.compare(SAMPLES / "bench-1.json", SAMPLES / "bench-1.json")
    assert list(table.case) == ["tick/256", "copy/256"]
    assert (table.ratio == 1).all()
