"""The window's camera. Moving it is no edit, so it is not undone."""

from typing import Any

import numpy as np

from wakelab.bindings.parameters import parameter
from wakelab.preview.editing.look import Key
from wakelab.preview.editing.visit import Visit
from wakelab.preview.orbit import Orbit
from wakelab.schema.camera_path import CAMERA


class Navigation:
    """It follows the scene's camera path, if there is one, until the user moves it."""

    def __init__(self, visit: Visit) -> None:
        self._visit = visit
        self._on_path = True

    @property
    def orbit(self) -> Orbit:
        return Orbit.between(*map(self._visit.scene.get, ("camera_position", "camera_target")))

    def _aim(self, orbit: Orbit, **others: Any) -> None:
        self._on_path = False
        self._visit.scene.set(camera_position=orbit.position, camera_target=orbit.target, **others)

    def turn(self, across: float, down: float) -> None:
        (orbit := self.orbit).turn(across, down)
        self._aim(orbit)

    def pan(self, across: float, down: float) -> None:
        (orbit := self.orbit).pan(across, down)
        self._aim(orbit)

    def zoom(self, clicks: float) -> None:
        """Moves the camera in or out. An orthographic camera has its height scaled too."""
        scene, orbit, row = self._visit.scene, self.orbit, parameter("orthographic_height")
        height, before = scene.get(row.name), orbit.distance
        orbit.zoom(clicks)
        if scene.get("camera_projection") == "orthographic":
            height = np.clip(height * orbit.distance / before, row.minimum, row.maximum)
        self._aim(orbit, orthographic_height=height)

    def chase(self, place: tuple[float, float], seconds: float) -> None:
        orbit = self.orbit
        orbit.target[:2] += (place - orbit.target[:2]) * -np.expm1(-1.5 * seconds)
        self._aim(orbit)

    def reset(self) -> None:
        self._visit.scene.set(**{name: self._visit.look.values[Key(name)] for name in CAMERA})
        self._on_path = True
        self.update()

    def update(self) -> None:
        if self._on_path:
            self._visit.scene.follow_camera_path()
