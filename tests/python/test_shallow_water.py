"""ShallowWater keeps its volume, takes any bed, and does what its springs and edges say."""

import copy
import pickle

import numpy as np
import pytest

import wakelab
from wakelab import Edge, ShallowWater, Spring

G = 9.81


def rough(seed, shape, relief=1.0):
    rng = np.random.default_rng(seed)
    return relief * rng.uniform(size=shape), rng.uniform(0, 1, shape) * (
        rng.uniform(size=shape) < 0.5
    )


def busy(device="cpu", shape=(21, 70), **keys):
    """With every force, over more than one tile each way."""
    bed, depth = rough(0, shape, 0.4)
    forces = {
        "springs": [
            Spring(position=(1, 1), discharge=2, radius=1),
            Spring(position=(-3, 0), discharge=-1),
        ],
        "rain": 1e-3,
        "west": Edge(discharge=3),
        "east": "open",
        "south": Edge(level=0.7),
        "north": Edge(level=0.8, wave_height=0.2, wave_period=1),
        "reservoir_level": 0.5,
        "reservoir_depth": 0.3,
    }
    return ShallowWater(bed, 0.5 * shape[1], depth=depth, device=device, **forces | keys)


def state(water):
    return np.dstack([water.depth, water.velocity])


def test_every_back_end_agrees(device, monkeypatch):
    water = busy(device)
    water.step(0.3)
    monkeypatch.setenv("WAKELAB_ISA", "baseline")
    other = busy()
    other.step(0.3)
    assert water.steps == other.steps > 4
    np.testing.assert_allclose(state(water), state(other), atol=2e-4)


def test_threads_change_no_bit():
    waters = [busy(shape=(90, 200), threads=threads) for threads in (1, 3)]
    for water in waters:
        water.step(2)
    assert np.array_equal(*map(state, waters))


def test_the_axes_are_alike():
    bed, depth = rough(1, (40, 70), 0.3)
    one = ShallowWater(bed, 70, depth=depth, west=Edge(discharge=5), north="open", friction=0)
    other = ShallowWater(bed.T, 40, depth=depth.T, south=Edge(discharge=5), east="open", friction=0)
    one.step(1), other.step(1)
    np.testing.assert_allclose(one.depth, other.depth.T, atol=1e-5)


@pytest.mark.parametrize("friction", [0, 0.03])
def test_a_closed_basin_keeps_its_volume(fast_device, friction):
    bed, depth = rough(2, (40, 70))
    water = ShallowWater(bed + 2000, 35, depth=depth, friction=friction, device=fast_device)
    before = water.volume
    while water.steps < 10_000:
        water.step(200 * water.stable_step)
        assert water.depth.min() >= 0
    assert water.volume == pytest.approx(before, rel=1e-5)


def cliff():
    bed = np.zeros((40, 80))
    bed[:, :30] = 100
    return bed, np.full(bed.shape, 0.5)


def pits():
    bed = np.add.outer(np.zeros(40), np.linspace(4, 0, 80))
    bed[::3, ::4] -= 5
    return bed, np.full(bed.shape, 0.2)


def film():
    bed = np.add.outer(np.linspace(0, 20, 40), np.linspace(0, 60, 80))
    return bed, np.full(bed.shape, 1e-4)


@pytest.mark.parametrize("friction", [0, 0.03])
@pytest.mark.parametrize("make", [cliff, pits, film, lambda: rough(3, (40, 80), 30)])
def test_a_hard_bed_stays_finite_and_does_not_stall(make, friction):
    bed, depth = make()
    water = ShallowWater(bed, 80, depth=depth, friction=friction)
    water.step(60)
    assert np.isfinite(state(water)).all()
    assert water.depth.min() >= 0
    assert water.volume == pytest.approx(depth.sum(), rel=1e-5)
    assert water.steps < 3000


def test_a_film_runs_down_a_slope_at_mannings_speed():
    bed, discharge = np.linspace(10, 0, 200)[None], 0.01
    water = ShallowWater(bed, 199, friction=0.05, west=Edge(discharge=discharge), east="open")
    water.step(1500)
    per_meter, slope = discharge / water.cell_size, 10 / 199 / water.cell_size
    assert water.depth[0, 100] == pytest.approx((per_meter * 0.05 / slope**0.5) ** 0.6, rel=0.01)
    assert water.depth[0, 100] * water.velocity[0, 100, 0] == pytest.approx(per_meter, rel=0.01)


def test_water_climbs_no_higher_than_its_energy():
    bed = np.zeros((30, 80))
    bed[10:20, 40:45] = 2.6
    water = ShallowWater(
        bed, 40, level=2, velocity=(1.5, 0), west=Edge(discharge=45), east=Edge(level=2)
    )
    water.step(100)  # The sudden start sends a bore over the block.
    water.depth = water.depth * (bed == 0)
    for _ in range(40):
        water.step(0.25)
        assert water.depth[10:20, 40:45].max() == 0


def test_springs_rain_and_pouring_add_what_they_say(device):
    water = ShallowWater(
        np.zeros((20, 24)), 24, springs=[Spring(position=(12, -10), discharge=3)], device=device
    )
    water.step(1)
    assert water.volume == pytest.approx(3, rel=1e-5)
    water.pour((0.5, 0.5), 5, radius=3)
    assert water.volume == pytest.approx(8, rel=1e-5)
    water.set(springs=[], rain=0.01)
    water.step(0.5)
    assert water.volume == pytest.approx(8 + 480 * 0.005, rel=1e-3)
    assert water.time == 1.5


def test_light_rain_on_a_deep_lake_is_not_lost_to_rounding():
    water = ShallowWater(np.zeros((4, 4)), 40, depth=20, rain=1e-6)
    water.step(1000)
    assert water.depth.mean() - 20 == pytest.approx(1e-3, rel=0.01)


def test_a_drain_takes_its_discharge_and_then_what_is_left():
    bed = np.hypot(*np.indices((15, 15)) - 7) * 0.1
    water = ShallowWater(
        bed, 15, level=1, springs=[Spring(position=(0, 0), discharge=-0.5, radius=2)]
    )
    before = water.volume
    water.step(20)
    assert before - water.volume == pytest.approx(10, rel=1e-4)
    water.step(600)
    assert 0 <= water.volume < 0.01


@pytest.mark.parametrize("side", ["west", "east", "south", "north"])
def test_each_edge_does_what_it_says(side):
    def basin(edge, **keys):
        water = ShallowWater(np.zeros((12, 12)), 12, **{side: edge}, **keys)
        water.step(20)
        return water

    assert basin(Edge(discharge=2)).volume == pytest.approx(40, rel=1e-4)
    assert basin("open", depth=1).volume == pytest.approx(144, rel=1e-6)
    filled = basin(Edge(level=0.5), friction=0.2)
    filled.step(600)
    np.testing.assert_allclose(filled.depth, 0.5, atol=0.005)


def test_waves_come_in_as_asked_and_pass_out_of_an_open_edge():
    sea = Edge(level=0, wave_height=0.04, wave_period=5)
    water = ShallowWater(np.full((1, 400), -2), 100, level=0, friction=0, west=sea, east="open")
    water.step(60)
    heights = []
    for _ in range(50):
        water.step(0.1)
        heights.append(water.surface[0])
    # A reflection would make the height rise and fall along the way.
    np.testing.assert_allclose(np.ptp(heights, axis=0), 0.04, rtol=0.05)
    wavelength = 100 * 8 / np.abs(np.fft.rfft(heights[0], 3200)).argmax()
    assert wavelength == pytest.approx(5 * (2 * G) ** 0.5, rel=0.03)


def test_a_reservoir_fills_and_holds_its_level_under_a_river():
    bed = np.linspace(2, -4, 60) * np.ones((20, 1))
    water = ShallowWater(bed, 60, west=Edge(discharge=2), reservoir_level=0, reservoir_depth=0.5)
    water.step(200)
    np.testing.assert_allclose(water.surface[:, 40:], 0, atol=0.02)


def test_dry_tiles_are_skipped_and_wake_as_water_comes():
    def spill(keep_awake):
        water = ShallowWater(np.zeros((192, 384)), 384)
        water.pour((-180, -85), 3000, radius=8)
        shares = []
        for _ in range(12):
            if keep_awake:
                water.depth = water.depth
            water.step(water.stable_step if not shares else 0.05)
            shares.append(water.active_tiles)
        return water, shares

    (skipping, shares), (awake, _) = spill(False), spill(True)
    assert shares[-1] < 0.15
    np.testing.assert_allclose(skipping.depth, awake.depth, atol=1e-5)
    skipping.step(60)
    assert skipping.active_tiles > 2 * shares[-1]
    assert skipping.volume == pytest.approx(3000, rel=1e-5)


def test_its_arrays_are_shared_and_may_be_written():
    water = ShallowWater(np.zeros((40, 200)), 200, device="cpu")
    water.step(5)
    np.from_dlpack(water.buffer())[30, 190] = 2
    assert water.volume == 2
    water.step(1)
    assert 0 < water.depth[30, 190] < 1
    assert water.volume == pytest.approx(2)
    across, up = (np.asarray(water.buffer(name)) for name in ("velocity_x", "velocity_y"))
    assert (across.shape, up.shape) == ((40, 201), (41, 200))
    assert water.velocity[30, 191, 0] == (across[30, 191] + across[30, 192]) / 2 > 0
    water.close()
    assert across[30, 191] > 0


def test_what_is_written_out_of_range_cannot_hang_it():
    water = ShallowWater(np.zeros((8, 8)), 8, depth=1, device="cpu")
    np.asarray(water.buffer())[2, :3] = np.nan, -1, np.inf
    np.asarray(water.buffer("velocity_x"))[4, 4] = np.inf
    water.step(0.1)
    assert np.isfinite(state(water)).all()


@pytest.mark.parametrize("clone", [copy.copy, lambda water: pickle.loads(pickle.dumps(water))])
def test_a_copy_goes_on_as_the_original(clone):
    water = busy()
    water.step(1)
    twin = clone(water)
    water.step(1), twin.step(1)
    assert np.array_equal(state(water), state(twin))
    assert twin.time == 2


def test_it_takes_at_most_40_bytes_a_cell():
    assert ShallowWater(np.zeros((256, 256))).nbytes < 40 * 256**2


FLAT = np.zeros((4, 8))
HOLED = np.where(np.arange(32).reshape(4, 8) == 21, np.nan, 0)


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("bed is NaN in row 2, column 5", {"bed": HOLED}),
        (
            "bed is NaN in row 2, column 5",
            {"bed": np.ma.masked_equal(np.nan_to_num(HOLED, nan=-9999), -9999)},
        ),
        ("the bed must be from", {"bed": FLAT + np.inf}),
        (r"bed must have the shape \(rows, columns\)", {"bed": np.zeros(8)}),
        ("rows must be from 1", {"bed": np.zeros((0, 8))}),
        (
            r"spring at \(5, 0\) is outside the grid, which has x from -4 to 4",
            {"springs": [{"position": (5, 0), "discharge": 1}]},
        ),
        ("depth must be from 0 .* is -1", {"depth": -1}),
        ("depth must have the shape", {"depth": FLAT.T}),
        ("a depth or a level", {"depth": 1, "level": 1}),
        ("friction must be from 0", {"friction": -1}),
        ('west: must be "wall", "open" or an Edge', {"west": "opne"}),
        ("either a level or a discharge", {"east": {"level": 1, "discharge": 1}}),
        ("extent must be", {"extent": 0}),
    ],
)
def test_bad_input_is_refused_by_name(words, keys):
    with pytest.raises(ValueError, match=words):
        ShallowWater(**{"bed": FLAT, "extent": 8} | keys)


def test_a_refused_change_changes_nothing():
    water = wakelab.ShallowWater(FLAT, 8, depth=1)
    with pytest.raises(ValueError, match="outside the grid"):
        water.set(rain=0.01, springs=[Spring(position=(0, 3), discharge=1)])
    with pytest.raises(TypeError, match="did you mean 'friction'"):
        water.set(fricton=0)
    water.step(1)
    assert (water.volume, water.get("rain")) == (32, 0)
