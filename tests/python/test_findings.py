"""What a study says that it found, on simulated clocks whose right answers are known."""

import json

import numpy as np
import pytest
from stages import TINY, quick_sweep

import wakelab
from wakelab.formats import scene_file
from wakelab.scene.drawing import STAGES
from wakelab.study import default_study

LAMPS = {"light_count": [0, 16, 64, 256], "lighting": ["matte", "sparkle", "forward"]}
AXES = "lighting", "light_count", "image_size", "haze", "decay", "silt_decay"
ROUNDS = wakelab.Timing(seconds=0, min_rounds=12)


@pytest.fixture
def clock(monkeypatch):
    """Unlit water takes 10 ms. Sparkle adds 2, and forward 0.05 a lamp for each 32 columns."""
    streams, knobs = {}, {"noise": 0.002, "sparkle": 2.0}

    def time_frames(scene, count, cold):
        # Each point has its own noise, so the order in which points are timed does not matter.
        point = repr([scene.get(name) for name in AXES])
        rng = streams.setdefault(point, np.random.default_rng(list(point.encode())))
        per_lamp = 0.05 * scene.get("image_size")[0] / 32
        adds = {
            "matte": 1,
            "sparkle": knobs["sparkle"],
            "forward": per_lamp * scene.get("light_count"),
        }
        water = (10 + adds.get(scene.get("lighting"), 0)) * (1.5 if scene.get("haze") > 5 else 1)
        times = np.zeros((count, 1 + len(STAGES)))
        times[:, 1 + STAGES.index("water")] = water * np.exp(rng.normal(0, knobs["noise"]))
        times[:, 0] = times.sum(1) + 5
        return times

    monkeypatch.setattr(wakelab.Scene, "time_frames", time_frames)
    return knobs


def found(results, kind):
    return [finding for finding in wakelab.findings(results) if finding.kind == kind]


def test_the_lamp_curve_gives_the_break_even_the_slope_and_the_saving_for_each_size(clock):
    results = quick_sweep(timing=ROUNDS, image_size=[(32, 18), (64, 36)], **LAMPS)
    small, large = found(results, "break_even")
    assert "image_size 32x18, sparkle breaks even with forward at about 40 lamps" in small.text
    assert small.figures["low"] <= small.figures["lamps"] <= small.figures["high"] < 42
    assert large.figures["lamps"] == pytest.approx(20, abs=1)
    slopes = found(results, "lamp_cost")[0].figures
    assert slopes["forward_us"].median == pytest.approx(50, abs=1)
    assert slopes["sparkle_us"].median == pytest.approx(0, abs=1)
    assert "at 256 lamps, sparkle saves 11 ms" in found(results, "saving")[0].text
    lighting = results.lighting_ms.sel(image_size="32x18", light_count=64)
    np.testing.assert_allclose(lighting, [1, 2, 3.2], atol=0.05)
    stored = json.loads(wakelab.load(results.attrs["folder"]).attrs["findings"])
    assert [each["text"] for each in stored] == list(map(str, wakelab.findings(results)))


@pytest.mark.parametrize(
    ("knobs", "words"),
    [
        ({"sparkle": 20}, "does not pay: forward is the cheaper even at 256 lamps"),
        ({"sparkle": -1}, "cheaper than forward at every count tried"),
        ({"sparkle": 12.8, "noise": 2}, "too noisy"),
    ],
)
def test_no_break_even_is_a_finding_too(clock, knobs, words):
    clock |= knobs
    (finding,) = found(quick_sweep(timing=ROUNDS, **LAMPS), "break_even")
    assert words in finding.text


def test_lamps_that_a_scene_lacks_are_not_counted(clock, tmp_path):
    (tmp_path / "few.toml").write_text("[[water]]\n[[lanterns]]\ncount = 20")
    results = quick_sweep(tmp_path / "few.toml", timing=ROUNDS, light_count=[0, 256])
    assert found(results, "saving")[0].figures["lamps"] == 20


@pytest.mark.parametrize(
    ("noise", "verdicts"), [(0.002, ["same", "different", "same"]), (1, ["inconclusive"] * 3)]
)
def test_each_setting_says_what_it_changed_and_whether_that_cost_anything(clock, noise, verdicts):
    clock["noise"] = noise
    axes = {"decay": [0.5, 30], "haze": [0, 90], "silt_decay": [1, 2]}
    decay, haze, silt = found(quick_sweep(timing=ROUNDS, metrics=["energy"], **axes), "setting")
    assert [each.figures["cost"] for each in (decay, haze, silt)] == verdicts
    assert "Changing decay from 0.5 to 30 takes the wake's energy from" in decay.text
    assert "changes the picture, but no metric" in haze.text
    assert "changes nothing in the picture" in silt.text


def test_a_wake_that_never_fades_is_told_in_words():
    results = quick_sweep(metrics=["wake_half_life"], decay=[1, 0])
    results["wake_half_life"][:] = [0.7, np.inf]
    assert "from 0.7 s to beyond measure" in found(results, "setting")[0].text


def test_sobol_samples_are_judged_by_rank():
    results = quick_sweep(metrics=["energy"], sobol={"decay": (0.1, 9), "haze": (0, 1)}, samples=16)
    assert list(map(str, wakelab.findings(results))) == [
        "Over 16 samples, more decay lowers the wake's energy.",
        "Over 16 samples, more haze has no clear effect.",
    ]


def test_a_machine_on_which_frames_wait_for_a_core_is_called_busy(clock):
    results = quick_sweep(timing=ROUNDS, device="cpu")
    assert found(results.assign(busy_share=0.02), "noise") == []
    assert "up to 50% of the time" in found(results.assign(busy_share=0.5), "noise")[0].text


def test_a_selection_and_an_old_result_have_findings(clock):
    results = quick_sweep(timing=ROUNDS, **LAMPS)
    assert found(results.sel(light_count=16), "saving")[0].figures["saving_ms"].high < 0
    old = wakelab.load(__file__.replace("python/test_findings.py", "samples/results-1.nc"))
    assert "Changing decay" in found(old, "setting")[0].text


@pytest.mark.parametrize("name", ["lagoon", "forest", "ocean", "reef"])
def test_the_default_study_s_view_is_near_the_wake(name):
    view = default_study.wake_view(scene_file.read(name))
    scene = wakelab.Scene(name, **TINY | {"flow_resolution": 128, "settle_time": 3})
    own = (np.hypot(*scene.render("flow").T) > 0.05).mean()
    scene.set(**view)
    assert (np.hypot(*scene.render("flow").T) > 0.05).mean() > min(own, 0.1)
