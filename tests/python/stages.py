"""Small scenes to test on. They are sized for the CUDA stand-in."""

import numpy as np

import wakelab
from wakelab.schema.riders import Riders

SMALL = {
    "image_size": (64, 48),
    "flow_resolution": 48,
    "settle_time": 0.2,
    "wave_resolution": 32,
    "wave_frames": 32,
    "cascade_resolution": 32,
    "volume_resolution": 16,
    "mesh_detail": 2.5,
}


class OldDlpack:
    """Offers a buffer only as the capsule of DLPack before 1.0."""

    def __init__(self, buffer):
        self.__dlpack_device__ = buffer.__dlpack_device__
        self.buffer = buffer

    def __dlpack__(self, stream=None):
        return self.buffer.__dlpack__()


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


def living_pond(device="cpu", **settings):
    """With every field, both maps and each kind of rider."""
    riders = wakelab.Debris, wakelab.Silt, wakelab.Fish, wakelab.Plants, wakelab.Spray
    living = {"flow_extent": 12, "rings": True, "foam_rate": 2, "silt_rate": 2, "wave_frames": 16}
    scene = pond(
        wakelab.Water(),
        wakelab.Terrain(heightmap=np.eye(3), size=(9, 9), base=-0.7),
        wakelab.Lamp(position=(0, 0, 0), shape="lantern", float_length=1),
        wakelab.Mover(path=[(-2, 0), (2, 1)], speed=9),
        *(kind(count=5) for kind in riders),
        device=device,
        **{"image_size": (19, 13)} | living | settings,
    )
    scene.obstacles = wakelab.Obstacles(resolution=32)
    scene.current = wakelab.Current(velocity=(3, 1), resolution=1)
    return scene


def everything_in(scene):
    """All that a user can see of a scene's state, as one array."""
    flow = scene.flow
    riders = [part for part in scene.parts if isinstance(part, Riders)]
    seen = [scene.time, flow.time, flow.ticks, flow.center, flow.velocity, flow.rings, flow.foam]
    seen += [flow.silt, flow.current, flow.obstacles, scene.render("linear")]
    seen += [np.nan_to_num(scene.positions(part), nan=-99) for part in riders]
    return np.concatenate([np.ravel(each) for each in seen])
