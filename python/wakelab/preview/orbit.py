"""A camera that orbits a point."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float64]
STEEPEST = np.radians(89.9)


@dataclass
class Orbit:
    target: Vector
    distance: float
    yaw: float  # The view direction, in radians from +x.
    pitch: float  # Radians below the horizon.

    @classmethod
    def between(cls, position: Any, target: Any) -> "Orbit":
        x, y, z = np.subtract(target, position)
        yaw = np.arctan2(y, x) if x or y else np.pi / 2
        return cls(
            np.array(target, float),
            float(np.linalg.norm([x, y, z])),
            yaw,
            np.arctan2(-z, np.hypot(x, y)),
        )

    @property
    def forward(self) -> Vector:
        level = np.cos(self.pitch)
        return np.array([level * np.cos(self.yaw), level * np.sin(self.yaw), -np.sin(self.pitch)])

    @property
    def right(self) -> Vector:
        return np.array([np.sin(self.yaw), -np.cos(self.yaw), 0])

    @property
    def position(self) -> Vector:
        return self.target - self.distance * self.forward

    def turn(self, across: float, down: float) -> None:
        """Orbits by a mouse drag, which is measured in window heights."""
        self.yaw -= 3 * across
        self.pitch = float(np.clip(self.pitch + 2 * down, np.radians(-10), STEEPEST))

    def pan(self, across: float, down: float) -> None:
        ahead = np.array([np.cos(self.yaw), np.sin(self.yaw), 0])
        slant = max(np.sin(self.pitch), 0.35)
        self.target = self.target + 0.8 * self.distance * (
            down / slant * ahead - across * self.right
        )

    def zoom(self, clicks: float) -> None:
        self.distance = float(np.clip(self.distance * 0.88**clicks, 0.3, 1e4))
