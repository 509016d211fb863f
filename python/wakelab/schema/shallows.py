"""The part of a scene whose water is simulated."""

from typing import Annotated

from pydantic import ConfigDict, Field

from wakelab.schema.forces import Forces, Side
from wakelab.schema.parts import Part
from wakelab.schema.values import Extent, Pair, Positive


class Shallows(Part, Forces):
    """Simulates the body `water` over the terrain and the solid props, to make rivers and surf.

    It covers a rectangle of `size` around `center`, in `resolution` cells along the longer side.
    By default that is as much of the first terrain as the body covers. The body's level is held
    where it is over `reservoir_depth` deep. From there, `surf` times its wave_height comes ashore.

    It starts as it would be after running until it is steady, or for at most `develop_time`. If
    `frozen`, it stays that way. With `drives_current`, its velocity is the scene's current, unless
    the scene has a painted one.
    """

    model_config = ConfigDict(title="shallows")

    water: Annotated[int, Field(ge=0)] = 0
    center: Pair | None = None
    size: Extent | None = None
    resolution: Annotated[int, Field(ge=8, le=2048)] = 256
    west: Side = "open"
    east: Side = "open"
    south: Side = "open"
    north: Side = "open"
    friction: float = 0.045
    speed_limit: float = 10.0
    dry_depth: float = 1e-3
    reservoir_depth: Positive = 0.6
    surf: Annotated[float, Field(ge=0, le=4)] = 0.0
    develop_time: Annotated[float, Field(ge=0, le=1e6)] | None = None
    frozen: bool = False
    drives_current: bool = True
