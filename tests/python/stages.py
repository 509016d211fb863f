"""Small scenes to test on. They are sized for the CUDA stand-in."""

import numpy as np

import wakelab

SMALL = {
    "image_size": (64, 48),
    "flow_resolution": 48,
    "settle_time": 0.2,
    "wave_resolution": 32,
    "wave_frames": 32,
    "volume_resolution": 16,
    "mesh_detail": 2.5,
}


def pond(*parts, device="cpu", **settings):
    """Endless water with nothing under it, unless `parts` are given."""
    scene = wakelab.Scene(None, device=device, **SMALL | {"wave_tile": 16} | settings)
    scene.add(*(parts or [wakelab.Water()]))
    return scene


def from_above(height, x=0.0, y=0.0):
    return {"camera_position": (x, y, height), "camera_target": (x, y, 0)}


def flat_backdrop(scene, color=(0.2, 0.2, 0.2), depth=1000.0):
    width, height = scene.get("image_size")
    return np.full((height, width, 3), color, float), np.full((height, width), depth)


def pixels(scene, **options):
    return np.asarray(scene.render(**options))[..., :3].astype(int)


TINY = SMALL | {"image_size": (32, 18)}
QUICK = wakelab.Timing(seconds=0, min_rounds=6)


def quick_sweep(scene="lagoon", **keywords):
    return wakelab.sweep(
        scene, **TINY | {"timing": False, "metrics": [], "progress": False} | keywords
    )
