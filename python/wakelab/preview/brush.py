"""What a drag over the water does: stir it, or paint its current."""

from dataclasses import dataclass, field

import numpy as np

from wakelab.preview.orbit import Vector
from wakelab.scene.scene import Scene
from wakelab.schema.boundaries import Current

TOOLS = ["stir", "comb", "swirl", "erase"]


@dataclass
class Brush:
    tool: str = "stir"
    radius: float = 1.0
    speed: float = 0.6
    _path: list[tuple[float, float]] = field(default_factory=list)

    def paint(self, scene: Scene, point: Vector) -> None:
        """Extends the stroke in progress to `point`, or starts one there."""
        current = scene.current or Current()
        if self._path:
            # Shorter steps would only add the hand's tremor to the direction.
            if np.linalg.norm(point - self._path[-1]) < self.radius / 4:
                return
            current = current.undo()
        path = [*self._path, (float(point[0]), float(point[1]))]
        scene.current = current.painted(self.tool, path, radius=self.radius, speed=self.speed)
        self._path = path

    def lift(self) -> None:
        self._path = []

    def undo(self, scene: Scene) -> None:
        self.lift()
        scene.current = scene.current and scene.current.undo()
