"""The wake's waves against the theory of gravity waves."""

import copy

import numpy as np
import pytest
from scipy import ndimage, signal

import wakelab

G = 9.81


def wavy(resolution, extent, device="cpu", **settings):
    usual = {"wake_waves": True, "tick_rate": 20, "wake_decay": 0.02, "decay": 10}
    return wakelab.Flow(resolution, extent, device=device, **usual | settings)


def centers(flow):
    """The x and the y of each cell."""
    along = (
        flow.origin[i] + (np.arange(n) + 0.5) * flow.cell_size
        for i, n in enumerate(flow.resolution)
    )
    return np.meshgrid(*along)


def heights_at(flow, points):
    cells = (np.asarray(points) - flow.origin) / flow.cell_size - 0.5
    return ndimage.map_coordinates(flow.wake_height, cells.T[::-1], order=3)


def wavelength_of(heights, spacing, near):
    """The wavelength at which the windowed spectrum peaks, within a factor of 1.5 of `near`."""
    x, windowed = (
        np.arange(len(heights)) * spacing,
        signal.detrend(heights) * np.hanning(len(heights)),
    )
    trials = np.geomspace(near / 1.5, near * 1.5, 800)
    return trials[np.abs(np.exp(2j * np.pi * x / trials[:, None]) @ windowed).argmax()]


def sail(flow, speed, heading, seconds, radius, follow=False):
    """Stirs along a line that ends near the window's rim, and returns the end and the direction."""
    along = np.array([np.cos(np.radians(heading)), np.sin(np.radians(heading))])
    lead = 0.3 * flow.extent * along
    start = lead - speed * seconds * along
    flow.stir(start, speed * along, radius, duration=1e3)
    if not follow:
        flow.step(seconds)
        return lead, along
    for time in np.linspace(0, seconds, 201)[1:]:
        flow.center = start + speed * time * along - lead
        flow.step(seconds / 200)
    return lead, along


@pytest.mark.parametrize(
    ("speed", "heading", "follow", "resolution"),
    [
        (1, 0, True, 128),
        (3, 0, False, 128),
        (3, 135, True, 128),
        (8, 250, True, 128),
        (15, 20, True, 192),
    ],
)
def test_the_waves_along_the_track_have_kelvin_s_length(
    fast_device, speed, heading, follow, resolution
):
    expected = 2 * np.pi * speed**2 / G
    flow = wavy(
        resolution,
        12 * expected,
        fast_device,
        wake_resolution=128,
        tick_rate=30 / speed,
        wake_decay=0,
    )
    seconds = 16 * expected / speed
    end, along = sail(flow, speed, heading, seconds, 0.2 * expected, follow)
    behind = np.linspace(0.7, 4, 100) * expected
    found = wavelength_of(
        heights_at(flow, end - behind[:, None] * along), behind[1] - behind[0], expected
    )
    assert found == pytest.approx(expected, rel=0.02)


def share_within(flow, end, angle):
    x, y = (axis - at for axis, at in zip(centers(flow), end, strict=True))
    energy = flow.wake_height**2 * (np.hypot(x, y) > 0.1 * flow.extent)
    return energy[np.degrees(np.abs(np.arctan2(y, -x))) < angle].sum() / energy.sum()


def test_a_deep_wake_lies_within_kelvin_s_wedge(fast_device):
    flow = wavy(256, 128.0, fast_device, tick_rate=10)
    end, _ = sail(flow, 3, 0, 60, 1.0, follow=True)
    assert share_within(flow, end, 22) > 0.97
    assert share_within(flow, end, 15) < 0.6


def shallow_wake(froude, device):
    """Heights on rays from the hull: their angles from its track, and a row for each."""
    flow = wavy(256, 160.0, device, tick_rate=8, wake_depth=(3 / froude) ** 2 / G, wake_decay=0.01)
    end, _ = sail(flow, 3, 0, 100, 1.5, follow=True)
    angles = np.arange(0, 60, 0.25)
    directions = np.stack([-np.cos(np.radians(angles)), np.sin(np.radians(angles))], -1)
    rays = end + directions[:, None] * np.linspace(45, 70, 100)[:, None]
    return angles, heights_at(flow, rays.reshape(-1, 2)).reshape(len(angles), -1)


@pytest.mark.parametrize(("froude", "wedge"), [(0.7, 20.5), (0.8, 24.3), (0.9, 34.6)])
def test_shallow_water_widens_the_wedge(fast_device, froude, wedge):
    angles, heights = shallow_wake(froude, fast_device)
    envelope = np.abs(heights).max(1)
    # At a caustic, an Airy function has fallen to two thirds of its last peak.
    edge = angles[np.flatnonzero(envelope > 0.66 * envelope[angles > wedge - 8].max())[-1]]
    assert edge == pytest.approx(wedge, abs=2)


@pytest.mark.parametrize("froude", [1.5, 2.5])
def test_a_hull_that_outruns_every_wave_has_its_first_crest_at_mach_s_angle(fast_device, froude):
    angles, heights = shallow_wake(froude, fast_device)
    crests, _ = signal.find_peaks(heights[:, 50], height=0.1 * heights[:, 50].max())
    assert angles[crests[-1]] == pytest.approx(np.degrees(np.arcsin(1 / froude)), abs=1)


def test_a_drop_s_long_waves_run_ahead(fast_device):
    flow, seconds = wavy(512, 128.0, fast_device, tick_rate=10), 30
    flow.drop((0, 0), radius=1.0)
    flow.step(seconds)
    radii = np.linspace(26, 40, 4000)
    heights = heights_at(flow, np.stack([0.6 * radii, 0.8 * radii], -1))
    crossings = radii[np.flatnonzero(np.diff(np.sign(heights)))]
    middles = np.sqrt(crossings[2:] * crossings[:-2])
    assert len(middles) > 4
    expected = 8 * np.pi * middles**2 / (G * seconds**2)
    np.testing.assert_allclose(crossings[2:] - crossings[:-2], expected, rtol=0.02)


def test_each_mode_turns_by_its_own_angle(device):
    """A drop against NumPy, before its waves reach the rim."""
    flow = wavy((128, 64), 64.0, device, wake_depth=1.5, wake_decay=0.3, tick_rate=10)
    flow.drop((3, -1), radius=4.0, depth=0.1)
    flow.step(0.3)
    x, y = centers(flow)
    squared = np.minimum(((x - 3) ** 2 + (y + 1) ** 2) / 16, 1)
    k = 2 * np.pi * np.hypot(*np.meshgrid(np.fft.fftfreq(128, 0.5), np.fft.fftfreq(64, 0.5)))
    angle = np.sqrt(G * k * np.tanh(1.5 * k)) * 0.3
    turned = np.cos(angle) * np.exp(-0.3 * 0.3 - 0.25 * angle * (k * 0.5 / np.pi) ** 4)
    turned[:, 64] = 0  # The highest frequency along x is dropped.
    dent = -0.1 * (1 - squared) ** 2 * (1 - 4 * squared)
    np.testing.assert_allclose(
        flow.wake_height, np.fft.ifft2(np.fft.fft2(dent) * turned).real, atol=2e-5
    )


def energy(flow):
    """Twice the potential energy, which over a period is the whole."""
    return flow.wake_height.astype(float) ** 2


def passing_a_wall(thickness, wavelength, device="cpu"):
    """The shares of a train of waves, 1 cell to a meter, that pass a wall and that come back."""
    totals = []
    for walled in (False, True):
        flow = wavy((1024, 256), 1024.0, device, wake_resolution=1024, tick_rate=15, wake_decay=0)
        x, _ = centers(flow)
        flow.obstacles = (x > 0) & (x < thickness) & walled
        crests = np.arange(-8, -2) * wavelength
        grid = np.stack(np.meshgrid(crests, np.arange(-60, 60, 2.0)), -1).reshape(-1, 2)
        depths = 0.01 * np.tile(np.hanning(8)[1:-1], 60) * np.repeat(np.hanning(60), 6)
        flow.drop(grid, radius=0.75 * wavelength, depth=depths)
        flow.step(9 * wavelength / np.sqrt(G * wavelength / (8 * np.pi)))
        totals.append([energy(flow)[side].sum() for side in (x > 0, x < 0)])
    (sent, behind), (passed, left) = totals
    return passed / sent, (left - behind) / sent


def test_a_wall_of_eight_cells_reflects():
    passed, reflected = passing_a_wall(8, 16)
    assert passed < 0.02
    assert reflected > 0.9


def test_the_rim_absorbs_and_nothing_wraps_around(fast_device):
    flow = wavy(128, 64.0, fast_device, wake_decay=0, tick_rate=10)
    flow.drop((15, 0), radius=2.5)
    flow.step(2)
    first, x = energy(flow).sum(), centers(flow)[0]
    flow.step(8)
    assert energy(flow)[x < -15].sum() < 1e-3 * first
    flow.step(70)
    assert energy(flow).sum() < 2e-3 * first


@pytest.mark.parametrize("cause", ["rock", "hull"])
def test_a_stream_has_standing_waves(fast_device, cause):
    speed, expected = 1.6, 2 * np.pi * 1.6**2 / G
    flow = wavy(128, 16.0, fast_device, tick_rate=30)
    flow.current = (0, -speed)
    if cause == "rock":
        flow.obstacles = np.hypot(centers(flow)[0], centers(flow)[1] - 4) < 0.35
    else:
        flow.stir((0, 4), (0, 0), radius=0.4, duration=100)
    flow.step(25)
    before = flow.wake_height
    flow.step(0.5)
    assert np.abs(flow.wake_height - before).max() < 0.02 * np.abs(before).max()
    y = np.linspace(-4, 2.5, 100)
    heights = heights_at(flow, np.stack([0 * y, y], -1))
    assert np.ptp(heights) > 0.02
    assert wavelength_of(heights, y[1] - y[0], expected) == pytest.approx(expected, rel=0.02)


def busy(device, **settings):
    """Every part of a tick at once, on grids of unlike sizes."""
    usual = {
        "wake_resolution": 32,
        "foam_rate": 2,
        "projection": True,
        "vorticity": 1,
        "decay": 0.5,
    }
    flow = wavy((44, 27), 22.0, device, **usual | {"projection_cycles": 2} | settings)
    flow.current = (0.8, -0.3)
    flow.obstacles = np.hypot(centers(flow)[0] - 3, centers(flow)[1]) < 1.2
    flow.stir((-4, 1), (6, -1), radius=1.2, duration=10)
    flow.drop((0, -2), radius=2.0, depth=0.5)
    return flow


def state_of(flow):
    return np.stack(
        [flow.field(n) for n in ("wake_height", "wake_foam", "foam", "velocity_x", "velocity_y")]
    )


def test_back_ends_agree(device, monkeypatch):
    def run(flow):
        flow.step(0.2)
        flow.center = (1.6, -0.7)
        flow.step(0.2)
        return state_of(flow)

    found = run(busy(device))
    monkeypatch.setenv("WAKELAB_ISA", "baseline")
    expected = run(busy("cpu"))
    assert (np.abs(expected).max((1, 2)) > 0.05).all()
    np.testing.assert_allclose(found, expected, atol=2e-4)


def test_results_depend_on_neither_frame_rate_nor_threads():
    states = []
    for frames, threads in ((1, 1), (7, 2), (144, 3)):
        flow = wavy(
            192, 48.0, threads=threads, projection=True, vorticity=1, foam_rate=1, decay=0.2
        )
        flow.stir((-4, 1), (6, -1), radius=1.2, duration=10)
        for _ in range(frames):
            flow.step(1 / frames)
        states.append(state_of(flow))
    assert np.array_equal(states[0], states[1])
    assert np.array_equal(states[0], states[2])


def test_a_copy_goes_on_as_the_original_does():
    flow = busy("cpu")
    flow.step(0.52)
    flow.center = (2.3, 0.4)
    other = copy.copy(flow)
    for each in (flow, other):
        each.step(0.5)
    assert np.array_equal(state_of(flow), state_of(other))


def test_the_waves_leave_the_velocity_alone_and_serve_every_member():
    flows = [
        wakelab.Flow(48, 24.0, device="cpu", wake_waves=on, decay=[0.2, 2]) for on in (True, False)
    ]
    for flow in flows:
        flow.stir((-4, 0), (3, 0), radius=1.0, duration=2)
        flow.step(2)
    assert np.array_equal(flows[0].velocity, flows[1].velocity)
    assert np.array_equal(*flows[0].wake_height)
    assert flows[0].wake_height.shape == flows[1].wake_height.shape == (2, 48, 48)
    assert flows[0].wake_height.any()
    assert not flows[1].wake_height.any()


def test_a_coarser_grid_gives_the_same_long_waves():
    heights = []
    for resolution in (256, 128):
        flow = wavy(256, 64.0, wake_resolution=resolution)
        flow.center = (100.3, -7.1)
        flow.drop((101, -6), radius=5.0)
        flow.step(2)
        heights.append(flow.wake_height)
    assert np.abs(heights[0] - heights[1]).max() < 0.05 * np.abs(heights[0]).max()


def test_settings_that_cannot_run_are_refused():
    with pytest.raises(ValueError, match="wake_resolution must be a power of two"):
        wavy(64, 32.0, wake_resolution=100)
    with pytest.raises(ValueError, match=r"steps in a tick.*raise tick_rate"):
        wavy(64, 0.01, tick_rate=1, blur=0)


@pytest.mark.parametrize("seed", range(6))
def test_any_accepted_settings_stay_finite_for_an_hour_and_come_to_rest(seed):
    rng = np.random.default_rng(seed)

    def extreme(*values):
        return float(rng.choice(values))

    extent = extreme(16, 100, 1e5)
    settings = {
        "tick_rate": 1,
        "wake_depth": extreme(0.01, 1, 1e4),
        "wake_decay": 0,
        "decay": 0,
        "blur": extreme(0, 0.05),
        "advection": extreme(0, 2, 16),
        "vorticity": 4,
        "projection": bool(seed % 3),
        "projection_cycles": 1 + seed % 2,
    }
    flow = wavy(32, extent, **settings)
    flow.obstacles = rng.random((32, 32)) < extreme(0, 0.03, 0.3)
    flow.current = rng.normal(size=(5, 5, 2)) * extreme(0, 0.3, 2)
    flow.stir(
        rng.normal(size=(3, 2)) * extent / 8, rng.normal(size=(3, 2)) * 3, extent / 10, 3, push=2
    )
    flow.step(3600)
    assert np.abs(flow.velocity).max() < 100
    assert np.abs(flow.wake_height).max() < 0.2 * extent
    flow.current = None
    flow.set(decay=0.2, wake_decay=0.12)
    flow.step(400)
    assert not flow.velocity.any()
    assert not flow.wake_height.any()


# ---- In a scene


def sea(*parts, device="cpu", **settings):
    usual = {"flow_resolution": 128, "flow_extent": 48, "wave_height": 0, "wave_resolution": 16}
    usual |= {"ripple_gain": 0, "settle_time": 5, "tick_rate": 30, "wake_waves": True}
    usual |= {"camera_position": (0, -0.01, 40), "camera_target": (0, 0, 0), "image_size": (96, 64)}
    scene = wakelab.Scene(None, device=device, **usual | settings)
    scene.add(wakelab.Water(), *parts)
    scene.settle()
    return scene


def boat(speed=4, **keys):
    path = [(-92, 0), (108, 0)]
    usual = {"shape": "boat", "radius": 0.9, "float_length": 3, "start": 100, "closed": False}
    return wakelab.Mover(path=path, speed=speed, **usual | keys)


def test_the_surface_has_the_waves_and_moves_smoothly_between_ticks():
    scene = sea(boat())
    points = np.stack(centers(scene.flow), -1)
    np.testing.assert_allclose(scene.height_at(points), scene.flow.wake_height, atol=1e-4)
    assert np.ptp(scene.flow.wake_height) > 0.2
    astern = points[40:88, 20:60]
    heights = []
    for _ in range(13):
        heights.append(scene.height_at(astern))
        scene.step(1 / 120)
    steps = np.abs(np.diff(heights, axis=0)).max((1, 2))
    assert steps.max() < 1.6 * steps.min()
    scene.set(wake_gain=0)
    assert not scene.height_at(points).any()


@pytest.mark.parametrize("material", ["stylized", "classic", "ocean"])
def test_every_material_shows_their_slopes_and_their_foam(device, material):
    flat = {
        "normal_scale": 0,
        "detail_height": 0,
        "foam_speed": 1000,
        "detail_foam": 0,
        "foam_offset": 0,
    }
    short = {
        "flow_resolution": 32,
        "flow_extent": 16,
        "settle_time": 0,
        "camera_position": (0, -0.01, 12),
    }
    scene = sea(device=device, material=material, wake_breaking=0.1, **flat | short)
    scene.flow.drop((0.5, 0), radius=3.0, depth=-0.6)
    scene.step(2.5 / 30)
    normals, elevation = scene.render("normal"), scene.render("elevation")
    assert np.ptp(elevation) > 0.3
    assert scene.render("foam").max() > 0.3
    # The picture's top is +y, and a normal leans away from the rise.
    rise = np.stack([np.gradient(elevation, axis=1), -np.gradient(elevation, axis=0)], -1)
    clear = scene.render("foam") < 0.01
    assert np.corrcoef(rise[clear].ravel(), -normals[clear][:, :2].ravel())[0, 1] > 0.9


def test_a_passing_boat_rocks_debris():
    leaves = wakelab.Debris(homes=[(-4, 3)])
    scene, heights = sea(boat(push=0), leaves), []
    for _ in range(20):
        scene.step(0.1)
        heights.append(scene.positions(leaves)[0, 2])
    assert np.ptp(heights) > 0.05


def test_faster_and_larger_hulls_make_higher_waves():
    results = wakelab.sweep(
        sea(boat()),
        mover={"speed": [1, 4], "radius": [0.75, 1.5]},
        metrics="wake_wave_height",
        timing=False,
        device="cpu",
        progress=False,
    )
    heights = results["wake_wave_height"].transpose("mover.speed", "mover.radius").values
    assert 0 < heights[0].max() < heights[1, 0] < heights[1, 1] < 1.5


def test_spray_makes_waves():
    quiet, sprayed = (
        sea(boat(intensity=0), *spray).flow.wake_height for spray in ((), [wakelab.Spray()])
    )
    assert not quiet.any()
    assert 1e-5 < np.abs(sprayed).max() < 0.02


def test_turbulence_spreads_the_trail():
    def width(turbulence):
        foam = sea(boat(), foam_rate=2, foam_decay=0, wake_turbulence=turbulence).flow.foam[
            :, 35:60
        ]
        return np.sqrt(np.average((np.arange(128) - 63.5) ** 2, weights=foam.sum(1)))

    assert width(1) > 1.5 * width(0)
