"""The keys of parts, the time and whole cameras, as settings of a sweep."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import trimesh
from stages import QUICK, TINY, everything_in, living_pond

import wakelab
from wakelab.command.main import main
from wakelab.scene.sync import Sync
from wakelab.study import snapshots
from wakelab.study.part_keys import MODELS
from wakelab.study.results import captions, short
from wakelab.study.setting_table import SettingTable
from wakelab.study.sweep import make_study

NEAR = {"camera_position": (0, -4, 2), "field_of_view": 30}
ABOVE = {"camera_position": (0, 0, 9), "camera_projection": "orthographic"}


@pytest.fixture(scope="module")
def pond():
    """It has every kind of part."""
    scene = living_pond(
        camera_position=(0, -7, 5), camera_target=(0, 0, 0), settle_time=1, image_size=(32, 18)
    )
    scene.add(
        wakelab.Water(level=0.2, center=(3, 0), size=(2, 2)),
        wakelab.Prop(shape="rock", position=(0, 1), solid=True),
        wakelab.Scatter(shape="rock", count=2, size=(5, 5)),
        wakelab.Debris(count=30, size=(3, 3), scale=5),
        wakelab.Lanterns(count=3, size=(4, 4)),
    )
    return scene


def sweep(scene, **keywords):
    return wakelab.sweep(scene, **{"timing": False, "metrics": [], "progress": False} | keywords)


def state(scene):
    """A number that changes with anything that can be seen of the scene, now or a moment later."""
    scene.step(0.05)
    seen = everything_in(scene)
    seen[1:3] = 0  # The flow's own clock and ticks go on when a scene is settled again.
    return seen @ np.cos(np.arange(len(seen)))


def assert_is_of(point, scene):
    assert point.error == ""
    stored = Path(point.attrs["folder"], point.picture.item()).read_bytes()
    assert stored == snapshots.picture(scene)[1]
    assert point.state == pytest.approx(state(scene), rel=1e-12)


def alone(scene, kind, place, key, value):
    """Builds a scene with one key changed, by way of its description and not of a sweep."""
    description = scene.describe()
    old = getattr(description, kind)
    if place is None:
        new = type(old)(**dict(old) | {key: value})
    else:
        new = tuple(
            type(p)(**dict(p) | {key: value}) if i == place else p for i, p in enumerate(old)
        )
    return wakelab.Scene(description.model_copy(update={kind: new}), device="cpu")


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("mover.0.speed", [1, 4]),
        ("mover.0.path", [[(0, 0), (2, 0)], [(0, 0), (0, 2), (1, 1)]]),
        ("mover.0.shape", ["boat", "log"]),
        ("mover.0.followed", [False, True]),
        ("water.1.roughness", [0.05, 0.6]),
        ("water.0.wave_height", [0.1, 0.9]),
        ("water.0.level", [0, 0.1]),
        ("water.0.gradient", [(), [(0, 1, 0, 0), (2, 0, 0, 1)]]),
        ("lamp.0.light_color", [(1, 0, 0), (0, 0, 1)]),
        ("lanterns.0.count", [1, 9]),
        ("prop.0.position", [(0, 1), (1, 0, 0.1)]),
        ("terrain.0.sand_color", [(1, 0, 0), (0, 0, 1)]),
        ("debris.1.color", [(1, 0, 0), (0, 0, 1)]),
        ("fish.0.count", [1, 7]),
        ("current.velocity", [(0, 0), (-1, 2)]),
        ("obstacles.resolution", [4, 40]),
    ],
)
def test_each_point_is_the_scene_that_its_key_makes_alone(pond, name, values):
    results = sweep(pond, device="cpu", metrics=[state], **{name: values})
    kind, *place, key = name.split(".")
    for value in values:
        point = results.isel({name: values.index(value)})
        assert_is_of(point, alone(pond, kind, int(*place) if place else None, key, value))
        assert_is_of(point, wakelab.scene_at(results, device="cpu", **{name: value}))
    assert len(np.unique(results.state)) == len(values)


def test_settings_of_every_sort_mix_on_an_executor(pond):
    with ThreadPoolExecutor(1) as pool:
        results = sweep(
            pond,
            device="cpu",
            executor=pool,
            metrics=[state],
            time=[0, 2],
            decay=[0.1, 2],
            zipped=["time", "decay"],
            lamp={"intensity": [1, 30]},
            cases=[{"camera": NEAR, "water.0.opacity": 1}, {"camera": {}, "water.0.opacity": 0.5}],
            sobol={"mover": {0: {"speed": (1, 5)}}},
            samples=2,
        )
    assert results.state.dims == ("lamp.intensity", "time_decay", "case", "sample")
    assert [results[name].attrs["units"] for name in ("mover.0.speed", "time")] == ["m/s", "s"]
    for index in np.ndindex(results.state.shape):
        point = results.isel(dict(zip(results.state.dims, index, strict=True)))
        assert_is_of(point, wakelab.scene_at(point, device="cpu"))
    assert len(np.unique(results.state)) == 16


def test_a_point_in_time_is_the_scene_settled_then(pond):
    results = sweep(pond, device="cpu", metrics=[state], time=[-1, 0.4, 7])
    scene = wakelab.Scene(pond.describe(), device="cpu")
    for time in (-1, 0.4, 7):
        scene.time = time
        scene.settle()
        assert_is_of(results.sel(time=time), scene)


def test_a_camera_has_the_scene_s_own_values_in_what_it_leaves_out(pond):
    cameras = {"near": NEAR, "above": ABOVE, "own": {}}
    results = sweep(pond, device="cpu", metrics=[state], camera=cameras)
    assert list(results.camera.values) == list(cameras)
    for name, camera in cameras.items():
        assert_is_of(
            results.sel(camera=name), wakelab.Scene(pond.describe(), device="cpu", **camera)
        )
    assert wakelab.scene_at(results, camera="near").get("field_of_view") == 30
    unnamed = sweep(pond, camera=[NEAR, {}])
    assert list(unnamed.camera.values) == ["0,-4,2 30", "own"]
    assert wakelab.scene_at(unnamed, camera=NEAR).get("field_of_view") == 30


def test_a_key_for_one_part_wins_over_the_key_for_all(pond):
    scene = wakelab.scene_at(sweep(pond, water={0: {"roughness": 0.3}, "roughness": 0.4}))
    assert [scene.get("roughness", water=body) for body in (0, 1)] == [0.3, 0.4]


@pytest.mark.parametrize(
    ("axis", "settles", "builds"),
    [
        ({"mover.speed": [1, 2, 3]}, 3, 3),
        ({"prop.heading": [1, 2, 3]}, 3, 3),
        ({"time": [1, 2, 3]}, 3, 1),
        ({"lamp.intensity": [1, 2, 3]}, 1, 3),
        ({"water.roughness": [0.1, 0.2, 0.3]}, 1, 1),
        ({"camera": [NEAR, ABOVE, {}]}, 1, 1),
    ],
)
def test_points_share_all_the_work_that_they_can(pond, monkeypatch, axis, settles, builds):
    calls, settle, build = [], wakelab.Scene.settle, Sync.replace
    monkeypatch.setattr(
        wakelab.Scene, "settle", lambda self: calls.append("settle") or settle(self)
    )
    monkeypatch.setattr(Sync, "replace", lambda *given: calls.append("build") or build(*given))
    sweep(pond, exposure=[1, 2], **axis)
    assert (calls.count("settle"), calls.count("build")) == (settles, builds)


def test_props_change_only_the_picture_where_there_are_no_obstacles():
    assert make_study("lagoon").plan.table["prop.0.position"].affects == "picture"


def test_every_key_of_every_part_is_a_setting_that_takes_its_own_value(pond):
    for kind, model in MODELS.items():
        found = getattr(pond.describe(), kind)
        part = (found or [model()])[0] if isinstance(found, tuple) else found
        for key in model.model_fields:
            setting, value = SettingTable()[f"{kind}.{key}"], getattr(part, key)
            if value is not None and np.ndim(value) < 2 and np.size(value):
                assert not setting.is_axis(value)
                assert setting.is_axis([value])
                assert np.array_equal(setting.validated(value), value)


def test_a_sweep_resumes_when_a_part_s_axis_grows(pond, tmp_path):
    keywords = {"out": tmp_path, "timing": QUICK, "camera": NEAR, "lamp.color": (1, 0, 0)}
    first = sweep(pond, mover={"speed": [1, 2]}, **keywords)
    second = sweep(pond, **{"mover.speed": [1, 2, 3]}, **keywords)
    assert (second.frame_ms[:2] == first.frame_ms).all()
    assert second.relative_cost.count() == 3
    with pytest.raises(ValueError, match="holds another study"):
        sweep(pond, mover={"speed": [1, 2]}, **keywords | {"lamp.color": (0, 1, 0)})


def test_a_mesh_file_that_changes_is_not_taken_for_the_one_that_was_measured(pond, box_file):
    keywords = {"out": box_file.parent / "study", "prop.shape": ["rock", box_file]}
    results = sweep(pond, **keywords)
    assert len(set(results.picture.values)) == 2
    assert captions(results)[0] == "prop.shape rock"
    assert wakelab.scene_at(results, prop={"shape": box_file}).describe().prop[0].shape == box_file
    trimesh.creation.icosphere(1).export(box_file)
    with pytest.raises(ValueError, match="holds another study"):
        sweep(pond, **keywords)
    with pytest.raises(ValueError, match="has changed since it was measured"):
        wakelab.scene_at(results, prop={"shape": box_file})


def test_long_values_have_short_captions_that_differ(pond):
    start = [(x / 7, 0) for x in range(9)]
    first, second = captions(sweep(pond, mover={"path": [[*start, (0, 1)], [*start, (0, 2)]]}))
    assert first != second
    assert len(first) < 60
    assert short("/home/ada/models/boat.glb") == "models/boat.glb"


def test_a_value_that_only_building_can_refuse_fails_its_own_point(pond):
    results = sweep(pond, lamp={"range": [3, -1, 5]}, decay=[1, 2])
    assert (results.error != "").values.tolist() == [[False] * 2, [True] * 2, [False] * 2]
    assert "range" in results.error.values[1, 0]


@pytest.fixture(scope="module")
def timed(pond):
    lamps = {"light_count": [0, 4], "metrics": ["flip", "wake_area"], "timing": QUICK}
    return sweep(pond, camera={"near": NEAR, "<b>": ABOVE}, mover={"speed": [1, 4]}, **lamps)


def test_findings_plots_and_tables_name_the_new_axes(timed, tmp_path):
    found = wakelab.findings(timed)
    assert [each.figures["where"] for each in found if each.kind == "break_even"] == [
        f"in scene at 32x18 with camera {name}, mover.speed 1" for name in ("near", "<b>")
    ]
    assert any(each.text.startswith("Changing mover.speed from 1 to 4") for each in found)
    heat = wakelab.plots.heat_map(timed, "wake_area", "mover.speed", "light_count", camera="near")
    assert heat.axes[0].get_xlabel() == "mover.speed"
    wakelab.report(timed, tmp_path / "report.html")
    assert "<b>" not in (tmp_path / "report.html").read_text()
    wakelab.to_csv(timed, tmp_path / "results.csv")
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        assert {row["mover.speed"] for row in csv.DictReader(file)} == {"1.0", "4.0"}
    least = wakelab.best(timed, minimize="wake_area")
    assert wakelab.scene_at(least).describe().mover[0].speed == least["mover.speed"]


def test_sweeps_are_compared_only_if_a_camera_s_name_means_the_same(pond, timed):
    assert "mover.speed 4.0" in wakelab.compare(timed, timed)["case"].iloc[-1]
    other = sweep(pond, timing=QUICK, camera={"near": ABOVE}, mover={"speed": 1}, light_count=0)
    with pytest.raises(ValueError, match="differ in their camera near"):
        wakelab.compare(timed, other)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"mover.0.sped": 1}, "did you mean 'speed'"),
        ({"movers.0.speed": 1}, "did you mean 'mover'"),
        ({"speed": [1, 2]}, r"did you mean mover\.speed"),
        ({"mover": [1, 2]}, "name one of its keys"),
        ({"mover.first.speed": 1}, r"write mover\.0\.speed for the first"),
        ({"current.0.inflow": (1, 0)}, r"write current\.inflow"),
        ({"water.0.exposure": 1}, "unknown water key 'exposure'"),
        ({"mover.1.speed": 1}, r"lagoon: it has no mover\.1\.speed: its last is mover\.0"),
        ({"fish.count": [1, 2]}, "lagoon: it has no fish"),
        ({"mover.speed": [1, np.nan]}, r"mover\.speed: input should be a finite number"),
        ({"lamp.color": (2, 0, 0)}, r"lamp\.color.* less than or equal to 1"),
        ({"prop.shape": ["bote"]}, "did you mean 'boat'"),
        ({"terrain.heightmap": [np.eye(2)]}, "put each in a scene"),
        ({"mover.speed": 1, "mover": {"speed": 2}}, "given more than once"),
        ({"mover.speed": [1, 2], "mover.0.speed": 2}, "also given its own speed"),
        ({"water.roughness": 0.1, "roughness": [0.1, 0.2]}, "has its own roughness"),
        ({"water.lighting": ["sparkle", "forward"]}, "give `lighting`"),
        ({"sobol": {"lamp.color": (0, 1)}}, "sobol needs"),
        ({"time": [0, np.inf]}, "time: input should be a finite number"),
        ({"camera": {"position": (0, 0, 1)}}, "did you mean 'camera_position'"),
        ({"camera": ["near"]}, "a camera is a dict"),
        ({"camera": [NEAR, ABOVE], "field_of_view": 9}, "alone, and in a camera"),
        ({"camera": [NEAR | {"name": "a"}, ABOVE | {"name": "a"}]}, "camera has a twice"),
    ],
)
def test_a_bad_setting_is_refused_by_name(keywords, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make_study("lagoon", **keywords)


def test_a_study_file_takes_dotted_keys_and_finds_files_from_its_folder(box_file):
    path = box_file.with_name("study.toml")
    path.write_text("""
        [study]
        mover.0.speed = [1, 2]
        "prop.0.shape" = ["rock", "box.glb"]
        zipped = ["mover.0.speed", "prop.0.shape"]
        sobol.lamp.intensity = [1, 9]
        cases = [{ time = 1, water.roughness = 0.2 }]
        camera.near = { field_of_view = 20 }
        camera.wide = { field_of_view = 90 }
    """)
    plan = make_study(**wakelab.read_study(path)).plan
    assert plan.shape == (2, 2, 1, 16)
    assert plan.values_of("prop.0.shape") == ["rock", str(box_file)]
    assert plan.values_of("water.roughness") == [0.2]


def test_the_command_takes_any_setting(tmp_path, capsys):
    wakelab.Scene("lagoon", **TINY).save(tmp_path / "small.toml")
    words = ["sweep", str(tmp_path / "small.toml"), "--out", str(tmp_path / "out"), "--no-timing"]
    words += ["--image-size", "32x18", "--time", "3", "--json"]
    for text in (
        "prop.0.position=0,1;2,3,0.5",
        "lamp.light_color=[1,0,0]",
        "mover.closed=off",
        "water.0.deep_color=0,0,1",
        'camera={name="near", field_of_view=20}',
    ):
        words += ["--set", text]
    assert main(words) == 0
    points = json.loads(capsys.readouterr().out)["points"]
    assert [point["prop.0.position"] for point in points] == ["0,1", "2,3,0.5"]
    scene = wakelab.scene_at(wakelab.load(tmp_path / "out"), prop={0: {"position": (0, 1)}})
    made = scene.describe()
    assert (made.time, made.mover[0].closed, made.lamp[5].light_color) == (3, False, (1, 0, 0))
    assert (scene.get("deep_color", water=0), scene.get("field_of_view")) == ((0, 0, 1), 20)
    for text, message in (("speed", "takes NAME=VALUES"), ("time=4", "more than once")):
        assert main([*words, "--set", text]) == 1
        assert message in capsys.readouterr().err
