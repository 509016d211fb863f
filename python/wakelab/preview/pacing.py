"""Lowers the render scale on a slow device, so that input stays fluid."""

import math
import statistics
from dataclasses import dataclass, field

BUDGET_MS = 25.0  # For drawing; with the window's own work it gives about 30 frames a second.
STEPS = 16
LEAST = 0.25
FRAMES_TO_JUDGE = 8


@dataclass
class RenderScale:
    value: float = 1.0
    adapts: bool = True
    _recent: list[float] = field(default_factory=list)

    def size(self, pixels: tuple[int, int]) -> tuple[int, int]:
        scale = min(self.value, 8192 / max(pixels))
        return max(round(pixels[0] * scale), 1), max(round(pixels[1] * scale), 1)

    def observe(self, draw_ms: float) -> None:
        if not self.adapts:
            return
        self._recent.append(draw_ms)
        if len(self._recent) < FRAMES_TO_JUDGE and sum(self._recent[1:]) < 10 * BUDGET_MS:
            return
        # Cost grows no faster than the pixel count, so scaling up by `room` cannot overshoot. The
        # dead band below keeps noise from changing the scale.
        room = math.sqrt(BUDGET_MS / max(statistics.median(self._recent), 1e-3))
        self._recent.clear()
        if not 1 <= room <= 1.15:
            wanted = self.value * (room if room < 1 else room / 1.08)
            stepped = math.floor(wanted * STEPS) / STEPS
            self.value = min(max(stepped if room < 1 else max(stepped, self.value), LEAST), 1.0)
