"""The real kernels against the float64 reference, and against themselves."""

import numpy as np
import pytest
from reference.flow import ReferenceFlow

import wakelab

CASES = {
    "default": ((64, 64), 16.0, {}, 3),
    "odd": ((67, 41), 12.0, {"blur": 0.02}, 3),
    "smallest": ((8, 9), 4.0, {}, 2),
    "tall": ((33, 97), 8.0, {"decay": 0.0, "blur": 0.0, "advection": 1.0}, 1),
    "nine taps": ((70, 50), 7.0, {"blur": 0.2}, 3),
    "wide blur": ((61, 66), 6.0, {"blur": 2.0}, 5),
    "blur wider than the grid": ((20, 50), 0.5, {"blur": 3.0}, 5),
    "offsets of many cells": ((72, 60), 9.0, {"blur": 0.2, "decay": 3.0}, 60),
    "slow ticks": ((50, 50), 10.0, {"tick_rate": 17.0, "blur": 0.1, "decay": 2.0}, 3),
}


def play(flow, size, speed, tick_rate=60.0, ticks=100):
    """Splats and stirs all over, on the border too, between steps that are not whole ticks."""
    rng = np.random.default_rng(5)
    flow.splat((size[0] / 2, 0), (-speed, speed / 2), size[0] / 5)
    flow.splat(-size / 2, (speed, speed), size[0] / 4, push=0.5)
    for _ in range(10):
        where, velocity = rng.uniform(-0.55, 0.55, (2, 2)) * size, rng.normal(0, speed / 2, (2, 2))
        radius = rng.uniform(0.08, 0.2) * size[0]
        flow.splat(where[0], velocity[0], radius, intensity=0.7, push=rng.uniform(-1, 1))
        flow.step(0.037 * ticks / tick_rate)
        flow.stir(where[1], velocity[1], radius, rng.uniform(0, 0.6), push=rng.uniform(0, 1))
        flow.step(0.063 * ticks / tick_rate)
    assert flow.ticks == ticks


def assert_agrees(actual, reference):
    assert np.abs(reference).max() > 0
    assert np.abs(actual - reference).max() <= 1e-4 * np.abs(reference).max() + 3e-5


@pytest.mark.parametrize("case", CASES)
def test_agrees_with_the_reference_after_100_ticks(device, case):
    resolution, extent, settings, speed = CASES[case]
    size = extent * np.array(resolution) / resolution[0]
    flow = wakelab.Flow(resolution, extent, device=device, **settings)
    reference = ReferenceFlow(resolution, extent, **settings)
    for each in (flow, reference):
        play(each, size, speed, settings.get("tick_rate", 60.0))
    assert_agrees(flow.velocity, reference.velocity)
    points = np.random.default_rng(1).uniform(-0.6, 0.6, (301, 2)) * size
    assert_agrees(flow.sample(points), reference.sample(points))


@pytest.mark.parametrize("cells", [0.5, 1.9, 3.5, 6.5, 30, 500])
def test_a_rough_field_agrees_at_any_offset(device, cells):
    flow = wakelab.Flow((75, 66), 15.0, device=device)
    reference = ReferenceFlow((75, 66), 15.0)
    field = np.random.default_rng(2).uniform(-1, 1, (66, 75, 2)) * cells * 0.2 * 30
    flow.velocity = reference.velocity = field.astype(np.float32).astype(float)
    for each in (flow, reference):
        each.step(1 / 60)
    assert_agrees(flow.velocity, reference.velocity)


@pytest.mark.parametrize("cells", [1.9, 6.5, 30])
@pytest.mark.parametrize("current", [None, (0.7, -0.2)])
def test_back_ends_that_fuse_multiply_adds_give_the_same_bits(device, monkeypatch, cells, current):
    field = np.random.default_rng(5).uniform(-1, 1, (99, 131, 2)) * cells * 0.2 * 30
    # Just before the first cell, a place's fraction is a difference that has to be rounded.
    points = np.random.default_rng(6).normal((-13.0, -9.8), 0.1, (4000, 2))

    def run(device):
        flow = wakelab.Flow((131, 99), 26.2, device=device)
        flow.velocity, flow.current = field, current
        flow.step(5 / 60)
        return flow.device, flow.velocity, flow.sample(points)

    first = run(device)
    monkeypatch.setenv("WAKELAB_ISA", "avx2")
    if "baseline" in first[0].description or not wakelab.devices()[0].available:
        pytest.skip("it needs two back ends with fused multiply-adds")
    for ours, theirs in zip(first[1:], run("cpu")[1:], strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_creeping_stir_is_exact(device):
    flow, reference = wakelab.Flow(32, 4.0, device=device), ReferenceFlow((32, 32), 4.0)
    for each in (flow, reference):
        each.stir((0.1, 0), (0.004, 0.003), 1.0, duration=1.0, intensity=100)
        each.step(0.2)
    np.testing.assert_allclose(flow.velocity, reference.velocity, rtol=1e-3, atol=1e-5)
    assert flow.velocity.max() > 1e-4


def lone_wake(device, resolution=(150, 70), **settings):
    flow = wakelab.Flow(resolution, resolution[0] / 5, decay=20.0, device=device, **settings)
    flow.stir((-13, -5), (40, 9), 0.8, duration=0.5, push=1.0)
    shares = []
    for frame in range(12):
        flow.step(4 / 60)
        flow.center = (0.37 * frame, -0.2 * frame)
        shares.append(flow.active_tiles)
    return flow.velocity, min(shares)


@pytest.mark.parametrize("blur", [0.05, 1.0, 8.0])
def test_skipping_tiles_changes_no_bit(device, blur):
    skipping, share = lone_wake(device, blur=blur)
    everything, whole = lone_wake(device, blur=blur, skip_tiles=False)
    assert share < whole == 1
    assert skipping.any()
    assert skipping.tobytes() == everything.tobytes()


@pytest.mark.parametrize("blur", [0.05, 8.0])
def test_thread_count_changes_no_bit(blur):
    results = set()
    for threads in (1, 2, 5):
        flow = wakelab.Flow((700, 333), 100.0, blur=blur, device="cpu", threads=threads)
        play(flow, np.array([100.0, 47.0]), 4, ticks=30)
        results.add(flow.velocity.tobytes())
    assert len(results) == 1


def test_a_large_grid_agrees_across_strips_and_bands():
    flow, reference = wakelab.Flow((1100, 700), 110.0), ReferenceFlow((1100, 700), 110.0)
    for each in (flow, reference):
        each.splat((-3, 2), (5, -3), 50, push=0.7)
        each.step(3 / 60)
    assert_agrees(flow.velocity, reference.velocity)


def test_members_of_a_batch_equal_flows_of_their_own(device):
    """The wide blur sends the whole batch down the general path, and the others alone are fused."""
    decays, blurs = [0.3, 2.0, 0.8], [0.01, 0.05, 1.5]
    size = np.array([10.0, 8.0])
    batch = wakelab.Flow((50, 40), 10.0, decay=decays, blur=blurs, device=device)
    play(batch, size, 3, ticks=20)
    for member, (decay, blur) in enumerate(zip(decays, blurs, strict=True)):
        alone = wakelab.Flow((50, 40), 10.0, decay=decay, blur=blur, device=device)
        play(alone, size, 3, ticks=20)
        assert batch.velocity[member].tobytes() == alone.velocity.tobytes()
        np.testing.assert_array_equal(batch.sample([(1, 2)])[member], alone.sample([(1, 2)]))


def test_many_sources_at_once(device):
    rng = np.random.default_rng(3)
    where, velocity = rng.uniform(-9, 9, (600, 2)), rng.normal(size=(600, 2))
    flow, reference = wakelab.Flow(64, 16.0, device=device), ReferenceFlow((64, 64), 16.0)
    flow.splat(where, velocity, 0.7)
    for one in zip(where, velocity, strict=True):
        reference.splat(*one, 0.7)
    for each in (flow, reference):
        each.step(1 / 60)
    assert_agrees(flow.velocity, reference.velocity)
