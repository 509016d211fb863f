"""Rings, lasting foam and silt."""

import numpy as np
import pytest

from wakelab import Flow


def axis(flow):
    return flow.origin[0] + (np.arange(flow.resolution[0]) + 0.5) * flow.cell_size


def ring_radius(flow, direction):
    """The middle of the ring's energy along a ray from the origin."""
    heights = flow.rings
    line = heights[len(heights) // 2] if direction == "x" else np.diagonal(heights)
    distance = axis(flow) * (1 if direction == "x" else np.sqrt(2))
    weight = np.where(distance > 0, line**2, 0)
    return (weight * distance).sum() / weight.sum()


@pytest.mark.parametrize("speed", [1.5, 12])
def test_rings_are_round_and_spread_at_ring_speed(device, speed):
    flow = Flow(128, 12.8, rings=True, ring_speed=speed, tick_rate=24, device=device)
    flow.drop((0, 0), radius=0.7)
    radii = []
    for _ in range(2):
        flow.step(1.5 / speed)
        radii.append([ring_radius(flow, "x"), ring_radius(flow, "diagonal")])
    np.testing.assert_allclose(np.diff(radii, axis=0), 1.5, rtol=0.05)
    assert radii[1][0] == pytest.approx(radii[1][1], rel=0.01)


def test_rings_fade_at_ring_decay(device):
    flows = [Flow(48, 6, rings=True, ring_decay=decay, device=device) for decay in (0, 2)]
    for flow in flows:
        flow.drop((0, 0), radius=0.6)
        flow.step(0.5)
    assert abs(flows[0].rings).max() > 1e-3
    np.testing.assert_allclose(flows[1].rings, flows[0].rings * np.exp(-1), atol=1e-5)


def test_a_ring_reflects_off_a_wall_as_if_from_its_mirror_image(device):
    walled, mirrored = (Flow(96, 12, rings=True, ring_speed=3, device=device) for _ in range(2))
    walled.obstacles = [[0, 1]]
    walled.drop((-1, 0), radius=0.7)
    mirrored.drop([(-1, 0), (1, 0)], radius=0.7)
    for flow in (walled, mirrored):
        flow.step(0.7)
    difference = abs(walled.rings - mirrored.rings)[:, :48].max()
    assert difference < 0.001 * abs(mirrored.rings).max()


def test_the_edge_of_the_grid_absorbs_rings():
    flow = Flow(128, 12.8, rings=True, ring_speed=4, ring_decay=0)
    flow.drop((0, 0), radius=0.5)
    flow.step(0.75)
    before = abs(flow.rings).max()
    flow.step(2.25)
    assert abs(flow.rings[32:-32, 32:-32]).max() < 0.03 * before


@pytest.mark.parametrize("ratio", [2, 3])
def test_a_fast_body_leaves_a_v_at_the_mach_angle(ratio):
    flow = Flow(256, 20, rings=True, ring_speed=1)
    flow.stir((-6, 0), (ratio, 0), radius=0.7, duration=12 / ratio)
    flow.step(12 / ratio)
    near, far = flow.rings[128:, np.searchsorted(axis(flow), (3, -2))].T
    widening = (np.correlate(far, near, "full").argmax() - 127) * flow.cell_size
    assert widening / 5 == pytest.approx(np.tan(np.arcsin(1 / ratio)), rel=0.05)


@pytest.mark.parametrize(("speed", "rate"), [(0.001, 1000), (4.19, 60), (100, 60), (4.3, 1)])
def test_rings_are_stable_at_any_accepted_speed(speed, rate):
    rng = np.random.default_rng(1)
    flow = Flow(64, 6.4, rings=True, ring_speed=speed, ring_decay=0, tick_rate=rate, blur=0)
    flow.obstacles = rng.uniform(size=(64, 64)) < 0.15
    flow.drop(rng.uniform(-3, 3, (200, 2)), radius=0.12, depth=1)
    flow.step(1 / rate)
    first = abs(flow.rings).max()
    flow.step(600 / rate)
    assert abs(flow.rings).max() <= 1.01 * first


def test_rings_that_are_too_fast_for_the_grid_are_refused():
    with pytest.raises(ValueError, match="ring_speed of 100 would reach"):
        Flow(512, 1, blur=0, rings=True, ring_speed=100)


def test_a_drop_needs_rings():
    with pytest.raises(ValueError, match="rings to be on"):
        Flow(16).drop((0, 0), radius=1)


@pytest.mark.parametrize("tick_rate", [30, 120])
def test_foam_outlasts_the_wake_fades_by_the_second_and_is_carried(device, tick_rate):
    flow = Flow((96, 32), 24, decay=60, foam_rate=30, foam_decay=0.7, device=device)
    flow.set(tick_rate=tick_rate)
    flow.splat((-6, 0), (0, 8), radius=1.5)
    flow.step(0.3)
    assert not flow.velocity.any()
    flow.current = (5, 0)
    before = flow.foam
    flow.step(1)
    after = flow.foam
    assert before.max() > 0.5
    assert after.sum() / before.sum() == pytest.approx(np.exp(-0.7), rel=0.01)
    middles = [(foam * axis(flow)).sum() / foam.sum() for foam in (before, after)]
    assert middles[1] - middles[0] == pytest.approx(5, rel=0.01)
    assert not flow.silt.any()


def test_layers_leave_the_wake_as_it_is_and_skipping_leaves_them(device):
    layers = {"rings": True, "ring_speed": 9, "foam_rate": 4, "silt_rate": 2}
    flows = [
        Flow((160, 40), 16, device=device, **settings)
        for settings in ({}, layers, layers | {"skip_tiles": False})
    ]
    for flow in flows:
        flow.stir((-7, 0), (9, 1), radius=0.4, duration=0.2)
        flow.step(0.15)
        flow.center = (-1.3, 0.4)
        flow.step(0.15)
    np.testing.assert_array_equal(flows[0].velocity, flows[1].velocity)
    for name in ("rings", "foam", "silt"):
        assert getattr(flows[1], name).any()
        assert not getattr(flows[0], name).any()
        np.testing.assert_array_equal(getattr(flows[1], name), getattr(flows[2], name))


def test_layers_come_to_rest_exactly():
    flow = Flow(64, 8, rings=True, ring_decay=1, foam_rate=5, foam_decay=1, silt_rate=5)
    flow.stir((0, 0), (2, 0), radius=0.5, duration=0.5)
    flow.step(70)
    assert not any(layer.any() for layer in (flow.rings, flow.foam, flow.silt))


def test_each_member_of_a_batch_has_its_own_foam(device):
    batch, single = (Flow(40, 8, decay=d, foam_rate=3, device=device) for d in ([0.2, 5], 5))
    for flow in (batch, single):
        flow.obstacles = np.eye(5)
        flow.splat((2, -1), (-2, 0), radius=1)
        flow.step(0.2)
    np.testing.assert_array_equal(batch.foam[1], single.foam)
    assert batch.foam[0].sum() > 1.1 * single.foam.sum()


def test_each_plane_of_each_field_is_read_by_name(device):
    flow = Flow((21, 9), 5.0, device=device, decay=[0.5, 3], rings=True)
    flow.stir((0, 0), (1, 0.5), 1, duration=1)
    flow.step(0.1)
    velocity = np.stack([flow.field("velocity_x"), flow.field("velocity_y")], -1)
    np.testing.assert_array_equal(velocity, flow.velocity)
    assert flow.field("ring_rate").shape == flow.field("silt").shape == (2, 9, 21)
    assert flow.field("ring_rate").any()
    assert not flow.field("silt").any()
    with pytest.raises(TypeError, match=r"no field 'fome', only: velocity_x .* foam silt"):
        flow.field("fome")
