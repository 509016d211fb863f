"""What acts on shallow water: friction, rain, springs and edges."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from wakelab.bindings.library import lib
from wakelab.schema.values import Model, Pair, Positive

_FORCES = lib.wake_shallows_defaults().forces
SIDES = ("west", "east", "south", "north")


class Spring(Model):
    """Water that wells up within `radius`, in cubic meters a second. A drain's is negative."""

    position: Pair
    discharge: float
    radius: Annotated[float, Field(ge=0)] = 0.0


class Edge(Model):
    """An edge that is held at a `level`, or lets in a `discharge` in cubic meters a second.

    With a `wave_height`, waves come in from a sea at that level, and others pass out.
    """

    level: float | None = None
    discharge: Annotated[float, Field(ge=0)] | None = None
    wave_height: Annotated[float, Field(ge=0)] | None = None
    wave_period: Positive = 8.0

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if self.wave_height is not None and self.level is None:
            raise ValueError("an edge with waves needs the level of their sea")
        if (self.level is None) == (self.discharge is None):
            raise ValueError("give an edge either a level or a discharge")
        return self


def _edge(value: Any) -> Any:
    if isinstance(value, str) and value not in ("wall", "open"):
        raise ValueError(f'must be "wall", "open" or an Edge, not {value!r:.60}')
    return Edge(**value) if isinstance(value, dict) else value


Side = Annotated[Literal["wall", "open"] | Edge, BeforeValidator(_edge)]


class Forces(Model):
    """`friction` is Manning's n, and `rain` is in meters a second.

    Water that is thinner than `dry_depth` stays where it is, and none outruns `speed_limit`.
    """

    model_config = ConfigDict(title="shallow water")

    friction: float = _FORCES.friction
    rain: float = _FORCES.rain
    springs: tuple[Spring, ...] = ()
    west: Side = "wall"
    east: Side = "wall"
    south: Side = "wall"
    north: Side = "wall"
    speed_limit: float = _FORCES.speed_limit
    dry_depth: float = _FORCES.dry_depth
    reservoir_depth: float = _FORCES.reservoir_depth


class ForcesWithLevel(Forces):
    """A lake or a sea is held at `reservoir_level`, where it is over `reservoir_depth` deep."""

    reservoir_level: float = _FORCES.reservoir_level
