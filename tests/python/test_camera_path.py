"""A camera that moves: its curve, and who follows it."""

import copy
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from stages import TINY

import wakelab
from wakelab.command.main import main
from wakelab.scene.playback import play
from wakelab.study import snapshots

FLIGHT = wakelab.CameraPath(
    keyframes=[
        {"time": 0, "camera_position": (0, -10, 4), "field_of_view": 40},
        {"time": 1, "camera_position": (6, -8, 0.5)},
        {"time": 2, "camera_position": (9, 0, 0.5)},
        {"time": 4, "camera_position": (0, 9, 6), "field_of_view": 150},
    ]
)


def track(path, times, name="camera_position"):
    return np.array([path.at(time, None)[name] for time in times])


@pytest.fixture
def flight(tmp_path):
    scene = wakelab.Scene("lagoon", **TINY)
    scene.camera_path = FLIGHT
    scene.save(tmp_path / "flight.toml")
    return tmp_path / "flight.toml"


def test_a_path_meets_its_keyframes_and_rests_beyond_them():
    given = [keyframe.camera_position for keyframe in FLIGHT.keyframes]
    np.testing.assert_allclose(
        track(FLIGHT, [-5, 0, 1, 2, 4, 1e9]), [given[0], *given, given[-1]], atol=1e-12
    )
    assert track(FLIGHT, [2], "field_of_view") == pytest.approx(95)


@pytest.mark.parametrize("period", [None, 6])
def test_a_path_never_jerks_and_never_overshoots(period):
    path = FLIGHT.model_copy(update={"period": period})
    step = 1e-4
    for time in (0, 1, 2, 4, 6):
        before, after = np.diff(track(path, [time - step, time, time + step]), axis=0) / step
        np.testing.assert_allclose(before, after, atol=0.01)
    np.testing.assert_allclose(track(path, np.linspace(1, 2, 9))[:, 2], 0.5)


def test_a_path_with_a_period_repeats():
    path = FLIGHT.model_copy(update={"period": 6})
    times = np.linspace(0, 6, 11)
    np.testing.assert_allclose(track(path, times - 12), track(path, times), atol=1e-9)


@pytest.mark.parametrize(("turns", "expected"), [(False, (7, 20, 2)), (True, (10, 17, 2))])
def test_a_path_can_count_from_a_mover(turns, expected):
    path = wakelab.CameraPath(keyframes=[{"camera_position": (-3, 0, 2)}], mover=0, turns=turns)
    assert path.at(5, lambda mover: (10, 20, 90)) == {"camera_position": pytest.approx(expected)}


def test_a_clip_keeps_a_mover_in_view():
    scene = wakelab.Scene("lagoon", **TINY)
    position = scene.get("camera_position")
    scene.camera_path = wakelab.CameraPath(keyframes=[{"camera_target": (0, 0, 1)}], mover=0)
    targets = []
    for _ in play(scene, 1, 3):
        targets.append(scene.get("camera_target"))
        assert targets[-1] == (*scene.mover_pose()[:2], 1)
    assert len(set(targets)) == 3
    assert scene.get("camera_position") == position


def test_a_path_is_saved_and_copied_and_a_keyword_takes_its_parameter_off_it(flight):
    scene = wakelab.Scene(flight)
    assert scene.camera_path == copy.deepcopy(scene).camera_path == FLIGHT
    held = wakelab.Scene(flight, field_of_view=20)
    held.step(2)
    held.follow_camera_path()
    assert held.get("field_of_view") == 20
    assert held.get("camera_position") == pytest.approx((9, 0, 0.5))
    assert wakelab.Scene(flight, field_of_view=20, camera_position=(1, 1, 1)).camera_path is None


def test_a_still_and_a_sweep_are_on_the_path_at_their_time(flight):
    still = flight.with_name("still.png")
    assert main(["render", str(flight), "--time", "2", "--out", str(still)]) == 0
    fixed = wakelab.Scene(flight, camera_position=(9, 0, 0.5), field_of_view=95)
    fixed.time = 2
    fixed.settle()
    np.testing.assert_array_equal(
        np.array(PIL.Image.open(still))[..., :3], fixed.render().pixels[..., :3]
    )

    def height(scene):
        return scene.get("camera_position")[2]

    cameras = {"high": {"camera_position": (0, -9, 9)}, "own": {}}
    results = wakelab.sweep(
        flight, time=[0, 2], camera=cameras, clip_seconds=0.2, metrics=[height], timing=False
    )
    np.testing.assert_allclose(results.height, [[9, 4], [9, 0.5]])
    point, folder = results.sel(time=2, camera="own"), Path(results.attrs["folder"])
    assert (folder / point.picture.item()).read_bytes() == snapshots.picture(fixed)[1]
    moving = snapshots.clip(wakelab.scene_at(point), 0.2)[1]
    assert (folder / point["clip"].item()).read_bytes() == moving != snapshots.clip(fixed, 0.2)[1]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("keyframes = []", "at least 1 item"),
        ("keyframes = [{ time = 1 }]", "needs a camera parameter"),
        ("keyframes = [{ position = [0, 0, 1] }]", "did you mean 'camera_position'"),
        ("keyframes = [{ field_of_view = 170 }]", "field_of_view must be from"),
        ("keyframes = [{ camera_roll = 1 }, { camera_roll = 2 }]", "times must rise"),
        (
            "period = 1\nkeyframes = [{ camera_roll = 1 }, { time = 1, camera_roll = 2 }]",
            "way back",
        ),
        ("turns = true\nkeyframes = [{ camera_roll = 1 }]", "turns needs a mover"),
        ("mover = 0\nkeyframes = [{ camera_roll = 1 }]", "camera_path at 0 s: .*mover"),
        ("keyframes = [{ camera_position = [0, 0, 0] }]", "camera_path at 0 s: camera_target"),
    ],
)
def test_a_bad_path_is_refused_with_its_cause(tmp_path, table, message):
    (tmp_path / "bad.toml").write_text(f"[camera_path]\n{table}")
    with pytest.raises(ValueError, match=message):
        wakelab.Scene(tmp_path / "bad.toml", **TINY)


def test_a_refused_path_leaves_the_scene_s_own(flight):
    scene = wakelab.Scene(flight)
    with pytest.raises(ValueError, match="mover"):
        scene.camera_path = wakelab.CameraPath(keyframes=FLIGHT.keyframes, mover=7)
    assert scene.camera_path == FLIGHT
