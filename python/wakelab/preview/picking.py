"""Between places in a picture and points on the water.

A place is (across, down) from the picture's center, in heights of the picture.
"""

import numpy as np
from numpy.typing import ArrayLike

from wakelab.preview.orbit import Vector
from wakelab.scene.scene import Scene
from wakelab.scene.view import View
from wakelab.schema.parts import Water

FLATTEST = 0.02  # The sine of a ray's slope. Nearer the horizon, a pixel covers too many meters.
_MARCH = np.geomspace(0.1, 3e4, 600)  # The depths at which a ray looks for the ground.


def _to_places(view: View) -> Vector:
    """The matrix from world points to homogeneous places, with a depth of -1 at 1 m and 1 at 2."""
    to_eye, projection = view.camera(1, 2)
    scale = np.diag([projection[1, 1] / projection[0, 0] / 2, -0.5, 1, 1])
    return np.asarray(scale @ projection @ to_eye)


def places_of(view: View, points: Vector) -> Vector:
    """The places of (..., 3) points. One behind the camera gives NaN."""
    clip = np.insert(points, 3, 1, -1) @ _to_places(view).T
    return np.asarray(clip[..., :2] / np.where(clip[..., 3:] > 0, clip[..., 3:], np.nan))


def _first_ground(scene: Scene, starts: Vector, rays: Vector, behind: Vector) -> Vector:
    """Where rays first meet the terrain, which rivers may run over, if that is before `behind`."""
    points = starts[:, None] + _MARCH[:, None] * rays[:, None]
    clearance = points[..., 2] - np.maximum(scene.bed_at(points[..., :2]), points[..., 2] - 1e6)
    rows, after = np.arange(len(rays)), np.maximum((clearance < 0).argmax(1), 1)
    above, below = clearance[rows, after - 1], clearance[rows, after]
    share = np.clip(above / np.maximum(above - below, 1e-9), 0, 1)[:, None]
    met = points[rows, after - 1] * (1 - share) + points[rows, after] * share
    farther = np.linalg.norm(met - starts, axis=1) > np.linalg.norm(behind - starts, axis=1)
    return np.where(((below < 0) & ~farther)[:, None], met, behind)


def water_under(view: View, places: ArrayLike) -> Vector:
    """The (n, 3) points of still water at (n, 2) places. A place that has none gives NaN.

    In a scene with simulated water, the ground counts too.
    """
    scene, to_world = view.scene, np.linalg.inv(_to_places(view)).T
    near, far = (np.insert(np.array(places, float), [2, 2], [z, 1], 1) @ to_world for z in (-1, 1))
    near, far = near[:, :3] / near[:, 3:], far[:, :3] / far[:, 3:]
    rays, starts = far - near, 2 * near - far
    slopes = np.where(np.abs(rays[:, 2]) < FLATTEST, np.nan, rays[:, 2])

    # The nearest body wins. Off every body, the farthest level stands in, so a stroke can go on.
    levels = {part.level for part in scene.parts if isinstance(part, Water)} or {0.0}
    heights = np.array(list(levels))[:, None]
    distances = (heights + scene.get("wave_offset") - starts[:, 2]) / slopes
    distances[~(distances > 0)] = np.nan
    points = starts + distances[..., None] * rays
    on_a_body = (scene.level_at(np.nan_to_num(points[..., :2])) == heights) & (distances > 0)
    ranks = np.where(on_a_body, 1 / distances, -1 / distances)
    best = np.nan_to_num(ranks, nan=-np.inf).argmax(0)
    found = np.asarray(points[best, np.arange(len(rays))])
    return _first_ground(scene, starts, rays, found) if scene.shallows else found
