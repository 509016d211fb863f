"""Any accepted settings, and any order of calls, give something finite.

WAKELAB_THOROUGHNESS multiplies the number of examples.
"""

import copy
import os
import re
from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule, run_state_machine_as_test
from packed import Loaded, pack_bytes
from stages import everything_in, living_pond

import wakelab

THOROUGHNESS = int(os.environ.get("WAKELAB_THOROUGHNESS", "1"))
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)]
# What may be refused although each value is within its range.
JOINT_RULES = "camera_target|would reach|no wave fits"
# These set how much work there is, so they stay small. test_limits.py has their upper ends.
SIZES = {
    "image_size": st.just((1, 1)) | st.tuples(st.integers(1, 35), st.integers(1, 19)),
    "flow_resolution": st.integers(8, 70),
    "settle_time": st.floats(0, 0.05),
    "wave_resolution": st.sampled_from([16, 32]),
    "cascade_resolution": st.just(32),
    "wake_resolution": st.just(32),
    "wave_frames": st.integers(4, 33),
    "volume_resolution": st.integers(2, 17),
    "mesh_detail": st.floats(2.5, 3),
}


def values_of(row):
    if row.choices:
        return st.sampled_from(row.choices)
    number = st.floats if row.type in ("real", "pair", "point", "color") else st.integers
    ends = (
        (row.minimum, row.maximum) if number is st.floats else (int(row.minimum), int(row.maximum))
    )
    one = st.sampled_from(ends) | number(*ends)
    return one if row.components == 1 else st.tuples(*[one] * row.components)


ROWS = {name: values_of(row) for name, row in wakelab.parameters().items()} | SIZES
RIDERS = wakelab.Debris, wakelab.Silt, wakelab.Fish, wakelab.Plants, wakelab.Spray
NEAR = st.sampled_from([0.0, 1e-3, -1.0]) | st.floats(-9, 9)
PLACES = st.tuples(*[NEAR | st.sampled_from([-1e9, 1e5, 1e9])] * 2)
SPEEDS = st.tuples(*[NEAR | st.sampled_from([-1e4, 1e-40, 1e4])] * 2)
RADII = st.sampled_from([1e-4, 1e6]) | st.floats(0.1, 5)
CAMERAS = st.sampled_from(
    [
        {},
        {"camera_position": (0, 1, -0.3), "camera_target": (0, 0, 5)},  # Under water.
        {"camera_position": (-4, -4, 0.1), "camera_target": (0, 0, 0.1)},  # Inside the terrain.
        {"camera_position": (1, 1, 6), "camera_target": (1, 1, 0)},  # Straight down.
        {"camera_position": (1, 1, 0), "camera_target": (1, 1, 9)},  # Up, from the surface.
    ]
) | st.fixed_dictionaries({"camera_position": st.tuples(NEAR, NEAR, NEAR)})


def some_settings(most):
    names = st.lists(st.sampled_from(list(ROWS)), max_size=most, unique=True)
    return names.flatmap(lambda chosen: st.fixed_dictionaries({n: ROWS[n] for n in chosen}))


@contextmanager
def perhaps_refused(words):
    try:
        yield
    except ValueError as error:
        if not re.search(words, str(error)):
            raise


def assert_finite(scene):
    assert np.isfinite(everything_in(scene)).all()
    assert np.isfinite(scene.height_at([(0, 0), (1e9, -1e9)])).all()
    assert np.isfinite([scene.normal_at([(0, 0)]), scene.velocity_at([(0, 0)])]).all()
    assert np.isfinite(scene.flow.sample([(0, 0), (-1e9, 1e9)])).all()
    visible = [part for part in scene.parts if isinstance(part, RIDERS[:-1])]
    assert all(np.isfinite(scene.positions(riders)).all() for riders in visible)
    assert (np.asarray(scene.render())[..., 3] == 255).all()


@pytest.mark.parametrize("device", DEVICES)
@settings(max_examples=50 * THOROUGHNESS, suppress_health_check=list(HealthCheck))
@given(values=st.fixed_dictionaries({}, optional=ROWS), camera=CAMERAS, time=st.floats(-1e9, 1e9))
def test_any_settings_and_any_camera_give_finite_pixels(device, values, camera, time):
    scene = living_pond(device)
    # Group by group, so that one refusal does not hide all the other values.
    groups = {}
    for name, value in (values | camera).items():
        groups.setdefault(wakelab.parameters()[name].group, {})[name] = value
    for group in groups.values():
        with perhaps_refused(JOINT_RULES):
            scene.set(**group)
    scene.time = time
    scene.flow.splat((0, 0), (40, 0), 5)
    scene.step(2.5 / scene.get("tick_rate"))
    assert_finite(scene)


class Calls(RuleBasedStateMachine):
    def __init__(self, device):
        super().__init__()
        self.scene, self.held, self.kept = living_pond(device, flow_resolution=24), [], None

    def teardown(self):
        self.scene.step(2 / self.scene.get("tick_rate"))
        assert_finite(self.scene)
        self.scene.close()

    @rule(values=some_settings(4), camera=CAMERAS)
    def set(self, values, camera):
        with perhaps_refused(JOINT_RULES):
            self.scene.set(**values | camera)

    @rule(rings=st.booleans(), rate=st.sampled_from([0, 3]))
    def switch_layers(self, rings, rate):
        with perhaps_refused(JOINT_RULES):
            self.scene.set(rings=rings, foam_rate=rate, silt_rate=rate)

    @rule(ticks=st.floats(0, 4), only_the_flow=st.booleans())
    def step(self, ticks, only_the_flow):
        stepped = self.scene.flow if only_the_flow else self.scene
        before, seconds = stepped.time, ticks / self.scene.get("tick_rate")
        stepped.step(seconds)
        assert stepped.time - before == pytest.approx(seconds, abs=1e-6)

    @rule(place=PLACES, speed=SPEEDS, radius=RADII, strength=st.floats(-100, 100))
    def disturb(self, place, speed, radius, strength):
        self.scene.flow.splat(place, speed, radius, strength, strength)
        self.scene.flow.stir(place, speed, radius, 1e6, strength, strength)
        with perhaps_refused("rings to be on"):
            self.scene.flow.drop(place, radius, strength)

    @rule(speed=SPEEDS)
    def write(self, speed):
        self.scene.flow.velocity = np.full(self.scene.flow.velocity.shape, speed)

    @rule(place=PLACES, time=NEAR | st.sampled_from([-1e9, 1e9]))
    def jump(self, place, time):
        self.scene.flow.center, self.scene.time = place, time

    @rule(speed=st.floats(-1000, 1000), turn_rate=st.floats(-3600, 3600))
    def steer(self, speed, turn_rate):
        self.scene.steer(speed, turn_rate)

    @rule(speed=st.none() | SPEEDS, key=st.sampled_from(["velocity", "inflow"]), place=PLACES)
    def lay_current(self, speed, key, place):
        current = speed and wakelab.Current(**{key: speed}, center=place, resolution=9)
        with perhaps_refused("velocity of a current"):
            self.scene.current = current and current.swirl(place, 2, 3)

    @rule(mask=st.sampled_from([None, np.ones((1, 1)), np.eye(7)]), place=PLACES, size=RADII)
    def lay_obstacles(self, mask, place, size):
        area = {"center": place, "size": (size, 5), "resolution": 9}
        with perhaps_refused("velocity of a current|map's size"):
            self.scene.obstacles = wakelab.Obstacles(mask=mask, **area)

    @rule(
        kind=st.sampled_from(RIDERS), count=st.integers(0, 33), place=PLACES, replace=st.booleans()
    )
    def add_riders(self, kind, count, place, replace):
        riders = kind(count=count, **{} if kind is wakelab.Spray else {"center": place})
        with perhaps_refused("homes must be"):
            if replace:
                self.scene.parts = (*self.scene.parts[:4], riders)
            else:
                self.scene.add(riders)

    @rule(call=st.sampled_from(["settle", "draw"]))
    def call(self, call):
        getattr(self.scene, call)()

    @rule()
    def hold_buffers(self):
        self.scene.draw()
        self.held = [self.scene.buffer(), self.scene.flow.buffer()]

    @rule()
    def checkpoint(self):
        self.scene.checkpoint()
        self.kept = self.scene.time, self.scene.flow.velocity

    @rule()
    def rewind(self):
        with perhaps_refused("no checkpoint|was saved with"):
            self.scene.rewind()
            assert self.scene.time == self.kept[0]
            assert np.array_equal(self.scene.flow.velocity, self.kept[1])

    @rule()
    def go_on_with_a_copy(self):
        original, self.scene = self.scene, copy.copy(self.scene)
        assert np.array_equal(everything_in(self.scene), everything_in(original))

    @rule()
    def pack(self):
        self.scene.step(0)
        pack = pack_bytes(self.scene)
        with perhaps_refused("time must be"):
            assert Loaded(pack).time == self.scene.time


@pytest.mark.filterwarnings("ignore:the current's inflow")
@pytest.mark.parametrize("device", DEVICES)
def test_any_order_of_calls_gives_finite_results(device):
    examples = (20 if device == "cpu" else 4) * THOROUGHNESS
    chosen = settings(
        max_examples=examples, stateful_step_count=20, suppress_health_check=list(HealthCheck)
    )
    run_state_machine_as_test(lambda: Calls(device), settings=chosen)
