"""Benchmarks of a user's scene."""

from pathlib import Path

import pytest
from stages import QUICK, TINY

import wakelab
from wakelab.command.main import main
from wakelab.formats import scene_file
from wakelab.study.scene_cases import scene_cases

POND = """
[parameters]
image_size = [32, 18]
flow_resolution = 32
wave_resolution = 16
lighting = "matte"
[camera_path]
keyframes = [{ camera_position = [1, -9, 3] }]
[[water]]
[[lanterns]]
count = 6
"""


@pytest.fixture
def pond(tmp_path):
    (tmp_path / "pond.toml").write_text(POND)
    return tmp_path / "pond.toml"


def bench(scene, only="frame/own"):
    return wakelab.bench(scene=scene, only=only, timing=QUICK, progress=False)


def test_a_scene_s_cases_go_up_to_the_lamps_that_it_has(pond):
    names = [case.name for case in scene_cases(scene_file.read(pond))]
    assert names[:2] == ["frame/own", "frame/720p"]
    assert names[-3:] == ["lights/forward/0", "lights/forward/4", "lights/forward/6"]
    pond.write_text("[[water]]")
    assert [case.name for case in scene_cases(scene_file.read(pond))] == names[:5]


def test_the_scene_s_own_case_is_not_left_with_another_case_s_settings(pond, monkeypatch):
    timed, time_frames = set(), wakelab.Scene.time_frames

    def noting(scene, count, cold):
        timed.add((scene.get("lighting"), scene.get("light_count"), scene.get("image_size")))
        return time_frames(scene, count, cold=cold)

    monkeypatch.setattr(wakelab.Scene, "time_frames", noting)
    bench(wakelab.Scene(pond, light_count=2), "frame/own,lights/forward/4")
    assert timed == {("matte", 2, (32, 18)), ("forward", 4, (32, 18))}


def test_only_benchmarks_of_the_same_content_are_compared(pond):
    baseline = bench(pond)
    renamed = wakelab.Scene(pond.rename(pond.with_name("renamed.toml")))
    assert list(wakelab.compare(baseline, bench(renamed))["case"]) == ["frame/own"]
    renamed.set(bloom=0.9)
    suite = Path(__file__).parents[1] / "samples/bench-1.json"
    for other in (bench(renamed), bench(wakelab.Scene("reef", **TINY)), suite):
        for pair in ((baseline, other), (other, baseline)):
            with pytest.raises(ValueError, match="differ in their scene"):
                wakelab.compare(*pair)


def test_the_command_times_a_scene_and_reports_on_it(pond, capsys):
    out = pond.with_name("a.json")
    options = ["--only", "frame/own,lights/*", "--seconds", "0", "--rounds", "6", "--out", str(out)]
    assert main(["bench", str(pond), *options]) == 0
    assert "lights/sparkle/6" in capsys.readouterr().out
    assert "<h1>Benchmark of pond</h1>" in out.with_suffix(".html").read_text()
    assert main(["compare", str(out), str(out)]) == 0
    assert main(["bench", "lagon"]) == 1
    assert "did you mean 'lagoon'" in capsys.readouterr().err
