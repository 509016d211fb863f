"""A scene that is nearly all water: a cove with two wakes, lamps, rocks and bushes."""

from dataclasses import dataclass
from types import SimpleNamespace

import numpy as np
from numpy.typing import NDArray

import wakelab
from wakelab.schema.description import Description
from wakelab.schema.parts import Part

LAMPS = 16
PARAMETERS = {
    "camera_position": (0.3, -15.2, 7.5),
    "camera_target": (0, -2, 0),
    "material": "stylized",
    "flow_extent": 48,
    "settle_time": 3,
    "wind_direction": -110,
    "wave_tile": 32,
    "wave_resolution": 64,
    "wave_height": 0.25,
    "choppiness": 0.8,
    "sun_azimuth": 80,
    "sun_elevation": 25,
    "foam_speed": 0.8,
    "caustics": 0,
    "shoaling": False,
    "scenery_reflection": 0,
}


def _parts() -> tuple[Part, ...]:
    rng = np.random.default_rng(0)
    hills = (
        wakelab.Hill(center=(-19, 16), size=(26, 30), height=3.4),
        wakelab.Hill(center=(24, 30), size=(24, 20), height=3.3),
    )
    props = [
        wakelab.Prop(shape=shape, seed=seed, position=(*rng.normal(middle, 2.5), z))
        for shape, middle, z in (("rock", (-12, 10), -0.4), ("bush", (-19, 16), 0.2))
        for seed in range(6)
    ]
    lamps = [
        wakelab.Lamp(
            position=rng.uniform((-16, -8, 1.5), (16, 24, 3)).tolist(),
            range=9,
            intensity=3,
            inner_angle=35,
            outer_angle=180 if index % 4 else 65,
        )
        for index in range(LAMPS)
    ]
    path = ((-6, -5), (5, -6), (8, 4), (-3, 6))
    return (
        wakelab.Water(size=(1e5, 1e5)),  # Endless water would add a floor around the terrain.
        wakelab.Terrain(size=(160, 160), base=-2.3, resolution=168, focus=6, hills=hills),
        *(wakelab.Mover(path=path, speed=3, radius=0.8, push=0.5, start=at) for at in (12, 36)),
        *props,
        *lamps,
    )


@dataclass(frozen=True)
class Cove:
    image_size: tuple[int, int] = (1920, 1080)
    lighting: str = "sparkle"

    def scene(self, device: str = "cpu", threads: int | None = None) -> wakelab.Scene:
        parameters = PARAMETERS | {"image_size": self.image_size, "lighting": self.lighting}
        parameters["sparkle_focus"] = False  # The peer's shader has the plain form.
        description = Description(parameters=parameters, time=4.3).with_parts(_parts())
        return wakelab.Scene(description, device=device, threads=threads)


def settings_of(scene: wakelab.Scene) -> SimpleNamespace:
    values = {name: scene.get(name) for name in wakelab.parameters()}
    return SimpleNamespace(
        **{name: np.array(v) if isinstance(v, tuple) else v for name, v in values.items()}
    )


class Camera:
    def __init__(self, settings: SimpleNamespace) -> None:
        self.width, self.height = map(int, settings.image_size)
        self.eye = settings.camera_position
        forward = settings.camera_target - self.eye
        right = np.cross(forward, (0, 0, 1))
        axes = np.array([right, np.cross(forward, right), forward])
        self.axes = axes / np.linalg.norm(axes, axis=1, keepdims=True)  # Right, down, forward.
        self.focal = self.height / 2 / np.tan(np.radians(settings.field_of_view) / 2)

    def to_view(self, points: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.asarray((points - self.eye) @ self.axes.T)
