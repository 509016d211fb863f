"""The parts of a scene that ride its flow, each in great numbers."""

from typing import Annotated, ClassVar

from pydantic import Field

from wakelab.bindings.library import lib
from wakelab.schema.parts import Modeled
from wakelab.schema.values import Color, Extent, Pair, Picture, Shape

_RIDERS = lib.wake_riders_defaults()


class Riders(Modeled):
    """`count` copies of a shape.

    Each is larger or smaller by up to `scale_spread`, and is colored by a blend of the two `tints`.
    """

    kind: ClassVar[int]
    count: Annotated[int, Field(ge=0, le=1 << 22)] = 100
    scale_spread: Annotated[float, Field(ge=1, le=100)] = _RIDERS.scale_spread
    tints: tuple[Color, Color] = (tuple(_RIDERS.tints[0]), tuple(_RIDERS.tints[1]))


class Strewn(Riders):
    """Up to `count` riders in an ellipse, where the ground is under water or between two `heights`.

    `homes`, as (n, 2) or (n, 3), places each one instead.
    """

    scale_spread: Annotated[float, Field(ge=1, le=100)] = 1.3
    center: Pair = (0.0, 0.0)
    size: Extent = (10.0, 10.0)
    heights: Pair | None = None
    homes: Picture = None


class Debris(Strewn):
    """Riders that float on the water, and drift with it."""

    kind = lib.WAKE_RIDER_DEBRIS
    shape: Shape = "leaf"
    tints: tuple[Color, Color] = ((0.95, 0.6, 0.05), (0.8, 0.13, 0.02))


class Silt(Strewn):
    """Grains that lie unseen on the bed, until a wake lifts them."""

    kind = lib.WAKE_RIDER_SILT
    shape: Shape = "grain"
    tints: tuple[Color, Color] = ((0.9, 0.75, 0.4), (0.3, 0.22, 0.1))


class Fish(Strewn):
    """A school, between two `depths`, that roams `range` from its home and flees from movers."""

    kind = lib.WAKE_RIDER_FISH
    shape: Shape = "fish"
    count: Annotated[int, Field(ge=0, le=1 << 22)] = 20
    size: Extent = (3.0, 3.0)
    depths: Pair = (0.15, 0.5)
    range: float = _RIDERS.range


class Plants(Strewn):
    """Plants rooted in the bed. They bend with the water and away from movers, and spring back."""

    kind = lib.WAKE_RIDER_PLANT
    shape: Shape = "reed"


class Spray(Riders):
    """Droplets that a mover throws from the bow of a hull of this `size`: its length and beam.

    With `rapids`, the falls and rapids of the scene's Shallows throw them instead.
    """

    kind = lib.WAKE_RIDER_SPRAY
    shape: Shape = "droplet"
    count: Annotated[int, Field(ge=0, le=1 << 22)] = 500
    scale_spread: Annotated[float, Field(ge=1, le=100)] = 1.7
    mover: Annotated[int, Field(ge=0, le=65535)] = 0
    size: Extent = (2.0, 1.0)
    rapids: bool = False
