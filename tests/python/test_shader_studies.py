"""Users' own shaders in sweeps, in stored results and on the command line."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from own_shaders import PAINT, SMALL, TOON, TRAP, write

import wakelab
from wakelab.command.main import main
from wakelab.shaders import shader
from wakelab.study import snapshots
from wakelab.study.costs import water_stages

LOOKS = SMALL | {"device": "cpu", "timing": False, "metrics": [], "progress": False}
BRIEF = wakelab.Timing(seconds=0, min_rounds=6)
OPTIONS = ["--image-size", "96x54", "--flow-resolution", "32", "--wave-resolution", "16"]
OPTIONS += ["--settle-time", "0.3", "--device", "cpu"]


@pytest.fixture
def paint(tmp_path):
    return write(tmp_path, "paint.h", PAINT)


def picture(results, **where):
    return Path(results.attrs["folder"], results.sel(**where)["picture"].item()).read_bytes()


def drawn(scene):
    return snapshots.picture(scene)[1]


def alone(**settings):
    return drawn(wakelab.Scene("lagoon", device="cpu", **SMALL | settings))


def test_each_point_is_as_if_alone(paint, tmp_path):
    other = write(tmp_path, "other.h", PAINT.replace("INTEGER, 1,", "INTEGER, 2,"))

    def meddling(scene):
        scene.set(lighting=paint, steps=9)
        return 0

    looks = LOOKS | {"metrics": ["flip", meddling]}
    results = wakelab.sweep(lighting=["matte", paint, other], gain=[0.5, 2], **looks)
    assert list(results["lighting"].values) == ["matte", "paint", "other"]
    for gain in (0.5, 2):
        assert picture(results, lighting="matte", gain=gain) == alone(lighting="matte")
        for own in (paint, other):
            expected = alone(lighting=own, gain=gain)
            assert picture(results, lighting=own.name, gain=gain) == expected
            again = wakelab.scene_at(results, lighting=own, gain=gain, device="cpu")
            assert drawn(again) == expected
    assert (results["flip"].sel(lighting="paint") > results["flip"].sel(lighting="matte")).all()


def test_a_scene_s_own_shader_and_a_body_s_can_be_swept(paint):
    scene = wakelab.Scene("lagoon", device="cpu", lighting=paint, steps=2, **SMALL)
    results = wakelab.sweep(scene, sobol={"gain": (0, 2)}, samples=2, **LOOKS)
    gain = results["gain"].values[1]
    assert picture(results, sample=1) == alone(lighting=paint, steps=2, gain=gain)
    results = wakelab.sweep(water={0: {"lighting": paint, "gain": [1, 3]}}, **LOOKS)
    assert picture(results, **{"water.0.gain": 3}) == alone(lighting=paint, gain=3)


def test_what_cannot_be_swept_is_refused(paint, tmp_path):
    (tmp_path / "b").mkdir()
    namesake = write(tmp_path / "b", "paint.h", PAINT + "\n")
    clashing = write(tmp_path, "c.h", PAINT.replace("steps", "picture"))
    for settings, error, message in (
        ({"lighting": [paint, namesake]}, ValueError, "two shaders are named paint"),
        ({"lighting": paint, "gain": [1, 5]}, ValueError, "gain must be from 0 to 4"),
        ({"lighting": paint, "gian": [1, 2]}, TypeError, "did you mean 'gain'"),
        ({"material": [paint]}, ValueError, "paint is a lighting"),
        ({"water.0.lighting": paint, "gain": [1, 2]}, ValueError, "write water.0.gain"),
        ({"lighting": clashing, "picture": [1, 2]}, ValueError, "the name of a result"),
    ):
        with pytest.raises(error, match=message):
            wakelab.sweep(out=tmp_path / "study", **settings, **LOOKS)
    assert not (tmp_path / "study").exists()


def test_an_edit_makes_another_study_and_a_move_does_not(paint, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    wakelab.Scene("lagoon", lighting=write(project, "paint.h", PAINT), **SMALL).save(
        project / "a.toml"
    )

    def run(folder):
        return wakelab.sweep(
            folder / "a.toml", gain=[1, 2], out=folder / "out", allow_shaders=True, **LOOKS
        )

    run(project)
    moved = shutil.move(project, tmp_path / "moved")
    stamps = [path.stat().st_mtime_ns for path in sorted(moved.glob("out/points/*"))]
    results = run(moved)
    assert stamps == [path.stat().st_mtime_ns for path in sorted(moved.glob("out/points/*"))]
    write(moved, "paint.h", PAINT.replace("0.25f", "1"))
    with pytest.raises(ValueError, match="holds another study"):
        run(moved)
    measured = wakelab.scene_at(results, gain=2, device="cpu")
    assert drawn(measured) == picture(results, gain=2)

    wakelab.sweep(lighting=["matte", paint], out=tmp_path / "axis", **LOOKS)
    edited = wakelab.Shader(moved / "paint.h")
    with pytest.raises(ValueError, match="another study: its shader paint"):
        wakelab.sweep(lighting=["matte", edited], out=tmp_path / "axis", **LOOKS)


def test_the_break_even_and_the_report_cover_a_shader(tmp_path):
    toon = write(tmp_path, "toon.h", TOON)
    assert water_stages(toon) == water_stages("sparkle") == ["water", "volume"]
    assert (water_stages("forward"), water_stages("phong")) == (["water", "culling"], ["water"])
    looks = LOOKS | {"timing": BRIEF, "metrics": "flip"}
    results = wakelab.sweep(lighting=["sparkle", toon], light_count=[1, 16], **looks)
    found = {(each.kind, each.figures.get("lighting")): each for each in wakelab.findings(results)}
    assert {("break_even", "toon"), ("break_even", "sparkle"), ("flip", "toon")} <= found.keys()
    costs = results["water_cost_vs_forward"].sel(light_count=16).values
    assert found["against_sparkle", "toon"].figures["water"].median == costs[1] / costs[0]
    lines = wakelab.plots.lights(results).axes[0].lines[:2]
    assert [line.get_label() for line in lines] == ["sparkle", "toon"]
    assert lines[0].get_color() != lines[1].get_color()
    wakelab.report(results, tmp_path / "report.html")
    assert "<td>toon</td>" in (tmp_path / "report.html").read_text().split("lighting adds")[1]


def test_a_shader_runs_on_dask_workers_that_lack_its_file(paint):
    from distributed import Client

    paint.path.unlink()
    with Client(n_workers=1, threads_per_worker=1, dashboard_address=None) as client:
        results = wakelab.sweep(
            lighting=paint, gain=[1, 2], executor=client.get_executor(), **LOOKS
        )
    assert picture(results, gain=2) == alone(lighting=paint, gain=2)


def test_stored_results_run_no_code_unless_allowed(tmp_path):
    sprung = tmp_path / "sprung"
    trap = write(tmp_path, "trap.h", TRAP % sprung)
    wakelab.sweep(lighting=["matte", trap], out=tmp_path / "out", **LOOKS | {"timing": BRIEF})
    sprung.unlink()
    script = """if True:
        import os, pytest, wakelab
        os.environ["WAKELAB_CACHE"] = "cache"
        results = wakelab.load("out")
        wakelab.report(results, "report.html"), wakelab.compare(results, results)
        wakelab.scene_at(results, lighting="matte")
        with pytest.raises(wakelab.ShaderError, match="allow_shaders=True"):
            wakelab.scene_at(results, lighting="trap")
        assert not os.path.exists("sprung") and not os.path.exists("cache")
        wakelab.scene_at(results, lighting="trap", device="cpu", allow_shaders=True)
    """
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    assert sprung.exists()


@pytest.mark.parametrize(
    "line",
    [
        'lighting = ["matte", "paint.h"]',
        'cases = [{lighting = "paint.h"}]',
        'water.0.lighting = "paint.h"',
        'scene = "a.toml"',
    ],
)
def test_a_study_file_names_a_shader_only_if_allowed(line, tmp_path, monkeypatch):
    monkeypatch.setattr(shader, "_allowed", set())
    (tmp_path / "paint.h").write_text(PAINT)
    (tmp_path / "a.toml").write_text('[parameters]\nlighting = "paint.h"\n[[water]]')
    key = "water.0.gain" if "water" in line else "gain"
    study = tmp_path / "study.toml"
    study.write_text(f"[study]\nmetrics = []\ntiming = false\n{line}\n{key} = [1, 2]\n")
    with pytest.raises(wakelab.ShaderError, match="allow_shaders=True"):
        wakelab.read_study(study)
    assert not shader._allowed
    results = wakelab.sweep(**wakelab.read_study(study, allow_shaders=True) | LOOKS)
    assert list(results[key].values) == [1, 2]
    assert (results["error"] == "").all()


def test_a_study_file_cannot_allow_itself(tmp_path):
    (tmp_path / "study.toml").write_text("[study]\nallow_shaders = true\n")
    with pytest.raises(ValueError, match="unknown study key 'allow_shaders'"):
        wakelab.read_study(tmp_path / "study.toml")


def test_the_commands_take_a_shader_and_its_parameters(paint, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    given = ["--lighting", "paint.h", "--set", "paint=1,0,0.5", *OPTIONS]
    assert main(["render", *given, "--set", "gain=2"]) == 0
    scene = wakelab.Scene(device="cpu", lighting=paint, paint=(1, 0, 0.5), gain=2, **SMALL)
    np.testing.assert_array_equal(
        PIL.Image.open("lagoon.png").convert("RGB"), scene.render().pixels[..., :3]
    )
    capsys.readouterr()
    assert main(["sweep", *given, "--set", "gain=1,2", "--no-timing", "--json"]) == 0
    assert [point["gain"] for point in json.loads(capsys.readouterr().out)["points"]] == [1, 2]
    assert main(["params", "paint.h", "--json"]) == 0
    assert [row["name"] for row in json.loads(capsys.readouterr().out)] == list(paint.parameters)


def test_a_scene_with_a_shader_can_be_benchmarked(paint):
    scene = wakelab.Scene("lagoon", lighting=paint, **SMALL)
    result = wakelab.bench("cpu", scene=scene, only="frame/own", timing=BRIEF, progress=False)
    assert json.loads(json.dumps(result))["cases"]["frame/own"]["lighting"] == "paint"
