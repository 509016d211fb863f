"""The exported settings are all that an engine needs to make the same wake."""

import json
import re

import numpy as np
import pytest
from scipy import ndimage
from stages import pond

import wakelab
from wakelab.engines.settings import LENGTHS
from wakelab.schema.presets import PRESETS

# Written out from each vendor's description: units in a meter, the sign of north along the second
# horizontal axis, and where (east, north, up) = (1, 2, 3) m lies.
WORLDS = {
    "wakelab": (1, 1, [1, 2, 3]),
    "unreal": (100, -1, [100, -200, 300]),
    "unity": (1, 1, [1, 3, 2]),
    "unity_hdrp": (1, 1, [1, 3, 2]),
    "crest": (1, 1, [1, 3, 2]),
    "godot": (1, -1, [1, 3, -2]),
    "houdini": (1, -1, [1, 3, -2]),
}


def run_in_an_engine(settings, frames):
    """The loop that docs/engines.md describes, with a frame for each tick."""
    grid, tick, (body,) = settings["grid"], settings["tick"], settings["movers"]
    cells = np.stack(np.meshgrid(*map(np.arange, grid["cells"])), -1)
    world = (cells + 0.5) * grid["cell_size"] + grid["center"] - np.divide(grid["size"], 2)
    first, last = np.array(body["path"])
    ahead = (last - first) / np.linalg.norm(last - first)
    side, speed = np.array([-ahead[1], ahead[0]]), body["speed"]
    v = np.zeros(world.shape)
    for frame in range(frames):
        position = first + ahead * (body["start"] + speed * (frame + 0.5) * tick["seconds"])
        q = (world - position) / body["radius"]
        k = np.maximum(1 - (q * q).sum(-1, keepdims=True), 0) ** 2
        v += (
            body["stir_gain"] * speed**2 * k * (ahead + body["push"] * (q @ side)[..., None] * side)
        )
        for axis in range(2):
            v = ndimage.convolve1d(v, tick["blur_weights"], axis, mode="constant")
        where = np.moveaxis(cells - v * tick["offset_scale"], -1, 0)[::-1]
        upstream = [
            ndimage.map_coordinates(v[..., i], where, order=1, mode="grid-constant") for i in (0, 1)
        ]
        v = (v + np.dstack(upstream)) / 2 * tick["decay_factor"]
        v[np.abs(v) < tick["cutoff"]] = 0
    return v


@pytest.mark.parametrize(("tick_rate", "blur"), [(60, 0.05), (45, 1.5)])
@pytest.mark.parametrize("preset", PRESETS)
def test_a_plain_loop_fed_only_the_settings_makes_the_wake(tmp_path, preset, tick_rate, blur):
    mover = wakelab.Mover(
        path=[(-1, 0), (9, 6)], closed=False, start=0.5, speed=4, radius=1, intensity=0.7, push=0.8
    )
    flow = {"flow_extent": 12, "flow_center": (2.1, 1.4), "decay": 1.3, "advection": 2.5}
    scene = pond(wakelab.Water(), mover, tick_rate=tick_rate, blur=blur, **flow)
    wakelab.export(scene, tmp_path, preset=preset)
    settings = json.loads((tmp_path / "settings.json").read_text())
    assert (len(settings["tick"]["blur_weights"]) == 3) == (blur < 1)
    scene.step(1)
    per_meter, north, _ = WORLDS[preset]
    wake = run_in_an_engine(settings, tick_rate)[::north] * (1, north) / per_meter
    peak = np.abs(scene.flow.velocity).max()
    assert peak > 0.5
    assert np.abs(wake - scene.flow.velocity).max() < 0.002 * peak


@pytest.mark.parametrize("preset", PRESETS)
def test_the_look_is_in_the_engine_s_units_and_axes(preset):
    sun = {
        "sun_azimuth": np.degrees(np.arctan2(2, 1)),
        "sun_elevation": np.degrees(np.arctan(3 / 5**0.5)),
    }
    scene = pond(wakelab.Water(level=2, foam_tile=3), camera_position=(1, 2, 3), haze=2, **sun)
    settings = wakelab.engine_settings(scene, preset)
    per_meter, north, point = WORLDS[preset]
    values, (water,) = settings["parameters"], settings["water"]
    assert values["camera_position"] == point
    np.testing.assert_allclose(settings["sun"], point / np.linalg.norm(point))
    assert values["sun_azimuth"] == north * sun["sun_azimuth"]
    assert values["blur"] == pytest.approx(0.05 * per_meter**2)
    assert values["haze"] == pytest.approx(0.002 / per_meter)
    assert settings["units"]["blur"] == ("cm^2/s" if preset == "unreal" else "m^2/s")
    assert (water["level"], water["parameters"]["foam_tile"]) == (2 * per_meter, 3 * per_meter)
    assert water["parameters"]["normal_pan"][1] == (
        -0.01 if preset in ("unreal", "godot") else 0.01
    )
    assert values.keys() | water["parameters"].keys() == wakelab.parameters().keys()


def test_every_unit_with_a_length_in_it_is_converted():
    units = {row.unit for row in wakelab.parameters().values()}
    assert {unit for unit in units if re.search(r"\b[ck]?m\b", unit)} <= LENGTHS.keys()
