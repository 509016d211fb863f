"""What a drag over the water does: stir it, paint its current, or pour more."""

from dataclasses import dataclass, field

import numpy as np

from wakelab.preview.editing.visit import Visit
from wakelab.preview.orbit import Vector
from wakelab.schema.boundaries import Stroke

TOOLS = {
    "stir": "A drag stirs the water",
    "comb": "A drag paints a current along its path",
    "swirl": "A drag paints a current around its path",
    "erase": "A drag stills the current",
    "pour": "The mouse pours water, where the scene simulates it",
}


@dataclass
class Brush:
    extent: float  # Of the flow, which sets the range of useful sizes.
    tool: str = "stir"
    speed: float = 0.6
    radius: float = field(init=False)
    _stroke: Stroke | None = None  # The one in progress.

    def __post_init__(self) -> None:
        self.resize(self.extent / 25)

    @property
    def paints(self) -> bool:
        return self.tool not in ("stir", "pour")

    @property
    def radii(self) -> tuple[float, float]:
        return self.extent / 200, self.extent / 4

    def resize(self, radius: float) -> None:
        self.radius = float(f"{np.clip(radius, *self.radii):.2g}")

    def paint(self, visit: Visit, point: Vector) -> None:
        """Extends the stroke in progress to `point`, or starts one there."""
        strokes, path = visit.look.strokes, self._stroke.path if self._stroke else ()
        # Shorter steps would only add the hand's tremor to the direction.
        if path and np.linalg.norm(point - path[-1]) < self.radius / 4:
            return
        digits = 2 - int(np.floor(np.log10(self.radius)))
        keys = {"brush": self.tool, "path": (*path, point.round(digits).tolist())}
        stroke = Stroke.model_validate(keys | {"radius": self.radius, "speed": self.speed})
        earlier = (each for each in strokes if each is not self._stroke)
        visit.paint((*earlier, stroke), f"{self.tool} stroke")
        if visit.look.strokes is not strokes:
            self._stroke = stroke

    def lift(self) -> None:
        self._stroke = None
