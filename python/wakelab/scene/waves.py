"""Keeps a C scene's flipbook in step with its parameters."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import numpy as np

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import lib
from wakelab.content.waves import Flipbook, SeaState, bake
from wakelab.formats.flipbooks import read_flipbook
from wakelab.schema.description import FlipbookFile

# The parameters that may call for another flipbook.
WAVE_PARAMETERS = frozenset(
    {each.name for each in fields(SeaState)} | {"wave_source", "wind_direction"}
)

_CALM = Flipbook.from_texels(np.array([[[[32768, 32768, 32768, 0]]]], np.uint16), 1, 1, 0, 0, 0)


class Waves:
    """A spectral sea needs no flipbook, so then one is baked only for whoever asks to see it.

    Call it with the handle's lock held.
    """

    def __init__(
        self, handle: Handle, get: Callable[[str], Any], file: FlipbookFile | None
    ) -> None:
        self._handle, self._get = handle, get
        self._own = read_flipbook(file) if file else None
        self._loaded = _CALM
        self._loaded_for: Flipbook | SeaState = _CALM
        self.follow()

    @property
    def is_spectral(self) -> bool:
        return bool(self._get("wave_source") == "spectral")

    def _sea_state(self) -> SeaState:
        values = {each.name: self._get(each.name) for each in fields(SeaState)}
        from_wind = values["sea_swell_direction"] - self._get("wind_direction")
        values["sea_swell_direction"] = from_wind % 360 if values["sea_swell"] else 0
        return SeaState(**values)

    @property
    def flipbook(self) -> Flipbook:
        return bake(self._sea_state()) if self._loaded is _CALM else self._loaded

    def follow(self) -> None:
        """Gives C the flipbook that the parameters now call for. If it fails, C keeps its own."""
        wanted = self._own or (_CALM if self.is_spectral else self._sea_state())
        if wanted != self._loaded_for:
            flipbook = bake(wanted) if isinstance(wanted, SeaState) else wanted
            self._handle.call(lib.wake_scene_set_flipbook, flipbook.desc())
            self._loaded, self._loaded_for = flipbook, wanted

    def use(self, file: FlipbookFile | None) -> None:
        before, self._own = self._own, read_flipbook(file) if file else None
        try:
            self.follow()
        except BaseException:
            self._own = before
            raise
