"""A saved scene is short, is easy to read, and opens as it was."""

import tomllib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from stages import pixels, pond

import wakelab
from wakelab.formats import scene_file
from wakelab.formats.scene_writer import write_scene
from wakelab.formats.toml_layout import WIDTH, inline

DEFAULTS = {name: row.default for name, row in wakelab.parameters().items()}


def whole(description):
    values = DEFAULTS | description.parameters
    return description.model_copy(update={"parameters": values})


@pytest.mark.parametrize("name", scene_file.built_in_scenes())
def test_a_built_in_scene_is_saved_whole_in_few_short_lines(tmp_path, name):
    description = whole(scene_file.read(name))
    write_scene(description, path := tmp_path / "look.toml")
    assert whole(scene_file.read(path)) == description
    lines = path.read_text().splitlines()
    assert len(lines) < description.to_toml().count("\n") / 3
    assert max(map(len, lines)) <= WIDTH


def test_what_was_changed_comes_first_with_what_it_was(tmp_path):
    original = scene_file.read("lagoon")
    changes = {"wave_height": 0.1 + 0.2, "bloom": DEFAULTS["bloom"], "deep_color": (0.0, 0.5, 1.0)}
    edited = original.model_copy(
        update={"parameters": original.parameters | changes, "current": wakelab.Current()}
    )
    write_scene(edited, path := tmp_path / "look.toml", original)
    assert path.read_text().splitlines()[1:10] == [
        "# Changed, apart from parameters: current.",
        "version = 2",
        "",
        "[parameters]",
        "# Changed",
        "bloom = 0.25  # was 0.5",
        "wave_height = 0.3  # was 0.28",
        "deep_color = [0, 0.5, 1]  # was [0.005, 0.13, 0.26]",
        "",
    ]


def test_empty_tables_long_strokes_and_a_body_s_own_default_are_kept(tmp_path):
    scene = pond(
        wakelab.Water(roughness=DEFAULTS["roughness"]),
        wakelab.Terrain(heightmap=np.eye(3), base=-0.5, size=(4, 4)),
        roughness=0.7,
    )
    path = np.random.default_rng(0).uniform(-5, 5, (60, 2))
    scene.obstacles = wakelab.Obstacles()
    scene.current = wakelab.Current().comb(path, 1, 2).erase((0, 0), 1)
    scene.settle()
    scene.save(file := tmp_path / "look.toml")
    opened = wakelab.Scene(file, device="cpu")
    assert opened.describe().to_toml() == scene.describe().to_toml()
    np.testing.assert_array_equal(pixels(opened), pixels(scene))
    assert all(len(line) <= WIDTH or "npz" in line for line in file.read_text().splitlines())


@given(st.floats(allow_nan=False, allow_infinity=False), st.text())
def test_a_value_reads_back_as_it_was(number, text):
    read = tomllib.loads(f"value = {inline([number, {'text': text}, True])}")["value"]
    assert read == [pytest.approx(number, rel=2e-13, abs=0), {"text": text}, True]
