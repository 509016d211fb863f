"""A flow's clock, window and tick. It answers to the same calls as `wakelab.Flow`."""

import math
from types import SimpleNamespace

import numpy as np

import wakelab
from reference import rings, tracers
from reference.basin import Map, blur, upstream
from reference.grid import Grid, cut, lookup, nearest, neighbor
from reference.sources import Stir, dropped, splatted, widened


class ReferenceFlow:
    def __init__(self, resolution, extent, **settings):
        defaults = {name: row.default for name, row in wakelab.parameters().items()}
        self.s = SimpleNamespace(**defaults | settings)
        self.grid = grid = Grid(resolution, extent / resolution[0])
        self.h = 1 / self.s.tick_rate
        self.velocity, self.tracers = grid.zeros(2), grid.zeros(2)
        self.ring_height, self.ring_rate = grid.zeros(1), grid.zeros(1)
        self.current_map, self.obstacle_map = self.laid(np.zeros((1, 1, 2))), None
        self.time, self.ticks = 0.0, 0
        self.splats, self.stirs, self.drops = [], [], []

    def laid(self, texels, center=None, size=None):
        """A map that covers the window where it is now, unless it is told where to lie."""
        center, size = center or self.grid.center, size or self.grid.size
        return Map(np.array(texels, float), np.array(center), np.array(size))

    @property
    def current(self):
        return self.current_map.current_at(self.grid.x)

    @current.setter
    def current(self, given):
        if isinstance(given, wakelab.Current):
            self.current_map = self.laid(given.velocity, given.center, given.size)
        elif np.shape(given) == (2,):
            self.current_map = self.laid([[given]], size=(np.inf, np.inf))
        else:
            self.current_map = self.laid(given)

    @property
    def solid(self):
        return self.obstacle_map and self.obstacle_map.solid_cells(self.grid)

    @property
    def obstacles(self):
        return self.solid[..., 0]

    @obstacles.setter
    def obstacles(self, given):
        if isinstance(given, wakelab.Obstacles):
            self.obstacle_map = self.laid(given.mask, given.center, given.size)
        else:
            self.obstacle_map = self.laid(given)

    @property
    def center(self):
        return self.grid.center

    @center.setter
    def center(self, center):
        old, self.grid = self.grid, Grid(self.grid.resolution, self.grid.dx, center)
        shift = nearest((self.grid.center - old.center) / old.dx)
        for layer in ("velocity", "ring_height", "ring_rate", "tracers"):
            setattr(self, layer, neighbor(getattr(self, layer), *shift))

    @property
    def rings(self):
        return self.ring_height[..., 0]

    @property
    def foam(self):
        return self.tracers[..., 0]

    @property
    def silt(self):
        return self.tracers[..., 1]

    def splat(self, position, velocity, radius, intensity=1.0, push=0.0):
        radius, share = widened(radius, self.grid.dx)
        self.splats.append((position, velocity, radius, intensity * share**2, push))

    def stir(self, position, velocity, radius, duration, intensity=1.0, push=0.0):
        path = np.array(position), np.array(velocity)
        radius, share = widened(radius, self.grid.dx)
        self.stirs.append(Stir(self.time, *path, radius, duration, intensity, push, share))

    def drop(self, position, radius, depth=0.05):
        radius, share = widened(radius, self.grid.dx)
        self.drops.append((position, radius, depth * share**2))

    def step(self, dt):
        self.time += dt
        while self.ticks < math.floor(self.time / self.h + 1e-6):
            self.tick()

    def with_basin(self, wake, points):
        """The water's velocity at points where the grid's own is `wake`."""
        velocity = wake + self.current_map.current_at(points)
        if self.obstacle_map is None:
            return velocity
        return velocity * ~lookup(self.solid, nearest(self.grid.cells_at(points)))

    def sample(self, points):
        return self.with_basin(self.grid.sample(self.velocity, points), points)

    def weights(self):
        t = 2 * self.s.blur * self.h / self.grid.dx**2
        if t <= 0.5:
            return np.array([t / 2, 1 - t, t / 2])
        radius = math.ceil(4 * math.sqrt(t))
        weights = np.exp(-(np.arange(-radius, radius + 1) ** 2) / (2 * t))
        return weights / weights.sum()

    def tick(self):
        s, h, grid, current, solid = self.s, self.h, self.grid, self.current, self.solid
        t0, t1 = self.ticks * h, (self.ticks + 1) * h
        stirs = [stir for stir in self.stirs if stir.age(t1) > stir.age(t0)]

        v = self.velocity + sum(splatted(grid.x, *splat) for splat in self.splats)
        v = v + sum(stir.wake(grid.x, t0, t1, current) for stir in stirs)
        for axis in range(2):
            v = blur(v, self.weights(), axis, solid)
        travel = s.advection * h * (v + current)
        v = (v + upstream(v, grid, travel, solid, -s.obstacle_drag * current)) / 2
        self.velocity = cut(v * math.exp(-s.decay * h))

        if s.rings:
            z = self.ring_height + sum(dropped(grid.x, *drop) for drop in self.drops)
            z = z + s.ring_wake * sum(stir.bow_wave(grid.x, t0, t1) for stir in stirs)
            self.ring_height, self.ring_rate = rings.spread(z, self.ring_rate, grid, solid, s)
        if s.foam_rate or s.silt_rate:
            self.tracers = tracers.carry(self.tracers, self.velocity, current, grid, solid, s)
        self.splats, self.drops = [], []
        self.ticks += 1
