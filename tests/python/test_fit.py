"""What a fit finds, and how it resumes."""

import csv
import json
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from distributed import Client, LocalCluster
from stages import SMALL, TINY, pixels, pond

import wakelab
from wakelab.study import store, worker
from wakelab.study.fitting.refinement import refinements
from wakelab.study.fitting.sample import Sample, best_first
from wakelab.study.fitting.search import search
from wakelab.study.fitting.space import Coordinate
from wakelab.study.metrics import flip_between

LOOKS = {"exposure": (0.5, 2), "roughness": (0.05, 0.8)}
HIDDEN = {"exposure": 1.4, "roughness": 0.3}
FLAT = """#include "shader.h"
PARAMETER(gain, REAL, 1, 0, 4, "How bright the water is.")
KERNEL surface_light flat_lighting(const water_job *job, const water_pixel *pixel,
                                   const shading_point *surface) {
    const surface_light light = {vec3_all(job->parameters.gain), vec3_all(0.0f)};
    return light;
}
"""


def quick_fit(scene=None, **keywords):
    usual = {"target": HIDDEN, "ranges": LOOKS, "samples": 24, "timing": False, "progress": False}
    return wakelab.fit(scene or pond(**TINY), **usual | {"device": "cpu", "threads": 1} | keywords)


def kinds(results):
    return {(each.kind, each.figures.get("setting")): each for each in wakelab.findings(results)}


def path_of(results):
    return results[["distance"]].to_dataframe().to_dict("records")


@pytest.fixture
def saved(monkeypatch):
    """The keys of the samples and probes that are measured from now on."""
    keys, save = [], store.Store.save

    def counted(self, outcome):
        keys.extend([outcome.key] * ("distance" in outcome.values))
        save(self, outcome)

    monkeypatch.setattr(store.Store, "save", counted)
    return keys


def test_three_hidden_settings_are_recovered_and_sobol_points_are_beaten():
    hidden = {"decay": 1.1, "blur": 0.2, "choppiness": 0.8}
    ranges = {"decay": (0.2, 3), "blur": (0, 0.3), "choppiness": (0, 1)}
    small = SMALL | {"image_size": (64, 36), "flow_resolution": 64, "settle_time": 3, "threads": 1}
    target = wakelab.Scene("lagoon", **small | hidden).render()

    def distance(scene):
        return flip_between(target, scene.render())

    same = small | {"samples": 150, "timing": False, "progress": False}
    results = wakelab.fit("lagoon", target=target, ranges=ranges, **same)
    sobol = wakelab.sweep("lagoon", sobol=ranges, metrics=[distance], **same)
    best = wakelab.best(results, minimize="distance")
    assert results.sizes["sample"] == 150
    for name, (low, high) in ranges.items():
        assert abs(best[name] - hidden[name]) <= 0.1 * (high - low)
    assert best.distance < sobol.distance.min()
    assert distance(wakelab.scene_at(best)) == pytest.approx(best.distance.item(), abs=1e-6)


def test_colors_whole_numbers_choices_and_parts_keys_are_found_together():
    lamps = [wakelab.Lamp(position=(x, -4, 1)) for x in (-2, -1, 0, 1, 2)]
    hidden = {"deep_color": (0.3, 0.1, 0.2), "light_count": 3, "lighting": "forward"}
    results = quick_fit(
        pond(wakelab.Water(), *lamps, **TINY),
        target=hidden | {"water": {0: {"level": -0.5}}},
        ranges={
            "deep_color": ((0, 0.1, 0), (0.5, 0.1, 0.5)),
            "light_count": (0, 5),
            "water.0.level": [-1, 0, -0.5],
        },
        lighting=["matte", "forward", "phong"],
        samples=120,
    )
    found = wakelab.scene_at(wakelab.best(results))
    assert found.get("deep_color") == pytest.approx(hidden["deep_color"], abs=0.02)
    assert (found.get("light_count"), found.get("lighting")) == (3, "forward")
    assert found.parts[0].level == -0.5


def test_a_shader_is_a_choice_and_its_parameter_has_a_range(tmp_path):
    (tmp_path / "flat.h").write_text(FLAT)
    flat = wakelab.Shader(tmp_path / "flat.h")
    target = {"lighting": flat, "gain": 1.3}
    results = quick_fit(target=target, ranges={"gain": (0, 2)}, lighting=["matte", flat])
    best = wakelab.scene_at(wakelab.best(results))
    assert (best.get("lighting"), best.get("gain")) == (flat, pytest.approx(1.3, abs=0.05))
    # The target has another lighting, and so does without the first one's parameter.
    against_matte = quick_fit(target={"lighting": "matte"}, lighting=flat, gain=1, samples=2)
    assert (against_matte.distance > 0).all()


def test_a_few_choices_are_each_tried_once():
    results = quick_fit(target={"lighting": "phong"}, ranges={"lighting": ["matte", "phong"]})
    assert sorted(results.lighting.values) == ["matte", "phong"]
    assert wakelab.best(results).distance == 0


def test_findings_name_a_setting_that_does_nothing_and_one_at_its_range_s_edge():
    ranges = {
        "exposure": (0.5, 1),
        "crest_glow": (0, 2),
        "metallic": (0, 0.5),
        "roughness": (0.1, 1),
    }
    target = {"exposure": 1.05, "metallic": 0, "roughness": 0.4}
    found = kinds(quick_fit(target=target, ranges=ranges, samples=64))
    assert "crest_glow made no difference" in found["no_difference", "crest_glow"].text
    assert found["edge", "exposure"].figures["ends"] == ["high"]
    # No wider range could help metallic, since 0 is the least that there is.
    assert found["best", None].figures["settings"]["metallic"] < 0.01
    assert [kind for kind, name in found if name in ("metallic", "roughness")] == []


@pytest.fixture
def cost_follows_exposure(monkeypatch):
    """Makes a frame take `exposure` milliseconds, so that no test depends on the clock."""

    def time_points(settled, anchor, points, timing, threads):
        for key, point in points.items():
            ms = point["exposure"]
            yield key, {"frame_ms": ms, "frame_ms_ci_low": 0.99 * ms, "frame_ms_ci_high": 1.01 * ms}

    monkeypatch.setattr(worker, "time_points", time_points)


@pytest.mark.usefixtures("cost_follows_exposure")
def test_the_best_keeps_to_the_budget_and_comes_up_to_it(tmp_path):
    results = quick_fit(budget_ms=1.2, timing=True, samples=48, out=tmp_path)
    best = wakelab.best(wakelab.load(tmp_path), minimize="distance")
    assert 1.15 < best.frame_ms <= 1.2
    assert wakelab.best(results, budget_ms=np.inf).distance < best.distance
    assert kinds(results)["best", None].figures["sample"] == best["sample"]
    assert "Without it" in kinds(results)["budget", None].text


@pytest.mark.usefixtures("cost_follows_exposure")
def test_a_budget_that_nothing_meets_is_reported():
    results = quick_fit(budget_ms=0.1, timing=True)
    assert "No sample met the budget of 0.1 ms" in kinds(results)["budget", None].text
    with pytest.raises(ValueError, match=r"no point fits 0\.1 ms"):
        wakelab.best(results)


@pytest.mark.usefixtures("cost_follows_exposure")
def test_without_a_budget_only_some_samples_are_timed_and_the_search_is_the_same():
    timed = quick_fit(timing=True)
    assert path_of(timed) == path_of(quick_fit())
    assert 1 < timed.frame_ms.count() <= 12
    assert wakelab.best(timed).frame_ms > 0


def test_an_interrupted_fit_resumes_and_more_samples_extend_it(tmp_path, saved, monkeypatch):
    whole = quick_fit(samples=37)
    with monkeypatch.context() as patch:
        save = store.Store.save

        def interrupted(self, outcome):
            if len(saved) == 19:
                raise KeyboardInterrupt
            save(self, outcome)

        saved.clear()
        patch.setattr(store.Store, "save", interrupted)
        with pytest.raises(KeyboardInterrupt):
            quick_fit(samples=27, out=tmp_path)
    assert path_of(quick_fit(samples=27, out=tmp_path)) == path_of(whole)[:27]
    assert path_of(quick_fit(samples=37, out=tmp_path)) == path_of(whole)
    assert len(saved) == len(set(saved))
    saved.clear()
    quick_fit(samples=37, out=tmp_path)
    assert saved == []


def test_a_lost_residual_is_measured_again(tmp_path, saved):
    first = quick_fit(out=tmp_path)
    for path in tmp_path.glob("pictures/*.np[yz]"):
        path.write_bytes(b"damaged")
    assert path_of(quick_fit(out=tmp_path)) == path_of(first)
    assert len(saved) == 2 * len(set(saved))


def test_a_folder_is_never_shared_with_another_target_or_a_sweep(tmp_path):
    quick_fit(out=tmp_path, samples=2)
    before = (tmp_path / "results.nc").read_bytes()
    with pytest.raises(ValueError, match="holds another study: its target is"):
        quick_fit(out=tmp_path, samples=2, target={"exposure": 1.5})
    with pytest.raises(ValueError, match="holds another study: its distance is 'flip'"):
        quick_fit(out=tmp_path, samples=2, distance="texture")
    with pytest.raises(ValueError, match="holds another study"):
        wakelab.sweep(pond(**TINY), sobol=LOOKS, timing=False, metrics=[], out=tmp_path)
    assert (tmp_path / "results.nc").read_bytes() == before
    fresh = quick_fit(out=tmp_path, samples=2, target={"exposure": 1.5}, overwrite=True)
    assert path_of(fresh) == path_of(quick_fit(samples=2, target={"exposure": 1.5}))


def test_another_seed_takes_another_path_and_keeps_the_last_results(tmp_path):
    first = quick_fit(out=tmp_path, samples=2)
    with pytest.warns(UserWarning, match="results-1.nc"):
        assert path_of(quick_fit(out=tmp_path, samples=2, seed=1)) != path_of(first)
    assert path_of(wakelab.load(tmp_path / "results-1.nc")) == path_of(first)


@pytest.mark.filterwarnings("ignore")
def test_executors_take_the_same_path():
    alone = path_of(quick_fit(samples=32))
    with ThreadPoolExecutor(3) as pool:
        assert path_of(quick_fit(samples=32, executor=pool)) == alone
    options = {"n_workers": 1, "threads_per_worker": 2, "host": "127.0.0.1"}
    with (
        LocalCluster(
            **options, dashboard_address=None, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}
        ) as cluster,
        Client(cluster) as client,
    ):
        assert path_of(quick_fit(samples=32, executor=client.get_executor())) == alone


def test_failed_samples_are_counted_and_the_search_goes_on():
    def brightness(scene):
        if scene.get("exposure") > 1.6:
            raise RuntimeError("too bright")
        return pixels(scene).mean()

    results = quick_fit(metrics=[brightness], samples=40)
    assert "RuntimeError: too bright" in kinds(results)["failed", None].text
    assert wakelab.best(results).exposure == pytest.approx(1.4, abs=0.05)
    with pytest.raises(ValueError, match="every sample failed; the first: RuntimeError: too"):
        quick_fit(metrics=[brightness], ranges={"exposure": (1.7, 2)})


def test_the_results_are_a_sweep_s(tmp_path):
    results = quick_fit(samples=4)
    wakelab.to_csv(results, tmp_path / "fit.csv")
    with (tmp_path / "fit.csv").open(encoding="utf-8-sig") as file:
        assert [float(row["distance"]) for row in csv.DictReader(file)] == list(results.distance)
    assert wakelab.contact_sheet(results).pixels.any()
    assert json.loads(results.attrs["fit"])["ranges"]["exposure"]["values"] == [0.5, 2]


def test_a_step_reaches_the_least_of_a_linear_residual_however_faint_a_setting_is():
    coordinates, least = [Coordinate(1001)] * 3, np.array([200, 700, 450])
    slopes = np.random.default_rng(0).normal(size=(50, 3)) * [1, 1e-2, 1e-4]

    def measure(positions):
        residuals = (np.array(positions) - least) @ slopes.T
        return [Sample(np.linalg.norm(each), 0, each.copy) for each in residuals]

    ranked = best_first(search(coordinates, measure, 16, seed=0))
    assert refinements(coordinates, ranked, np.random.default_rng(0))[0] == tuple(least)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"ranges": None}, "needs ranges"),
        ({"ranges": ["decay"]}, "ranges must be a dict"),
        ({"ranges": {"decai": (0, 1)}}, "did you mean 'decay'"),
        ({"ranges": {"decay": 1}}, r"range of decay must be \(low, high\) or a list"),
        ({"ranges": {"decay": (3, 1)}}, r"range of decay must be \(low, high\), not"),
        ({"ranges": LOOKS | {"decay": (1, 1)}}, "range of decay needs two different ends"),
        ({"ranges": {"decay": (0, 500)}}, "decay must be from 0 to 100"),
        ({"ranges": {"light_count": (0, 2.5)}}, "light_count"),
        ({"ranges": {"mover.speed": (1, 2)}}, "has no mover"),
        ({"exposure": 1}, "exposure is given more than once"),
        ({"device": ["cpu", "auto"]}, "takes one device"),
        ({"sobol": LOOKS}, "takes ranges, and not sobol"),
        ({"distance": "flop"}, "did you mean 'flip'"),
        ({"samples": 0}, "samples must be a whole number"),
        ({"budget_ms": -1}, "budget_ms must be a number above 0"),
        ({"budget_ms": 4}, "timing cannot be off"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(keywords, message, tmp_path):
    with pytest.raises((ValueError, TypeError), match=message):
        quick_fit(out=tmp_path / "fit", **keywords)
    assert not (tmp_path / "fit").exists()
