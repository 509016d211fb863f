"""An inflow that has no way through the water. Warnings are errors unless a test expects them."""

import copy
from pathlib import Path

import numpy as np
import pytest
from stages import pond

import wakelab
from wakelab import Current, Flow, Obstacles

SIDE = 64
ROW, COLUMN = np.mgrid[:SIDE, :SIDE]
LAKE = np.hypot(ROW - 31.5, COLUMN - 31.5) < 20
RIVER = abs(ROW - 31.5) < 2
INLET = RIVER & (COLUMN < 32)
BROOK = abs(ROW - 4.5) < 1  # It passes south of the lake.


def flowing(water, inflow):
    flow = Flow(SIDE, 16)
    flow.obstacles = ~water
    flow.current = Current(inflow=inflow, resolution=SIDE)
    return flow


@pytest.mark.parametrize(
    ("water", "inflow", "cause"),
    [
        (LAKE, (2, 1), "close it off from every edge"),
        (LAKE & False, (2, 1), "cover the whole"),
        (LAKE | INLET, (2, 0), "a single opening"),
        (LAKE | INLET, (2, 1e-9), "a single opening"),
        (RIVER & ~LAKE, (-2, 0), "a single opening"),
        (LAKE | (ROW == COLUMN), (2, 2), "a single opening"),  # Corners that touch are no way.
        (LAKE | (abs(ROW - 31.5) == 9.5) & (COLUMN < 32), (2, 0), "none of its openings is down"),
    ],
)
def test_water_with_no_way_through_is_exactly_still_and_the_cause_is_named(water, inflow, cause):
    with pytest.warns(UserWarning, match=f"inflow of .* moves no water, because .*{cause}"):
        assert not flowing(water, inflow).current.any()


@pytest.mark.parametrize(
    ("water", "cause"), [(LAKE | INLET, "single opening"), (LAKE | RIVER, "none of its openings")]
)
def test_an_inflow_that_only_passes_a_lake_s_mouth_leaves_the_lake_still(water, cause):
    with pytest.warns(UserWarning, match=f"only where it is open, because .*{cause}"):
        current = flowing(water, (0, 2)).current
    assert current[:, 0].any()
    assert not current[LAKE].any()


@pytest.mark.parametrize(
    "pocket", [LAKE, LAKE | INLET, LAKE | (COLUMN == 32) & (ROW < 32) & (ROW > 4)]
)
def test_a_pocket_beside_a_channel_is_exactly_still_and_no_fault(pocket):
    current = flowing(BROOK | pocket, (2, 0)).current
    np.testing.assert_allclose(current[4:6, :20], np.full((2, 20, 2), (2, 0)), atol=0.05)
    assert not current[pocket & (ROW > 11)].any()


@pytest.mark.parametrize(
    ("water", "inflow"),
    [(ROW < 20, (2, 0)), (ROW < 20, (0, 2)), (LAKE | RIVER, (2, 1)), (ROW >= 0, (1, 1))],
)
def test_a_coast_and_a_lake_on_a_river_flow(water, inflow):
    speed = np.linalg.norm(flowing(water, inflow).current[water], axis=-1)
    assert np.median(speed) > 0.1


def test_no_inflow_is_no_fault():
    assert not flowing(LAKE, (0, 0)).current.any()


def test_obstacles_that_come_later_close_the_lake_and_open_it_again():
    flow = flowing(LAKE | RIVER, (2, 0))
    before = flow.current
    with pytest.warns(UserWarning, match="single opening"):
        flow.obstacles = ~(LAKE | INLET)
    assert not flow.current.any()
    flow.obstacles = ~(LAKE | RIVER)
    np.testing.assert_array_equal(flow.current, before)
    with pytest.warns(UserWarning, match="single opening"):
        flow.obstacles = ~(LAKE | INLET)


def test_it_is_said_once_and_strokes_still_paint():
    scene = pond(flow_extent=16)
    scene.obstacles = Obstacles(mask=~LAKE)
    with pytest.warns(UserWarning, match="close it off"):
        scene.current = Current(inflow=(2, 1), resolution=SIDE)
    for each in (scene, copy.copy(scene)):
        each.current = each.current.swirl((0, 0), radius=2, speed=1)
        each.add(wakelab.Prop(shape="rock"))
        assert each.flow.current.any()


@pytest.mark.parametrize(
    ("speed", "water", "error"),
    [(2, LAKE, UserWarning), (9000, (COLUMN != 32) | (ROW == 32), ValueError)],
)
def test_refused_obstacles_leave_the_scene_as_it_was(speed, water, error):
    """The first is refused because warnings are errors, and the second makes the water too fast."""
    scene = pond(flow_extent=16)
    scene.current = Current(inflow=(speed, 0), resolution=SIDE)
    before = scene.flow.current
    for _ in range(2):
        with pytest.raises(error, match="current"):
            scene.obstacles = Obstacles(mask=~water)
        assert scene.obstacles is None
        assert not scene.flow.obstacles.any()
        np.testing.assert_array_equal(scene.flow.current, before)


def test_a_saved_scene_with_a_closed_lake_opens_and_exports_still_water(tmp_path):
    with pytest.warns(UserWarning, match="close it off") as said:
        scene = wakelab.Scene(Path(__file__).parents[1] / "samples/closed-lake-1.toml")
    assert (len(said), scene.current.inflow) == (1, (1, 0.5))
    with pytest.warns(UserWarning, match="current map is 0 everywhere"):
        wakelab.export(scene, tmp_path, field="current", preset="unity_hdrp")
    assert not wakelab.read_flow_map(tmp_path / "current.png").velocity.any()
