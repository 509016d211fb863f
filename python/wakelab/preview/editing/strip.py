"""A strip of pictures over one parameter's values, to pick from."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from wakelab.bindings.parameters import Parameter
from wakelab.formats.picture import Image
from wakelab.preview.editing.jobs import Jobs
from wakelab.preview.editing.look import Key, Look
from wakelab.preview.editing.notices import MISTAKES, Notices
from wakelab.preview.editing.staging import StagedLook
from wakelab.preview.editing.visit import Visit
from wakelab.scene.view import View
from wakelab.shaders.shader import shaders_among

COUNT = 7
PICTURE_SIZE = (800, 500)
WAVE_RESOLUTIONS = [2**power for power in range(4, 10)]


def can_sweep(row: Parameter) -> bool:
    return row.components == 1


def _values(row: Parameter, low: float, high: float, present: Any) -> list[Any]:
    """Values from `low` to `high`, on a power curve that has the `present` one at its middle."""
    if row.choices or row.type == "switch":
        return [*row.choices, *shaders_among([present])] or [False, True]
    if row.name == "wave_resolution":
        return [size for size in WAVE_RESOLUTIONS if low <= size <= high] or WAVE_RESOLUTIONS
    inside = low < present < high
    power = np.clip(-np.log2((present - low) / (high - low)), 1 / 3, 3) if inside else 1
    values = low + (high - low) * np.linspace(0, 1, COUNT) ** power
    # Two digits of the step to the next value tell them apart, and leave them short.
    digits = 1 - np.floor(np.log10(np.gradient(values).clip(1e-12))).astype(int)
    rounded = np.clip(list(map(round, values, digits)), low, high) + 0.0
    rounded[[0, -1]] = np.clip(
        [float(f"{end:.4g}") for end in (low, high)], row.minimum, row.maximum
    )
    if inside:
        rounded[np.abs(rounded - present).argmin()] = present
    return list(dict.fromkeys(map(round if row.type == "integer" else float, rounded)))


@dataclass
class Frame:
    value: Any
    picture: Image | None = None
    refusal: str = ""  # Why the scene would not take the value.
    is_stale: bool = False  # Whether a newer picture is on its way.

    def take(self, drawn: Image | str) -> None:
        self.picture, self.refusal = (None, drawn) if isinstance(drawn, str) else (drawn, "")
        self.is_stale = False


class Strip:
    """It draws on a copy of the scene, and again whenever the rest of the look has changed."""

    def __init__(self, visit: Visit, key: Key, notices: Notices) -> None:
        self.visit, self.key, self.row = visit, key, visit.look.row(key)
        self.settles = self.row.affects in ("bake", "simulation")
        self.jobs = Jobs(notices)
        self.frames: list[Frame] = []
        low, high = self.row.slider_range(visit.look.original(key))
        value = low if self.row.choices else visit.look.value(key)
        self.span(min(low, value), max(high, value))

    def span(self, low: float, high: float) -> None:
        limits = self.row.minimum, self.row.maximum
        self.low, self.high = np.clip(np.nan_to_num(sorted([low, high])), *limits).tolist()
        values = _values(self.row, self.low, self.high, self.visit.look.value(self.key))
        self.frames = [Frame(value) for value in values]
        self.redraw()

    def zoom(self, factor: float) -> None:
        """Scales the range around the parameter's present value."""
        middle, reach = self.visit.look.value(self.key), factor * (self.high - self.low) / 2
        self.span(middle - reach, middle + reach)

    def redraw(self) -> None:
        self.jobs.cancel()
        self._drawn: Look | None = None

    def update(self, editing: bool) -> None:
        look = self.visit.look
        if not editing and self._is_stale(look):
            self.jobs.cancel()
            self._drawn = look
            self.jobs.add(self._activity, self, self.visit.staged.snapshot(), self._queue)
        self.jobs.poll()

    @property
    def is_obsolete(self) -> bool:
        """Whether the parameter has gone or changed, with its shader or its body of water."""
        look, key = self.visit.look, self.key
        if key.shader:
            return key not in look.declared or look.row(key).type != self.row.type
        return key.body is not None and key.body >= len(look.base.water)

    @property
    def _activity(self) -> str:
        return f"Sweeping {self.key}"

    def _is_stale(self, look: Look) -> bool:
        if self._drawn is None or look is self._drawn:
            return self._drawn is None
        ours, theirs = ((each.content, each.all_strokes) for each in (look, self._drawn))
        return ours != theirs or any(key != self.key for key in look.differences(self._drawn))

    def _queue(self, copy: StagedLook) -> None:
        for frame in self.frames:
            frame.is_stale = True
            self.jobs.add(self._activity, self, partial(self._draw, copy, frame.value), frame.take)

    def _draw(self, copy: StagedLook, value: Any) -> Image | str:
        """The picture, or the reason why there is none."""
        try:
            copy.show(copy.look.with_settings({self.key: value}))
            if self.settles:
                copy.scene.settle()
            with View(copy.scene, image_size=PICTURE_SIZE) as view:
                return view.render()
        except MISTAKES as error:
            return str(error)
