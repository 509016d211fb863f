"""What `wakelab sweep` runs when it is given no axis: one study of looks, and one of lamps."""

from typing import Any

import numpy as np

from wakelab.scene.ground import water_at
from wakelab.scene.scene import Scene
from wakelab.schema.description import Description
from wakelab.shaders.shader import Shader
from wakelab.study.plan import Point
from wakelab.study.sweep import make_study
from wakelab.study.timing import Timing
from wakelab.study.variants import varied

LOOKS = {"decay": [0.2, 0.5, 1.2], "blur": [0.0, 0.1, 0.6], "choppiness": [0.0, 1.5, 3.0]}
# Settings that make those axes easy to see in `lagoon`: foam that shows the flow as it is now, and
# long crests that the camera looks along, so that it sees their profile.
LAGOON_STAGING = {
    "foam_rate": 0.0,
    "foam_speed": 0.3,
    "wave_height": 0.55,
    "wave_tile": 10.0,
    "wave_resolution": 16,
    "wave_spread": 8.0,
    "wind_fetch": 600.0,
    "wind_direction": 0.0,
}
LAMP_COUNTS = (0, 4, 16, 32, 64, 256)
LIGHTINGS = ["matte", "sparkle", "forward"]

TRAIL_SECONDS = 3.0  # How much of the first mover's wake the study of looks has in view.
VIEW_PITCH = 22.0  # Degrees down.


def wake_view(description: Description) -> Point:
    """A camera from which the first mover's wake fills the picture."""
    if not description.mover:
        return {}
    mover = description.mover[0]
    alone = Description(mover=(mover.model_copy(update={"shape": None}),), water=description.water)
    least: dict[str, Any] = {"flow_resolution": 8, "wave_resolution": 16, "settle_time": 0}
    trail = []
    with Scene(alone, device="cpu", threads=1, **least) as scene:
        for age in np.linspace(0, TRAIL_SECONDS, 5):
            scene.time = description.time - age
            trail.append(scene.mover_pose()[:2])
        level = float(water_at(scene._handle, trail[0])[1])
    middle, along = np.mean(trail, axis=0), np.subtract(trail[0], trail[-1])
    length = max(float(np.linalg.norm(along)), 6 * mover.radius)
    # The camera goes on the same side as the scene's own, where nothing hides the water.
    heading = np.arctan2(along[1], along[0])
    aside = np.array([np.sin(heading), -np.cos(heading)])
    eye = description.parameters.get("camera_position", middle + aside)
    aside *= 1 if np.dot(aside, np.subtract(eye[:2], middle)) >= 0 else -1
    pitch, distance = np.radians(VIEW_PITCH), 1.15 * length
    position = (*(middle + aside * distance * np.cos(pitch)), level + distance * np.sin(pitch))
    return {
        "camera_position": tuple(np.round(position, 2).tolist()),
        "camera_target": tuple(np.round((*middle, level), 2).tolist()),
        "field_of_view": 42.0,
    }


def default_studies(source: str, settings: Point) -> dict[str, dict[str, Any]]:
    """Each study's keywords, by its folder within the sweep's. `settings` override the axes.

    The looks can hardly differ in cost, so each is timed briefly and alone. The lamps get the time.
    """
    given = make_study(source, metrics=[], timing=False, **settings)
    constants = given.plan.table.resolved(given.plan.constants)
    description = varied(next(iter(given.scenes.values())), constants)
    aimed = settings.keys() & {"camera", "camera_position", "camera_target"}
    looks = {
        "image_size": (480, 270),
        "metrics": ["wake_half_life", "wake_area", "energy", "foam_cover", "min_jacobian"],
        "timing": Timing(seconds=0, min_rounds=6, twins=False),
        **LOOKS,
        **(LAGOON_STAGING if source == "lagoon" else {}),
        **({} if aimed else wake_view(description)),
    }
    counts = sorted({min(count, description.lamp_count) for count in LAMP_COUNTS})
    lamps = {
        "image_size": (640, 360),
        "metrics": ["flip", "flicker"],
        "timing": Timing(seconds=0.7),
        "light_count": counts if len(counts) > 1 else counts[0],
        "lighting": LIGHTINGS,
    }
    studies = {"": looks, "lamps": lamps}
    for keywords in studies.values():
        # A setting that every water body overrides cannot be swept, so its axis is dropped.
        for name in [*LOOKS, "lighting"]:
            if description.water and all(name in body.overrides for body in description.water):
                keywords.pop(name, None)
    whole = {
        folder: {"scene": source} | keywords | settings for folder, keywords in studies.items()
    }
    # A user's own lighting joins the built-in ones, to be compared with them.
    own = (description.parameters | constants).get("lighting")
    if isinstance(own, Shader) and "lighting" in lamps:
        whole["lamps"]["lighting"] = [*LIGHTINGS, own]
    return whole
