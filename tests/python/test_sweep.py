"""What a sweep measures, and how its points are laid out."""

import csv
import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import PIL.Image
import pytest
from stages import QUICK, TINY, pond, quick_sweep

import wakelab
from wakelab.scene.drawing import STAGES
from wakelab.study import costs, metrics, sheet, worker
from wakelab.study.settled_scene import SettledScene


@pytest.fixture(scope="module")
def physics():
    axes = {"decay": [0.3, 0.8, 2], "blur": [0.01, 0.05, 0.2], "choppiness": [0, 0.5, 1]}
    chosen = [name for name in metrics.BUILT_IN if name not in ("flip", "flicker")]
    return wakelab.sweep(
        "lagoon", image_size=(320, 180), timing=False, metrics=chosen, progress=False, **axes
    )


@pytest.fixture(scope="module")
def timed():
    return quick_sweep(
        timing=QUICK,
        metrics=["flip"],
        light_count=[0, 40],
        lighting=["sparkle", "forward", "matte"],
    )


@pytest.mark.parametrize(
    ("metric", "axis", "sign"),
    [
        ("energy", "decay", -1),
        ("wake_area", "decay", -1),
        ("wake_half_life", "decay", -1),
        ("foam_cover", "decay", -1),
        ("active_tiles", "decay", -1),
        ("energy", "blur", -1),
        ("wake_area", "blur", 1),
        ("min_jacobian", "choppiness", -1),
    ],
)
def test_a_parameter_moves_its_metric_as_physics_says(physics, metric, axis, sign):
    assert (sign * physics[metric].diff(axis) > 0).all()


@pytest.mark.parametrize("axis", ["decay", "blur", "choppiness"])
def test_a_parameter_visibly_changes_the_picture(physics, axis):
    middle = physics.isel({other: 1 for other in ("decay", "blur", "choppiness") if other != axis})
    low, high = (
        np.asarray(PIL.Image.open(f"{physics.attrs['folder']}/{name}"), int)
        for name in middle.picture.values[::2]
    )
    assert (np.abs(high - low).max(-1) > 16).mean() > 0.01


def test_half_life_is_that_of_the_decay_when_nothing_else_acts():
    results = quick_sweep(metrics=["wake_half_life"], decay=[0.05, 1, 30], blur=0, advection=0)
    np.testing.assert_allclose(results.wake_half_life, np.log(2) / results.decay, rtol=1e-3)


def test_a_timed_point_has_its_costs_intervals_and_samples(timed):
    assert timed.frame_ms.dims == ("light_count", "lighting")
    assert list(timed.stage.values) == list(STAGES)
    for name in ("frame_ms", "water_ms", "cost_vs_forward", "water_cost_vs_forward"):
        assert (timed[f"{name}_ci_low"] > 0).all()
        assert (timed[f"{name}_ci_low"] <= timed[name]).all()
        assert (timed[name] <= timed[f"{name}_ci_high"]).all()
    assert (timed.samples_ms.count("round").max("frame") >= 6).all()
    assert (timed.frame_ms_p99 >= timed.frame_ms).all()
    assert (timed.stop_reason != "").all()
    assert (timed.cost_vs_forward.sel(lighting="forward") == 1).all()
    assert (timed.flip.sel(lighting="forward") == 0).all()
    assert (timed.flip.sel(lighting="matte") > 0).all()
    assert timed.attrs["timing"] == "warm caches, plain launches"


@pytest.mark.parametrize("name", ["cpu", pytest.param("cuda:0", marks=pytest.mark.cuda)])
def test_a_sweep_records_the_device_that_it_ran_on(tmp_path, name):
    (tmp_path / "plain.toml").write_text("[[water]]")
    results = quick_sweep(tmp_path / "plain.toml", device=name, field_of_view=5)
    (device,) = (each for each in wakelab.devices() if each.name == name)
    assert (results.error.item(), results.ran_on.item()) == ("", name)
    assert results.uuid.item() == device.uuid
    assert device.description in results.model.item()
    assert results.attrs["devices"] == results.model.item()


@pytest.mark.parametrize(
    ("lighting", "expected"),
    [("sparkle", 72), ("matte", 72), ("forward", 80), ("phong", 64), ("unlit", 64)],
)
def test_the_water_s_cost_includes_the_stage_that_its_lighting_needs(lighting, expected):
    samples = np.tile([255, *2 ** np.arange(len(STAGES))], (1, 1, 1))
    assert costs.water_only(samples, lighting) == [expected]


def test_times_stay_as_measured_and_drift_is_not_taken_for_a_parameter_s_cost(monkeypatch):
    calls = itertools.count()

    def time_frames(scene, count, cold):
        """Twice the cost at a decay of 3, on a machine that keeps slowing down."""
        cost = 2 if scene.get("decay") == 3 else 1
        return np.full((count, 1 + len(STAGES)), cost * 1.003 ** next(calls))

    monkeypatch.setattr(wakelab.Scene, "time_frames", time_frames)
    results = quick_sweep(timing=QUICK, decay=[1, 2, 3, 4, 5, 6])
    assert results.drift.max() > 1.4 * results.drift.min()
    np.testing.assert_allclose(results.relative_cost, [1, 1, 2, 1, 1, 1], rtol=0.015)
    samples = results.samples_ms
    assert (samples.min(("round", "frame")) <= results.frame_ms_ci_low + 1e-5).all()
    assert (samples.max(("round", "frame")) >= results.frame_ms_ci_high - 1e-5).all()
    noise, *_, decay = wakelab.findings(results)
    assert noise.kind == "noise"
    assert decay.text.endswith(") at 3.")


def test_no_point_fails_for_the_anchor_s_sake():
    """The scene's own period is too long for 8 frames, and so is the first point's."""
    results = quick_sweep(timing=QUICK, wave_frames=8, wave_period=[12, 4, 5])
    assert [bool(error) for error in results.error.values] == [True, False, False]
    assert results.relative_cost.count() == 2


def test_flicker_is_what_pops_and_not_what_moves_steadily():
    still = {"wave_height": 0, "normal_scale": 0, "sparkle_focus": False, "sparkle_threshold": 0.3}

    def flicker(**settings):
        return metrics.flicker(pond(**still | settings))

    assert flicker(lighting="matte") == 0
    assert flicker(sparkle_speed=10) > 10 * flicker(sparkle_speed=0.01) > 0


def test_a_rig_restores_the_developed_flow_between_rounds():
    settled = SettledScene(wakelab.Scene("lagoon", **TINY))
    before = settled.scene.flow.velocity
    trial = settled.trial({"lighting": "forward"}, cold=False)
    trial.restore()
    trial.run(5)
    assert (settled.scene.flow.velocity != before).any()
    trial.restore()
    assert (settled.scene.flow.velocity == before).all()
    assert settled.scene.time == 0


def brightness(scene):
    return scene.render("linear").mean()


def test_scene_at_gives_back_the_scene_that_was_measured():
    sizes, colors = [(32, 18), (20, 20)], [(0, 0, 1), (1, 0.5, 0)]
    results = quick_sweep(metrics=[brightness], image_size=sizes, deep_color=colors, decay=[0.1, 3])
    assert list(results.image_size.values) == ["32x18", "20x20"]
    scene = wakelab.scene_at(results, image_size=(20, 20), deep_color=(1, 0.5, 0), decay=3)
    assert brightness(scene) == results.brightness[1, 1, 1]
    assert (
        brightness(wakelab.scene_at(results.isel(image_size=0, decay=0), deep_color=(0, 0, 1)))
        == results.brightness[0, 0, 0]
    )
    with pytest.raises(ValueError, match="choose a value of deep_color, decay too"):
        wakelab.scene_at(results, image_size=(20, 20))
    with pytest.raises(ValueError, match=r"decay has no 0\.2, only \[0\.1, 3\.0\]"):
        wakelab.scene_at(results, decay=0.2)


def decay_seen(scene):
    return scene.get("decay") + 1000 * scene.get("choppiness")


def test_zipped_axes_cases_and_sobol_samples_multiply():
    results = quick_sweep(
        metrics=[decay_seen],
        decay=[1, 2],
        blur=[0.1, 0.2],
        zipped=["decay", "blur"],
        cases=[{"lighting": "matte", "haze": 1}, {"haze": 2, "lighting": "phong"}],
        sobol={"choppiness": (0.5, 1), "light_count": (0, 100)},
        samples=4,
    )
    assert dict(results.decay_seen.sizes) == {"decay_blur": 2, "case": 2, "sample": 4}
    assert list(results.blur.values) == [0.1, 0.2]
    assert sorted(results.choppiness.values // 0.125) == [4, 5, 6, 7]
    assert (results.decay_seen == results.decay + 1000 * results.choppiness).all()
    assert wakelab.scene_at(results, decay=2, case=1, sample=3).get("haze") == 2


def test_scene_device_and_grid_are_axes():
    results = quick_sweep(
        ["lagoon", "reef"], device=["cpu", "auto"], flow_resolution=[48, 64], metrics=["energy"]
    )
    assert results.energy.dims == ("scene", "device", "flow_resolution")
    assert (results.ran_on.sel(device="cpu") == "cpu").all()
    assert (results.error == "").all()
    assert len(np.unique(results.energy.sel(device="cpu"))) == 4
    assert wakelab.scene_at(results, scene="reef", flow_resolution=48).get("material") == "classic"


def test_points_that_share_a_flow_share_its_simulation(monkeypatch):
    settled, settle = [], wakelab.Scene.settle
    monkeypatch.setattr(
        wakelab.Scene, "settle", lambda self: settled.append(self.get("decay")) or settle(self)
    )
    quick_sweep(choppiness=np.linspace(0, 1, 40), decay=[1, 2, 3])
    assert sorted(settled) == [1, 2, 3]


def everything(scene):
    scene.set(exposure=9, flow_resolution=9)
    scene.add(wakelab.Water(level=3))
    scene.step(0.31)


VANDALS = {
    "everything": everything,
    "parameters": lambda scene: (scene.set(exposure=9, decay=7), scene.step(0.005)),
    "a body's own": lambda scene: scene.set(water=0, opacity=0.1),
    "a layer": lambda scene: (scene.set(rings=False), scene.step(0.1)),
    "a texture": lambda scene: scene.set_texture("normal", np.eye(4)[..., None].repeat(3, 2)),
    "the waves": lambda scene: scene.set(wave_seed=9),
    "the current": lambda scene: setattr(scene.flow, "current", (3, 0)),
    "the checkpoint": lambda scene: (scene.step(0.2), scene.checkpoint()),
    "a splat": lambda scene: scene.flow.splat((0, 0), (9, 0), 9),
    "steering": lambda scene: scene.steer(9, 30),
    "closing": lambda scene: scene.close(),
}


def later_brightness(scene):
    scene.step(0.1)
    return brightness(scene)


@pytest.fixture(scope="module")
def undisturbed():
    return quick_sweep(metrics=[later_brightness, "energy"], choppiness=[0, 1])


@pytest.mark.parametrize("what", VANDALS)
def test_a_user_s_metric_cannot_disturb_other_points_or_later_studies(undisturbed, what):
    def vandal(scene):
        VANDALS[what](scene)
        return 0

    with ThreadPoolExecutor(1) as pool:
        for chosen in ([vandal, later_brightness, "energy"], [later_brightness, "energy"]):
            disturbed = quick_sweep(metrics=chosen, choppiness=[0, 1], executor=pool)
            for name in ("later_brightness", "energy", "picture"):
                assert (undisturbed[name] == disturbed[name]).all()


def test_a_metric_that_only_looks_and_steps_costs_no_new_scene(monkeypatch):
    made, make = [], worker._make_settled
    monkeypatch.setattr(worker, "_make_settled", lambda *given: made.append(1) or make(*given))
    quick_sweep(metrics=[later_brightness], choppiness=[0, 1, 2])
    assert len(made) == 1


def picky(scene):
    return 1 / (scene.get("choppiness") - 1)


def test_a_failed_point_is_recorded_and_the_rest_go_on():
    results = quick_sweep(
        metrics=[picky], choppiness=[0, 1], blur=[0.001, 100], flow_extent=0.5, timing=QUICK
    )
    assert results.error.values[0, 0] == ""
    assert results.error.values[1, 0].startswith("ZeroDivisionError")
    assert "blur of 100 would reach" in results.error.values[0, 1]
    assert np.isfinite(results.frame_ms.values).tolist() == [[True, False], [False, False]]
    assert wakelab.contact_sheet(results).pixels.any()


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"dekay": [1, 2]}, TypeError, "did you mean 'decay'"),
        ({"decay": [1, np.nan]}, ValueError, "decay must be from"),
        ({"decay": []}, ValueError, "decay has no values"),
        ({"decay": [1, 1.0]}, ValueError, "decay has 1.0 twice"),
        ({"decay": [1, 2], "blur": [1], "zipped": ["decay", "blur"]}, ValueError, "equally long"),
        ({"decay": [1, 2], "cases": [{"decay": 3}]}, ValueError, "decay is given more than once"),
        ({"cases": [{"decay": 3}, {"blur": 1}]}, ValueError, "the same parameters"),
        ({"sobol": {"lighting": (0, 1)}}, ValueError, "sobol needs"),
        (
            {"decay": np.linspace(0, 1, 400), "blur": np.linspace(0, 1, 400)},
            ValueError,
            "limited to 100000",
        ),
        ({"metrics": ["enrgy"]}, ValueError, "did you mean 'energy'"),
        ({"metrics": [lambda scene: 1]}, ValueError, "needs a name of its own"),
        ({"device": "cuda:99"}, RuntimeError, "not available"),
    ],
)
def test_a_bad_study_is_refused_before_anything_is_written(tmp_path, keywords, error, message):
    with pytest.raises(error, match=message):
        quick_sweep(out=tmp_path / "study", **keywords)
    assert not list(tmp_path.iterdir())


def test_a_parameter_that_every_body_overrides_cannot_be_swept():
    scene = wakelab.Scene("lagoon", **TINY)
    scene.set(water=0, choppiness=1)
    with pytest.raises(ValueError, match="has its own choppiness"):
        quick_sweep(scene, choppiness=[0, 1])


def test_best_keeps_to_the_budget(timed):
    results = timed.copy(deep=True)
    results.frame_ms[:] = [[2, 5, 1], [3, 9, 1.5]]
    results.flip[:] = [[0.3, 0, 0.4], [0.2, 0, 0.5]]
    point = wakelab.best(results, minimize="flip", budget_ms=4)
    assert (point.lighting, point.light_count) == ("sparkle", 40)
    assert wakelab.scene_at(point).get("light_count") == 40
    with pytest.raises(ValueError, match="the cheapest takes 1 ms"):
        wakelab.best(results, budget_ms=0.5)


def test_a_scene_s_name_stays_text_in_a_spreadsheet(tmp_path):
    names = ["=1+1", "<script>", "@SUM(A1)"]
    for name in names:
        (tmp_path / f"{name}.toml").write_text("[[water]]")
    results = quick_sweep([tmp_path / f"{name}.toml" for name in names], wave_offset=[-1])
    wakelab.to_csv(results, tmp_path / "results.csv")
    with (tmp_path / "results.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [row["scene"] for row in rows] == ["'=1+1", "<script>", "'@SUM(A1)"]
    assert rows[0]["wave_offset"] == "-1.0"


def test_plots_draw_what_was_measured(timed):
    frame_panel = wakelab.plots.cost(timed).axes[0]
    drawn = np.concatenate([bars.lines[0].get_xdata() for bars in frame_panel.containers])
    assert sorted(drawn) == sorted(timed.frame_ms.values.ravel())
    heat = wakelab.plots.heat_map(timed, "flip", x="light_count", y="lighting").axes[0].images[0]
    assert heat.get_array().max() == timed.flip.max()
    for plot in (wakelab.plots.stages, wakelab.plots.lights, wakelab.plots.pareto):
        assert plot(timed)._repr_png_().startswith(b"\x89PNG")


def test_no_plot_pools_unlike_work():
    sizes = [(16, 9), (48, 27)]
    results = quick_sweep(timing=QUICK, image_size=sizes, light_count=[0, 9], haze=[0, 1, 2])
    panels = [axes for axes in wakelab.plots.lights(results).axes if "Water" in axes.get_title()]
    for axes, size in zip(panels, ("16x9", "48x27"), strict=True):
        assert f"image_size {size}, haze 1" in axes.get_title()
        expected = results.water_ms.sel(image_size=size, haze=1)
        np.testing.assert_array_equal(axes.lines[0].get_ydata(), expected)
    heat = wakelab.plots.heat_map(results, "frame_ms", x="light_count", y="haze").axes[1].images[0]
    np.testing.assert_array_equal(heat.get_array(), results.frame_ms[1].T)


@pytest.mark.parametrize("name", ["caption", "rest", "figures", "index", "values"])
def test_a_metric_may_have_any_free_name(tmp_path, name):
    def metric(scene):
        return scene.get("haze") + scene.get("bloom")

    metric.__name__ = name
    results = quick_sweep(timing=QUICK, metrics=[metric], haze=[1, 2], bloom=[0, 1])
    wakelab.report(results, tmp_path / "report.html")
    assert f"takes {name} from 1 to 2" in (tmp_path / "report.html").read_text()


def test_a_sheet_s_rows_and_columns_are_its_axes():
    results = quick_sweep(exposure=[0.1, 1], haze=[0, 50, 900])
    layout = sheet._by_axes(results, "picture", "")
    assert layout.beside == [["exposure 0.1"], ["exposure 1"]]
    assert layout.above == [["haze 0"], ["haze 50"], ["haze 900"]]
    assert layout.files == results.picture.values.tolist()
    alone = sheet._one_at_a_time(results, "picture")
    assert list(alone.files[0]) == list(results.picture.sel(haze=50).values)


def test_break_even_is_where_forward_stays_dearer():
    counts = np.array([0, 4, 16, 64])
    assert wakelab.plots.break_even(counts, [2, 2, 2, 2], [1, 2.1, 1, 4]) == 32
    assert wakelab.plots.break_even(counts, [2, 2, 2, 2], [3, 3, 3, 4]) == 0
    assert wakelab.plots.break_even(counts, [2, 2, 2, 2], [1, 1, 1, 1]) is None


@pytest.mark.cuda
def test_a_timed_sweep_runs_on_cuda(tmp_path):
    (tmp_path / "plain.toml").write_text("[[water]]\n[[lamp]]\nposition = [0, 0, 1]")
    results = quick_sweep(
        tmp_path / "plain.toml", device="cuda", timing=QUICK, volume_resolution=4, field_of_view=5
    )
    assert results.error == ""
    assert results.ran_on.item().startswith("cuda:")
    assert results.stage_ms.sel(stage="water") > 0
