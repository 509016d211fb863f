"""The parts of a scene. A scene file has a table for each, with the same keys."""

from typing import Annotated, Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from wakelab.bindings.library import lib
from wakelab.bindings.parameters import parameters
from wakelab.schema.values import (
    Color,
    Extent,
    Model,
    Pair,
    Picture,
    Point,
    Positive,
    Seed,
    Setting,
    Shape,
    Share,
)
from wakelab.shaders.choices import validated

# Defaults that C also has are read from C.
_WATER, _OBJECT = lib.wake_water_defaults(), lib.wake_object_defaults()
_LAMP, _MOVER = lib.wake_lamp_defaults(), lib.wake_mover_defaults()


class Part(Model):
    """Something that can be added to a scene."""


class Water(Part):
    """A body of water: endless, or a rectangle of `size` around `center`.

    Any parameter whose scope is "water" may be given too, and then overrides the scene's. So
    may the parameters of a shader that the body itself is given.
    `gradient` has (thickness, red, green, blue) stops in place of the three colors.
    """

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Setting] = Field(init=False)

    level: float = _WATER.level
    center: Pair = tuple(_WATER.center)
    size: Extent | None = None
    gradient: tuple[tuple[float, float, float, float], ...] = ()

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *(p.name for p in parameters().values() if p.scope == "water")]

    @property
    def overrides(self) -> dict[str, Any]:
        return self.model_extra or {}

    @model_validator(mode="after")
    def _validate_overrides(self) -> Self:
        self.overrides.update(validated(self.overrides))
        return self


class Hill(Model):
    """A smooth mound, or with a negative height a hollow. `ruggedness` frays its outline."""

    center: Pair
    size: Extent
    height: float
    ruggedness: Share = 0.07


class Channel(Model):
    """A river's bed, along a smooth curve through the (x, y, z) of `path`, with banks `depth` high.

    The ground eases back to its own height over `valley` meters on each side.
    """

    path: Annotated[tuple[Point, ...], Field(min_length=2, max_length=1024)]
    width: Positive = 4.0
    depth: Positive = 1.0
    valley: Positive = 12.0
    ruggedness: Share = 0.1


class Terrain(Part):
    """Ground at `base`, raised by `hills` or by `height_scale` times a `heightmap`.

    A heightmap is an image, a GeoTIFF, a raw file or an array. Its unsigned integers count from 0
    to 1 unless `height_unit` or a GeoTIFF makes them meters, and other numbers are used as they
    are. The top of an image is +y; row 0 of an array is the lowest y. The `raw_` keys say what a
    raw file cannot; `raw_grid` is (columns, rows). Heights that are missing, or equal to `nodata`,
    are filled in, or set to `nodata_height`, which is scaled and raised like any other.

    `channels` are cut into either.

    `focus` makes a grid of hills that many times finer in the middle than at the edge. `rim_drop`
    sinks the outskirts by that much. Colors depend on slope, and on height over
    `waterline`, which by default is the water's level.
    """

    center: Pair = (0.0, 0.0)
    size: Extent = (100.0, 100.0)
    base: float = 0.0
    heightmap: Picture = None
    height_scale: float = 1.0
    height_unit: Literal["share", "meter"] | None = None
    nodata: float | None = None
    nodata_height: float | None = None
    raw_grid: tuple[Annotated[int, Field(ge=2)], Annotated[int, Field(ge=2)]] | None = None
    raw_type: Literal["uint8", "uint16", "int16", "float16", "float32"] | None = None
    raw_byte_order: Literal["little", "big"] | None = None
    raw_first_row: Literal["top", "bottom"] | None = None
    hills: tuple[Hill, ...] = ()
    channels: Annotated[tuple[Channel, ...], Field(max_length=64)] = ()
    rim_drop: Annotated[float, Field(ge=0)] = 0.0
    roughness: Annotated[float, Field(ge=0)] = 0.05
    resolution: Annotated[int, Field(ge=2, le=2049)] = 128
    focus: Annotated[float, Field(ge=1, le=1e4)] = 1.0
    seed: Seed = 0
    waterline: float | None = None
    beach_height: Positive = 1.0
    bed_color: Color = (0.3, 0.33, 0.22)
    sand_color: Color = (0.82, 0.66, 0.42)
    grass_color: Color = (0.13, 0.27, 0.05)
    rock_color: Color = (0.24, 0.21, 0.19)
    grain: Annotated[float, Field(ge=0, le=4)] = 0.6

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.heightmap is not None and self.hills:
            raise ValueError("give a terrain a heightmap or hills, not both")
        return self


class Modeled(Part):
    """A part that shows a built-in `shape`, or a glTF or OBJ file whose `up` axis is y or z.

    `seed` picks a built-in shape's variation, and `color` tints it.
    """

    shape: Shape = None
    up: Literal["y", "z"] = "y"
    scale: Positive = _OBJECT.scale
    color: Color = (1.0, 1.0, 1.0)
    seed: Seed = 0


class Shaped(Modeled):
    """A part that can float: it rides `float_length` meters of the water that it is in."""

    float_length: Annotated[float, Field(ge=0)] = _OBJECT.float_length


class Placed(Shaped):
    """A part in a fixed place. If `solid`, it is an obstacle where it stands out of the water."""

    shape: Shape
    solid: bool = False


class Prop(Placed):
    """A thing that stays in one place. Without a z it stands on the ground, or floats."""

    position: Annotated[tuple[float, ...], Field(min_length=2, max_length=3)] = (0.0, 0.0)
    heading: float = 0.0


class Scatter(Placed):
    """Up to `count` props within an ellipse, where the ground's z is between the two `heights`."""

    count: Annotated[int, Field(ge=0, le=65536)]
    center: Pair = (0.0, 0.0)
    size: Extent = (50.0, 50.0)
    heights: Pair | None = None
    scale_spread: Annotated[float, Field(ge=1, le=100)] = 1.4


class Light(Shaped):
    """A light. `intensity` times `light_color` is what a white surface reflects at one meter."""

    light_color: Color = tuple(component / max(_LAMP.color) for component in _LAMP.color)
    intensity: float = max(_LAMP.color)
    range: float = _LAMP.range


class Lamp(Light):
    """A point light, or with an `outer_angle` under 180 degrees a spot light.

    Lamps are lit in order, up to `light_count`, and a shape shows only while its lamp is lit.
    """

    position: Point
    heading: float = 0.0
    direction: Point = tuple(_LAMP.direction)
    inner_angle: float = _LAMP.inner_angle
    outer_angle: float = _LAMP.outer_angle


class Lanterns(Light):
    """`count` lamps scattered in the air within an ellipse, between two `heights`."""

    shape: Shape = "lantern"
    count: Annotated[int, Field(ge=0, le=1024)]
    center: Pair = (0.0, 0.0)
    size: Extent = (50.0, 50.0)
    heights: Pair = (1.0, 4.0)


class Mover(Shaped):
    """A body that follows a smooth curve through `path`, and stirs the flow.

    It is `start` meters along at time 0. With `followed`, the flow's window stays centered on it.
    """

    path: Annotated[tuple[Pair, ...], Field(min_length=1)]
    closed: bool = _MOVER.closed
    speed: float = _MOVER.speed
    start: float = _MOVER.start
    height: float = 0.0
    radius: float = _MOVER.radius
    intensity: float = _MOVER.intensity
    push: float = _MOVER.push
    followed: bool = _MOVER.followed
