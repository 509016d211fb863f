"""Draws the sides into the window, times them, and sharpens a picture that has stopped changing."""

import time
from typing import NamedTuple

import numpy as np

from wakelab.preview.editing.saver import unused_name
from wakelab.preview.editing.side import SHARED, Side
from wakelab.preview.pacing import RenderScale
from wakelab.preview.session import Session
from wakelab.scene.drawing import CHANNELS, STAGES
from wakelab.scene.gl import GL
from wakelab.scene.view import View

VIEWS = [None, *(name for name in CHANNELS if name != "linear")]
# A paused picture sharpens after this many drafts, which measure its cost. On a slow device it
# stops waiting for them after PATIENCE seconds.
DRAFTS, PATIENCE = 15, 0.6


class Pane(NamedTuple):
    """Where a side is. Each pair is a start and an end, as shares of the window's width."""

    side: Side
    picture: tuple[float, float]
    shown: tuple[float, float]


class Display:
    def __init__(self, session: Session, render_scale: float | None = None) -> None:
        self.session = session
        self.scale = RenderScale(render_scale or 1.0, adapts=render_scale is None)
        self.channel: str | None = None
        self.margin = 0.0  # The share of the width, at the left, that a panel covers.
        self.timed_size = (0, 0)  # Of the pictures whose costs the sides hold.
        self.is_sharp = False
        self._subject: tuple[object, ...] = ()  # All that the last picture depended on.
        self._drafts, self._changed_at = 0, 0.0
        self._backward = False
        self._pixels = (1, 1)

    @property
    def panes(self) -> list[Pane]:
        comparison = self.session.comparison
        if not comparison.is_on:
            return [Pane(comparison.sides[0], (0, 1), (0, 1))]
        start, line = self.margin, 0.5 + self.margin / 2
        if comparison.wipes:
            start, line = 0, comparison.line or line
        return [
            Pane(side, (0, 1) if comparison.wipes else shown, shown)
            for side, shown in zip(comparison.sides, ((start, line), (line, 1)), strict=True)
        ]

    def screenshot(self) -> None:
        """Saves the edited look at the window's full size, whatever the render scale."""
        scene, notices = self.session.scene, self.session.notices
        size = RenderScale().size(self._pixels)
        with notices.reporting("save"), View(scene, image_size=size) as view:
            view.render().save(path := unused_name(scene.name, ".png"))
            notices.say(f"Saved {path}")

    def draw(self, gl: GL, pixels: tuple[int, int], busy: bool) -> None:
        """While the user is `busy`, it does not stop to draw at full resolution."""
        session, panes, self._pixels = self.session, self.panes, pixels
        sides, (start, end) = [pane.side for pane in panes], panes[0].picture
        size = max(round((end - start) * pixels[0]), 1), pixels[1]
        shared = {name: session.scene.get(name) for name in SHARED}
        shown = [(side.view, side.look) for side in sides]
        options = size, self.channel, None if self.scale.adapts else self.scale.value
        subject = options, shown, shared, session.scene.time, session.settlings
        if subject != self._subject or not session.paused:
            self._subject, self.is_sharp = subject, False
            self._drafts, self._changed_at = 0, time.monotonic()
            # So few frames are drawn of a paused picture that older ones would outvote them.
            for side in sides if session.paused else ():
                side.stage_ms.clear()

        waited = self._drafts and time.monotonic() > self._changed_at + PATIENCE
        if (waited or self._drafts >= DRAFTS) and not busy and not self.is_sharp:
            for side in sides:
                side.view.set(image_size=RenderScale().size(size))
                side.view.draw(self.channel, false_color=True)
            self.is_sharp = True
        elif not self.is_sharp:
            self._draft(sides, self.scale.size(size), shared)

        for side, picture, part in panes:
            left = round(picture[0] * pixels[0])
            gl.present(side.view, (left, 0, *size), part if picture == (0, 1) else (0, 1))

    def _draft(self, sides: list[Side], size: tuple[int, int], shared: dict[str, object]) -> None:
        draw_ms, step_ms = 0.0, {} if self.session.paused else self.session.step_ms
        # The sides take turns to go first, because the second finds the caches warm.
        self._backward ^= True
        for side in sides[:: -1 if self._backward else 1]:
            side.view.set(image_size=size, **shared)
            costs = side.view.draw(self.channel, false_color=True, timed=True)
            costs["flow"] = step_ms.get(side.view.scene, 0.0)
            if size != self.timed_size:
                side.stage_ms.clear()
            side.stage_ms.append(np.array([costs[stage] for stage in STAGES]))
            draw_ms += costs["frame"]
        self.timed_size = size
        self._drafts += 1
        self.scale.observe(draw_ms)
