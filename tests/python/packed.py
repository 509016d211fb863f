"""A scene that only the C library has seen, and one to pack."""

from pathlib import Path

import numpy as np
from stages import pond

import wakelab
from wakelab.bindings.devices import DeviceRequest
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib, pointer
from wakelab.bindings.parameters import Settings
from wakelab.scene.ground import bed_at


def pack_bytes(scene):
    handle = scene.handle if isinstance(scene, Loaded) else scene._handle
    return bytes(handle.written(lib.wake_scene_pack))


class Loaded:
    """From a path or from bytes. Keywords are parameters, or fields of a wake_load_desc."""

    def __init__(self, pack, device="cpu", **keywords):
        request, desc = DeviceRequest(device), ffi.new("wake_load_desc *", lib.wake_load_defaults())
        limits = {name: keywords.pop(name) for name in list(keywords) if name.endswith("_limit")}
        for name, limit in limits.items():
            setattr(desc, name, limit)
        settings = Settings(keywords)
        desc.device, (desc.settings, desc.setting_count) = request.desc[0], settings.arguments
        if isinstance(pack, Path):
            load, source = lib.wake_scene_load, [bytes(pack)]
        else:
            load, source = lib.wake_scene_load_memory, [ffi.from_buffer(pack), len(pack)]
        self.handle = Handle.create("Scene", load, lib.wake_scene_destroy, *source, desc)

    @property
    def time(self):
        return lib.wake_scene_time(self.handle.address)

    def get(self, name, water=-1):
        value = ffi.new("double[3]")
        self.handle.call(lib.wake_scene_get, water, name.encode(), value)
        return list(value)

    def bed_at(self, points):
        return bed_at(self.handle, points)

    def step(self, seconds):
        self.handle.call(lib.wake_scene_step, seconds)

    def _pixels(self, dtype):
        width, height, _ = self.get("image_size")
        return np.empty((int(height), int(width), 4), dtype)

    def image(self):
        pixels, desc = self._pixels(np.uint8), ffi.new("wake_render_desc *")
        self.handle.call(lib.wake_scene_render, desc, ffi.from_buffer(pixels))
        return pixels

    def color_and_depth(self):
        pixels = self._pixels(np.float32)
        self.handle.call(lib.wake_scene_read_color_and_depth, pointer("float", pixels))
        return pixels


def every_kind_of_part(device="cpu", **changes):
    rng = np.random.default_rng(0)
    area = {"center": (0.3, -0.2), "size": (4, 4), "count": 5, "scale": 4}
    scene = pond(
        wakelab.Water(size=(9, 9), gradient=[(0, 0.1, 0.9, 0.5), (2, 0, 0.1, 0.4)]),
        wakelab.Water(level=0.5, center=(2, 1), size=(2, 3), material="ocean", roughness=0.3),
        wakelab.Terrain(base=-1, size=(9, 9), resolution=4),
        wakelab.Prop(shape="rock", position=(1, -1, 0), heading=30, float_length=1),
        wakelab.Scatter(shape="leaf", count=2, size=(3, 3)),
        wakelab.Lamp(position=(0, 1, 2), direction=(0, -1, -2), inner_angle=9, outer_angle=50),
        wakelab.Lanterns(count=2, size=(3, 3), scale=0.4),
        wakelab.Mover(shape="leaf", scale=6, path=[(0, 0), (2, 1), (-1, 2)], speed=3, push=1),
        wakelab.Mover(path=[(-2, 0), (2, -1)], closed=False, start=0.5, followed=True),
        *(kind(**area) for kind in (wakelab.Debris, wakelab.Silt, wakelab.Fish, wakelab.Plants)),
        wakelab.Spray(count=20, scale=3, seed=2**32 - 1),
        device=device,
        **{
            "image_size": (40, 30),
            "camera_position": (1, -4, 7),
            "camera_roll": 10,
            "flow_resolution": 32,
            "flow_extent": 8,
            "volume_resolution": 4,
            "settle_time": 0.1,
            "lighting": "forward",
            "rings": True,
            "foam_rate": 3,
            "silt_rate": 2,
            "spray_rate": 30,
            "caustics": 0.5,
        }
        | changes,
    )
    scene.set_texture("foam", rng.random((4, 4)))
    scene.current = wakelab.Current(velocity=rng.normal(size=(3, 5, 2)), size=(6, 7))
    scene.obstacles = wakelab.Obstacles(mask=rng.random((7, 5)) > 0.8, center=(1, 0), size=(5, 4))
    scene.time = 2.5
    scene.settle()
    return scene
