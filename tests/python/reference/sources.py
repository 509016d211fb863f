"""What splats, stirs and drops add to the velocity and to the rings, at the world points x."""

from dataclasses import dataclass

import numpy as np


def bump(q):
    return np.maximum(1 - (q * q).sum(-1, keepdims=True), 0) ** 2


def dimple(q):
    """A hill in a moat of the same volume."""
    return bump(q) * (1 - 4 * (q * q).sum(-1, keepdims=True))


def widened(radius, dx):
    """The radius that the grid can hold, and the source's own as a share of that."""
    wide = max(radius, 2 * dx)
    return wide, radius / wide


def splatted(x, position, velocity, radius, intensity, push):
    q = (x - position) / radius
    return intensity * bump(q) * (velocity + push * np.hypot(*velocity) * q)


def dropped(x, position, radius, depth):
    return -depth * dimple((x - position) / radius)


@dataclass
class Stir:
    """A body that moves in a straight line. Its methods give what it adds between two times."""

    start: float
    position: np.ndarray
    velocity: np.ndarray
    radius: float
    duration: float
    intensity: float
    push: float
    share: float  # The body's own radius, over the one that it is widened to.

    def age(self, time):
        return np.clip(time - self.start, 0, self.duration)

    def q(self, x, time):
        return (x - self.position - self.velocity * self.age(time)) / self.radius

    def exposure(self, x, t0, t1):
        """The bump's integral over time, which the docs call K."""
        speed = np.hypot(*self.velocity)
        if speed == 0:
            return bump(self.q(x, t0)) * (self.age(t1) - self.age(t0))
        along = self.velocity / speed
        m = np.maximum(1 - (self.q(x, t0) @ (-along[1], along[0])) ** 2, 0)

        def antiderivative(time):
            u = np.clip(self.q(x, time) @ along, -np.sqrt(m), np.sqrt(m))
            return m * m * u - 2 * m * u**3 / 3 + u**5 / 5

        return (antiderivative(t0) - antiderivative(t1))[..., None] * self.radius / speed

    def wake(self, x, t0, t1, current):
        w = self.velocity - current
        through = np.linalg.norm(w, axis=-1, keepdims=True)
        left = w[..., ::-1] * (-1, 1) / np.maximum(through, 1e-30)
        thrown = self.push * through * (self.q(x, t0) * left).sum(-1, keepdims=True) * left
        gain = self.intensity * self.share * 15 / 16 * through / self.radius
        return gain * self.exposure(x, t0, t1) * (w + thrown)

    def bow_wave(self, x, t0, t1):
        """The hull takes its dimple from where it was to where it is. This lacks `ring_wake`."""
        depth = self.intensity * self.radius * self.share**3
        return depth * (dimple(self.q(x, t1)) - dimple(self.q(x, t0)))
