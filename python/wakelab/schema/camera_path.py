"""A camera that moves over time, through keyframes."""

import itertools
from collections.abc import Callable, Container
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from wakelab.bindings.parameters import parameter
from wakelab.schema.values import Model, Pair, Point, Positive

# A mover's x, y, and heading in degrees.
Pose = tuple[float, float, float]


class Keyframe(Model):
    """The values that some of the camera's parameters have at one `time`, in seconds."""

    time: Annotated[float, Field(ge=-1e9, le=1e9)] = 0.0
    camera_position: Point | None = None
    camera_target: Point | None = None
    camera_roll: float | None = None
    field_of_view: float | None = None
    orthographic_height: float | None = None
    lens_shift: Pair | None = None

    @property
    def values(self) -> dict[str, Any]:
        return self.model_dump(exclude={"time"}, exclude_none=True)

    @model_validator(mode="after")
    def _validate_values(self) -> Self:
        if not self.values:
            raise ValueError("a keyframe needs a camera parameter, such as camera_position")
        for name, value in self.values.items():
            parameter(name).validated(value)
        return self


# Every parameter of the camera. The projection is a choice, so no path can move it.
CAMERA = (*(name for name in Keyframe.model_fields if name != "time"), "camera_projection")


class CameraPath(Model):
    """Moves each of the camera's parameters smoothly through the `keyframes` that give it.

    The path repeats every `period` seconds, or without one is still before its first keyframe and
    after its last. With a `mover`'s index, the keyframes' points count from that mover's x and y.
    If it also `turns`, their +x is the mover's heading.
    """

    model_config = ConfigDict(title="camera_path")

    keyframes: Annotated[tuple[Keyframe, ...], Field(min_length=1, max_length=65536)]
    period: Positive | None = None
    mover: Annotated[int, Field(ge=0, le=65535)] | None = None
    turns: bool = False

    @model_validator(mode="after")
    def _check_times(self) -> Self:
        times = [keyframe.time for keyframe in self.keyframes]
        for earlier, later in itertools.pairwise(times):
            if later <= earlier:
                raise ValueError(f"keyframes' times must rise, but {later:g} follows {earlier:g}")
        if self.period and self.period <= (span := times[-1] - times[0]):
            raise ValueError(
                f"period must be over the keyframes' {span:g} s, to leave time for the way back"
            )
        if self.turns and self.mover is None:
            raise ValueError("turns needs a mover to turn with")
        return self

    @property
    def names(self) -> set[str]:
        """The parameters that the path moves."""
        return {name for keyframe in self.keyframes for name in keyframe.values}

    def without(self, names: Container[str]) -> Self | None:
        """The path that leaves these parameters alone, or None if it would move no other."""
        dropped = {name: None for name in self.names if name in names}
        keyframes = (keyframe.model_copy(update=dropped) for keyframe in self.keyframes)
        kept = tuple(keyframe for keyframe in keyframes if keyframe.values)
        return self.model_copy(update={"keyframes": kept}) if kept else None

    def at(self, time: float, pose_of: Callable[[int], Pose]) -> dict[str, Any]:
        """The parameters that the path moves, at a time when `pose_of` gives each mover's pose."""
        values = {name: self._interpolate(name, time) for name in self.names}
        if self.mover is not None:
            x, y, heading = pose_of(self.mover)
            turn = np.exp(1j * np.radians(heading)) if self.turns else 1
            for name in values.keys() & {"camera_position", "camera_target"}:
                offset = complex(*values[name][:2]) * turn
                values[name] = (x + offset.real, y + offset.imag, values[name][2])
        return values

    def _interpolate(self, name: str, time: float) -> Any:
        """Uses Fritsch and Butland's monotone cubic, which never overshoots its keyframes."""
        from scipy.interpolate import PchipInterpolator

        given = [keyframe for keyframe in self.keyframes if getattr(keyframe, name) is not None]
        times = np.array([keyframe.time for keyframe in given])
        values = [getattr(keyframe, name) for keyframe in given]
        if self.period:  # The cycles before and after make the curve smooth across the seam.
            time = times[0] + (time - times[0]) % self.period
            times, values = np.r_[times - self.period, times, times + self.period], 3 * values
        else:  # Repeating the two ends makes the camera ease out of one and into the other.
            time = np.clip(time, times[0], times[-1])
            times = np.r_[times[0] - 1, times, times[-1] + 1]
            values = [values[0], *values, values[-1]]
        # Rounding could otherwise take a value just past the limit of its parameter.
        found = PchipInterpolator(times, values)(time)
        return np.clip(found, np.min(values, 0), np.max(values, 0)).tolist()
