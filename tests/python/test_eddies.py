"""Projection and vorticity, and sources that are narrower than a cell."""

import numpy as np
import pytest

import wakelab


def cells(flow):
    return np.meshgrid(*((np.arange(n) - (n - 1) / 2) * flow.cell_size for n in flow.resolution))


def divergence(velocity):
    u, v = np.moveaxis(velocity, -1, 0)
    return u[1:-1, 2:] - u[1:-1, :-2] + v[2:, 1:-1] - v[:-2, 1:-1]


def curl(flow):
    u, v = np.moveaxis(flow.velocity, -1, 0)
    return (np.gradient(v, axis=1) - np.gradient(u, axis=0)) / flow.cell_size


@pytest.mark.parametrize("obstacles", ["none", "rock", "rock and thin wall"])
@pytest.mark.parametrize("resolution", [(96, 96), (75, 50)])
def test_one_tick_cuts_the_divergence_a_hundredfold(device, obstacles, resolution):
    sizes = []
    for projection in (False, True):
        flow = wakelab.Flow(resolution, 24.0, device=device, projection=projection)
        x, y = cells(flow)
        solid = (np.hypot(x - 2.5, y) < 1.3) & ("rock" in obstacles)
        solid |= (np.abs(x + 2) < 0.55 * flow.cell_size) & (np.abs(y) < 4) & ("wall" in obstacles)
        flow.obstacles = solid if solid.any() else None
        flow.splat([(0, 0), (-4, 2)], [(3, 1), (2, 0)], [1.5, 3], push=1)
        flow.step(1 / 60)
        sizes.append(np.linalg.norm(divergence(flow.velocity)[~solid[1:-1, 1:-1]]))
    assert sizes[1] < sizes[0] / 100


def test_no_pressure_passes_a_wall_of_one_cell():
    flow = wakelab.Flow(64, 16.0, device="cpu", projection=True, projection_cycles=12)
    x, _ = cells(flow)
    flow.obstacles = (x > 0) & (x < flow.cell_size)
    flow.splat((-2, 0), (3, 0), 1.5)
    flow.step(0.5)
    speeds = np.hypot(*flow.velocity.T).T
    assert speeds[x > 0].max() < 1e-3 * speeds.max()


def test_a_taylor_green_vortex_decays_by_its_viscosity(fast_device):
    flow = wakelab.Flow(
        160, 8 * np.pi, device=fast_device, projection=True, decay=0, blur=0.01, projection_cycles=2
    )
    x, y = cells(flow)
    vortex = 0.25 * np.stack([np.sin(x) * np.cos(y), -np.cos(x) * np.sin(y)], -1)
    flow.velocity = vortex
    flow.step(10)
    middle = np.maximum(np.abs(x), np.abs(y)) < np.pi
    amplitude = (flow.velocity * vortex)[middle].sum() / (vortex**2)[middle].sum()
    assert amplitude == pytest.approx(0.8187, rel=0.01)


def test_a_post_sheds_eddies_at_strouhal_s_rate(fast_device):
    speed, width = 1.5, 2.0
    settings = {
        "projection": True,
        "projection_cycles": 1,
        "decay": 0.02,
        "blur": 0.002,
        "tick_rate": 30,
    }
    flow = wakelab.Flow((128, 80), 24.0, device=fast_device, **settings)
    x, y = cells(flow)
    flow.obstacles = np.hypot(x + 7, y - 0.05) < width / 2
    flow.current = (speed, 0)
    flow.step(40)
    sideways = []
    for _ in range(200):
        flow.step(0.2)
        sideways.append(flow.sample([(-1, 0)])[0, 1])
    assert np.std(sideways) > 0.2 * speed
    rate = np.fft.rfftfreq(4096, 0.2)[np.abs(np.fft.rfft(sideways, 4096)).argmax()]
    assert 0.15 < rate * width / speed < 0.25


def trail(**settings):
    flow = wakelab.Flow(
        128, 24.0, device="cpu", decay=0.15, blur=0.005, tick_rate=30, foam_rate=2, **settings
    )
    flow.stir((-9, 0), (3, 0), radius=0.7, duration=5)
    flow.step(7)
    return flow


def test_a_trail_rolls_up_into_eddies_that_carry_its_foam():
    plain, eddying = trail(), trail(projection=True, vorticity=0.5)
    _, y = cells(plain)
    widths = [np.sqrt(np.average(y**2, weights=flow.foam)) for flow in (plain, eddying)]
    assert widths[1] > 2 * widths[0]
    # Only in an eddy does water run backward.
    assert plain.velocity[..., 0].min() > -1e-3
    assert eddying.velocity[..., 0].min() < -0.1


def test_with_projection_a_current_carries_foam_without_smearing_it(device):
    def spreading(projection):
        settings = {"tick_rate": 10, "decay": 10, "blur": 0, "foam_decay": 0, "foam_rate": 5}
        flow = wakelab.Flow(
            (48, 16), 48.0, device=device, projection=projection, projection_cycles=1, **settings
        )
        x, variances = cells(flow)[0], []
        flow.splat((-8, 0), (1.5, 0), 5)
        for current in (0, 4):
            flow.current = (current, 0)
            flow.step(1.5)
            variances.append(np.cov(x.ravel(), aweights=flow.foam.ravel()))
        return variances[1] - variances[0]

    # Each linear interpolation at 0.4 of a cell adds 0.24 to the variance.
    assert spreading(False) == pytest.approx(15 * 0.24, rel=0.05)
    assert spreading(True) < 0.5


def test_vorticity_keeps_eddies_sharp_and_never_adds_energy():
    loose, confined = trail(projection=True), trail(projection=True, vorticity=1)
    assert np.abs(curl(confined)).max() > 1.3 * np.abs(curl(loose)).max()
    confined.set(vorticity=4, decay=0)
    energies = []
    for _ in range(20):
        confined.step(0.5)
        energies.append((confined.velocity**2).sum())
    assert (np.diff(energies) < 0).all()


def test_each_member_has_its_own_pressure_and_vorticity():
    batch = trail(projection=True, vorticity=[0.5, 2])
    for member, vorticity in enumerate((0.5, 2)):
        assert np.array_equal(
            batch.velocity[member], trail(projection=True, vorticity=vorticity).velocity
        )


@pytest.mark.parametrize("radius", [0.01, 0.3, 0.9, 1.7])
@pytest.mark.parametrize("place", [0, 0.27, 0.5])
def test_a_narrow_source_adds_its_momentum_wherever_it_falls(device, radius, place):
    def momentum(add):
        flow = wakelab.Flow(32, 32.0, device=device, decay=0, blur=0, advection=0, tick_rate=1)
        add(flow)
        flow.step(1)
        return flow.velocity[..., 0].sum()

    splat = momentum(lambda flow: flow.splat((place, place), (30, 0), radius))
    assert splat == pytest.approx(30 * np.pi * radius**2 / 3, rel=0.02)
    # A stir leaves its velocity behind it, over a width of 5 pi / 16 of its radius.
    stir = momentum(lambda flow: flow.stir((place - 4, place), (8, 0), radius, duration=1))
    assert stir == pytest.approx(8 * 8 * radius * 5 * np.pi / 16, rel=0.02)
