"""A scene's simulated water, as it is now."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike, NDArray

from wakelab.bindings.handles import Handle
from wakelab.bindings.library import lib, one_number, pointer
from wakelab.content.mesh import Array, Mesh, from_triangles, sheet_triangles
from wakelab.flow.map_upload import Rectangle
from wakelab.flow.shallow_water import as_pair
from wakelab.scene.rivers import VISIBLE_DEPTH, Rivers
from wakelab.scene.sync import Sync

Floats = NDArray[np.float32]


class SimulatedWater:
    """Arrays are copies over `window`, as (rows, columns) with the lowest y in row 0."""

    def __init__(self, handle: Handle, sync: Sync) -> None:
        self._handle, self._sync = handle, sync

    @property
    def _start(self) -> Rivers:
        if (rivers := self._sync.rivers) is None:
            raise ValueError("the scene has no simulated water: add a Shallows")
        return rivers

    def _read(self, name: str, *components: int) -> Floats:
        with self._handle.lock:
            values = np.empty((*self._start.bed.shape, *components), np.float32)
            read = lib.wake_scene_read_simulated_water
            self._handle.call(read, name.encode(), pointer("float", values))
        return values

    @property
    def window(self) -> Rectangle:
        """The grid's middle, and its width and height."""
        return self._start.ground.center, self._start.ground.size

    @property
    def points(self) -> Array:
        """The cells' centers, as (rows, columns, 2)."""
        return self._start.ground.points()

    @property
    def bed(self) -> Array:
        """The z of the terrain and the solid props."""
        return self._start.ground.texels.copy()

    @property
    def depth(self) -> Floats:
        with self._handle.lock:
            return np.asarray(self._read("depth") + (self._start.bed - self.bed), np.float32)

    @property
    def velocity(self) -> Floats:
        return self._read("velocity", 2)

    @property
    def foam(self) -> Floats:
        """The white water, from 0 to 1."""
        return self._read("foam")

    @property
    def wetness(self) -> Floats:
        """1 under water, and fading to 0 as the ground dries."""
        return self._read("wetness")

    @property
    def surface(self) -> Floats:
        """The z that is drawn, without the body's waves. On dry land it is underground."""
        return self._read("surface")

    def pour(self, position: ArrayLike, volume: float, radius: float = 0.0) -> None:
        """Adds cubic meters of water at once. A negative volume takes what there is."""
        disc = as_pair("position", position), one_number("radius", radius)
        self._handle.call(lib.wake_scene_pour, *disc, one_number("volume", volume))

    def mesh(self) -> Mesh:
        """The surface where there is water, and a little way into its banks.

        Its `uvs` run from 0 to 1 over the window, with v = 0 at the lowest y.
        """
        from scipy.ndimage import binary_dilation

        with self._handle.lock:
            wet, (center, size) = self.depth > VISIBLE_DEPTH, self.window
            positions = np.dstack([self.points, self.surface]).reshape(-1, 3)
        near = binary_dilation(wet, np.ones((3, 3)), iterations=2).ravel()
        triangles = sheet_triangles(np.arange(wet.size).reshape(wet.shape))
        used, triangles = np.unique(triangles[near[triangles].all(1)], return_inverse=True)
        if not len(used):
            raise ValueError("the simulated water is dry, so it has no surface")
        mesh = from_triangles(positions[used], triangles.reshape(-1, 3), (1, 1, 1))
        return replace(mesh, uvs=(mesh.positions[:, :2] - center) / size + 0.5)
