"""What a flow must do whatever the frame rate, the grid or the window."""

import multiprocessing

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wakelab


def stirred_at(frame_rate, path):
    flow = wakelab.Flow(128, 16.0)
    for frame in range(frame_rate):
        start, end = path(frame / frame_rate), path((frame + 1) / frame_rate)
        flow.stir(start, (end - start) * frame_rate, 0.6, 1 / frame_rate, push=0.5)
        flow.step(1 / frame_rate)
    assert flow.ticks == 60
    return flow.velocity


@pytest.mark.parametrize("frame_rate", [24, 144])
@pytest.mark.parametrize(
    ("path", "tolerance"),
    [
        (lambda t: np.array([4 * t - 2, t]), 1e-5),
        (lambda t: 4 * np.array([np.cos(t), np.sin(t)]), 0.01),
    ],
    ids=["straight", "curved"],
)
def test_a_wake_does_not_depend_on_the_frame_rate(frame_rate, path, tolerance):
    usual = stirred_at(60, path)
    assert np.abs(stirred_at(frame_rate, path) - usual).max() < tolerance * np.abs(usual).max()


@pytest.mark.parametrize("resolution", [32, 47, 128, 500])
def test_a_splat_adds_the_same_momentum_on_any_grid(resolution):
    flow = wakelab.Flow(resolution, 8.0, decay=0, advection=0)
    flow.splat((0.13, -0.4), (2, 0), radius=1.0)
    flow.step(1 / 60)
    momentum = flow.velocity[..., 0].sum(dtype=float) * flow.cell_size**2
    assert momentum == pytest.approx(2 * np.pi / 3, rel=0.02)


def test_a_fast_body_leaves_an_even_trail(device):
    flow = wakelab.Flow((120, 9), 12.0, decay=0, blur=0, advection=0, device=device)
    flow.stir((-7, 0), (60, 0), 0.2, duration=0.25, intensity=0.5)
    flow.step(0.25)
    np.testing.assert_allclose(flow.velocity[4, :, 0], 30, rtol=1e-4)


def test_a_zero_step_changes_nothing():
    flow = wakelab.Flow(32, 8.0)
    flow.splat((0, 0), (1, 0), 1)
    flow.step(0.025)
    before = flow.velocity, flow.time
    flow.step(0)
    assert (flow.velocity == before[0]).all()
    assert flow.time == before[1]


def test_the_clock_keeps_time_through_a_change_of_rate():
    flow = wakelab.Flow(8, 8.0)
    flow.step(1.01)
    flow.set(tick_rate=200)
    assert flow.time == pytest.approx(1.01)
    flow.step(0.99)
    assert (flow.ticks, flow.time) == (260, pytest.approx(2))


@given(
    decay=st.floats(0, 100),
    blur=st.floats(0, 100),
    advection=st.floats(0, 16),
    tick_rate=st.floats(1, 1000),
    speed=st.floats(-1e4, 1e4),
    radius=st.floats(1e-4, 1e6),
)
def test_every_accepted_setting_stays_finite(speed, radius, **settings):
    flow = wakelab.Flow((40, 23), 10.0, **settings)
    flow.stir((0, 0), (speed, speed), radius, 1e6, intensity=100, push=100)
    flow.splat((0.125, 0), (speed, 0), radius, intensity=-100, push=100)
    flow.step(50 / settings["tick_rate"])
    assert np.isfinite(flow.velocity).all()


@pytest.mark.parametrize("tick_rate", [60, 1000])
def test_a_field_left_alone_reaches_exactly_zero(tick_rate):
    flow = wakelab.Flow(8, 8.0, decay=0.01, blur=0, advection=0, tick_rate=tick_rate, threads=1)
    flow.splat((0, 0), (0.01, 0.01), 3)
    flow.step(800)
    assert not flow.velocity.any()
    assert flow.active_tiles == 0


@pytest.mark.parametrize("shift", [(3, 0), (-5, 7), (40, -33), (-69, 1), (0, 50), (10**6, 0)])
def test_a_move_keeps_cells_exactly_and_brings_in_still_water(device, shift):
    flow = wakelab.Flow((70, 50), 35.0, device=device)
    flow.velocity = np.random.default_rng(0).normal(size=(50, 70, 2))
    flow.step(1 / 60)
    before = flow.velocity
    flow.center = np.array(shift) * 0.5 + 0.2
    rows, columns = np.indices((50, 70)) + np.array(shift[::-1])[:, None, None]
    kept = (rows >= 0) & (rows < 50) & (columns >= 0) & (columns < 70)
    expected = np.where(kept[..., None], before[rows % 50, columns % 70], 0)
    np.testing.assert_array_equal(flow.velocity, expected)
    assert flow.origin == (shift[0] * 0.5 - 17.5, shift[1] * 0.5 - 12.5)


def test_a_flow_far_from_the_origin_is_the_same():
    fields = []
    for center in np.array([(0, 0), (1e5, -1e5)]):
        flow = wakelab.Flow(64, 16.0, center=center)
        flow.stir(center + 0.3, (2, 1), 0.7, 1.0)
        flow.step(1)
        fields.append(flow.velocity)
    np.testing.assert_allclose(*fields, atol=1e-5)


def stirred_peak():
    flow = wakelab.Flow(256, 16.0, device="cpu", threads=2)
    flow.splat((0, 0), (1, 0), 7)
    flow.step(0.1)
    return float(flow.velocity.max())


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_can_use_threads_after_its_parent_did():
    expected = stirred_peak()
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(stirred_peak).get(timeout=60) == expected
