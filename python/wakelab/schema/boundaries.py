"""The flow's boundaries: a current, and obstacles. Both are maps that are fixed in the world."""

from typing import Annotated, Any, Literal, Self

from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from wakelab.bindings.library import numbers
from wakelab.schema.values import Extent, Model, Pair, Picture, Positive, PresetName, Share


class Map(Model):
    """A rectangle of the world: unless `center` and `size` are given, the flow's window."""

    center: Pair | None = None
    size: Extent | None = None


class Obstacles(Map):
    """A map that is solid wherever `mask` is over half of its range.

    The top of an image is +y; row 0 of an array is the lowest y. Without a mask, a scene takes the
    terrain and the `solid` props that stand out of the water that they are in, in `resolution`
    texels along the longer side.
    """

    mask: Picture = None
    resolution: Annotated[int, Field(ge=1, le=4096)] = 512


class Stroke(Model):
    """One drag of a brush along `path`, which may be a single point.

    `comb` sets the water going along the path at `speed`. `swirl` turns it around the path,
    counterclockwise at `speed` halfway out. `erase` stills it.
    """

    brush: Literal["comb", "swirl", "erase"]
    path: Annotated[tuple[Pair, ...], Field(min_length=1, max_length=65536)]
    radius: Positive = 1.0
    speed: Annotated[float, Field(ge=-1000, le=1000)] = 1.0
    strength: Share = 1.0


class Current(Map):
    """A steady flow: `strokes` painted over still water, over `velocity`, or over an `inflow`.

    `velocity` is one pair, or (rows, columns, 2) in m/s with the lowest y in row 0, or a flow map's
    file, which without a sidecar needs a `preset` and a `scale`. An `inflow` is the velocity far
    from obstacles, and is baked into a flow that goes around them. Unless an array or a file says
    otherwise, the map has `resolution` texels along its longer side.

    It never changes: the brushes give a new Current.
    """

    velocity: Picture = None
    preset: PresetName | None = None
    scale: Positive | None = None
    inflow: Pair | None = None
    resolution: Annotated[int, Field(ge=1, le=1024)] = 256
    strokes: tuple[Stroke, ...] = ()

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.velocity is not None and self.inflow is not None:
            raise ValueError("give a current a velocity or an inflow, not both")
        return self

    def painted(self, brush: Any, path: ArrayLike, **stroke: Any) -> Self:
        """Returns a copy with one more Stroke."""
        points = numbers("path", path)
        added = Stroke(
            brush=brush, path=(points[None] if points.ndim == 1 else points).tolist(), **stroke
        )
        return self.model_copy(update={"strokes": (*self.strokes, added)})

    def comb(self, path: ArrayLike, radius: float, speed: float, strength: float = 1.0) -> Self:
        return self.painted("comb", path, radius=radius, speed=speed, strength=strength)

    def swirl(self, path: ArrayLike, radius: float, speed: float, strength: float = 1.0) -> Self:
        return self.painted("swirl", path, radius=radius, speed=speed, strength=strength)

    def erase(self, path: ArrayLike, radius: float, strength: float = 1.0) -> Self:
        return self.painted("erase", path, radius=radius, strength=strength)

    def undo(self) -> Self:
        """Returns a copy without the last stroke."""
        return self.model_copy(update={"strokes": self.strokes[:-1]})
