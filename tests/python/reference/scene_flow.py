"""A scene's flow: crests leave foam in it, and a frame sees it between two ticks."""

import numpy as np

import wakelab
from reference.flow import ReferenceFlow
from reference.tracers import crest_foam


class SceneFlow(ReferenceFlow):
    """It starts with the scene's parameters, window and velocity, and from then on runs alone."""

    def __init__(self, scene):
        settings = {name: scene.get(name) for name in wakelab.parameters()}
        super().__init__(scene.flow.resolution, scene.flow.extent, **settings)
        self.center = scene.flow.center
        self.velocity = scene.flow.velocity.astype(float)
        self.book, self.start = scene.flipbook, scene.time
        self.previous = None

    def tick(self):
        # A splat is a sudden change that will not happen again, so it is not carried forward.
        self.previous = None if self.splats else (self.grid, self.velocity)
        made = crest_foam(self.book, self.start + self.ticks * self.h, self.grid, self.s)
        self.tracers = np.minimum(self.tracers + made * (1, 0), 1)
        super().tick()

    @property
    def ahead(self):
        """The seconds since the last tick."""
        return self.time - self.ticks * self.h

    def wake_at(self, p):
        now = self.grid.sample(self.velocity, p)
        if self.previous is None:
            return now
        grid, velocity = self.previous
        return now + (now - grid.sample(velocity, p)) * self.ahead / self.h

    def velocity_at(self, p):
        return self.with_basin(self.wake_at(p), p)

    def rings_at(self, p):
        return self.grid.sample(self.ring_height + self.ring_rate * self.ahead, p)

    def tracers_at(self, p):
        """Foam and silt."""
        amounts = self.grid.sample(self.tracers, p - self.velocity_at(p) * self.ahead)
        return amounts[..., :1], amounts[..., 1:]
