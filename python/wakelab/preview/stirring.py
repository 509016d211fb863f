"""What the mouse and the steering keys do to the water. None of it is an edit."""

from dataclasses import dataclass

import numpy as np

from wakelab.preview.orbit import Orbit, Vector
from wakelab.scene.scene import Scene

TURN_RATE = 70.0  # Degrees a second.
POURING_RATE = 2.0  # Meters a second, on average under the brush.


def _reach(scene: Scene, orbit: Orbit, point: Vector) -> float:
    distance = np.hypot(np.linalg.norm(point - orbit.position[:2]), orbit.position[2])
    return float(max(0.035 * distance, 2 * scene.flow.cell_size))


def touch(scene: Scene, orbit: Orbit, point: Vector, move_grid: bool) -> None:
    """Starts a stir with a small burst, and may bring the grid there if it is elsewhere."""
    flow = scene.flow
    if move_grid and np.abs(point - flow.center).max() > 0.45 * flow.extent:
        flow.center = point
    radius = _reach(scene, orbit, point)
    flow.splat(point, 0.1 * radius * orbit.forward[:2], 1.3 * radius, push=80)
    if flow.get("rings") or flow.get("wake_waves"):
        flow.drop(point, 1.3 * radius, depth=min(0.4 * radius, 100))


def stir(scene: Scene, orbit: Orbit, start: Vector, end: Vector, seconds: float) -> None:
    """Stirs along a drag, leaving the water at up to about a third of the mouse's speed."""
    velocity = (end - start) / seconds
    speed, radius = np.linalg.norm(velocity), _reach(scene, orbit, end)
    if 0 < speed < 1e4:
        intensity = 0.35 / (1 + speed / (60 * radius))
        scene.flow.stir(start, velocity, radius, seconds, intensity, push=1.2)


def pour(scene: Scene, point: Vector, radius: float, seconds: float) -> None:
    if (shallows := scene.shallows) is None:
        raise ValueError("this scene has no simulated water: try river, or add [[shallows]]")
    shallows.pour(point, POURING_RATE * seconds * np.pi * radius**2, radius)


@dataclass
class Helm:
    """The first mover's speed and turning, which ease toward what the keys ask for."""

    cruising_speed: float
    speed: float
    turn_rate: float = 0.0

    def ease(self, throttle: float, turn: float, seconds: float) -> None:
        fastest = min(1.6 * max(self.cruising_speed, 0.5), 1000)
        wanted = fastest * (throttle if throttle > 0 else throttle / 2)
        self.speed += (wanted - self.speed) * -np.expm1(-seconds * (1.5 if throttle else 0.7))
        self.turn_rate += (TURN_RATE * turn - self.turn_rate) * -np.expm1(-5 * seconds)
