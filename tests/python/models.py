"""Small glTF files for tests, and a camera that a square of side 2 exactly fills."""

import base64
import io
import json

import numpy as np
import PIL.Image

import wakelab

SQUARE = np.float32([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)])
CORNERS = np.uint16([0, 1, 2, 0, 2, 3])
UV = np.float32([(0, 1), (1, 1), (1, 0), (0, 0)])
RED, GREEN, BLUE, WHITE = (1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 1, 1)
QUARTERS = (255 * np.uint8([[RED, GREEN], [BLUE, WHITE]])).repeat(8, 0).repeat(8, 1)
COMPONENTS = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}


def data_uri(content):
    return "data:application/octet-stream;base64," + base64.b64encode(content).decode()


class Gltf(dict):
    """One square that faces +z. `primitive`, `material` and `node` are there to be edited."""

    def __init__(self, image=None, **attributes):
        self.primitive, self.material, self.node = {"material": 0}, {}, {"mesh": 0}
        super().__init__(
            asset={"version": "2.0"},
            scenes=[{"nodes": [0]}],
            nodes=[self.node],
            meshes=[{"primitives": [self.primitive]}],
            materials=[self.material],
            **{kind: [] for kind in ("buffers", "bufferViews", "accessors", "images", "textures")},
        )
        attributes = {"POSITION": SQUARE, "TEXCOORD_0": UV} | attributes
        self.primitive["attributes"] = {name: self.accessor(a) for name, a in attributes.items()}
        self.primitive["indices"] = self.accessor(CORNERS)
        self.material["pbrMetallicRoughness"] = self.pbr = {}
        if image is not None:
            self.pbr["baseColorTexture"] = self.texture(image)

    def add(self, kind, **item):
        self.setdefault(kind, []).append(item)
        return len(self[kind]) - 1

    def view(self, content, **keys):
        buffer = self.add("buffers", byteLength=len(content), uri=data_uri(content))
        return self.add("bufferViews", buffer=buffer, byteLength=len(content), **keys)

    def accessor(self, values, **keys):
        width = values[0].size
        return self.add(
            "accessors",
            bufferView=self.view(values.tobytes()),
            componentType=COMPONENTS[values.dtype.str[1:]],
            count=len(values),
            type={1: "SCALAR", 16: "MAT4"}.get(width, f"VEC{width}"),
            **keys,
        )

    def texture(self, image):
        PIL.Image.fromarray(image).save(png := io.BytesIO(), "png")
        source = self.add("images", uri=data_uri(png.getvalue()))
        return {"index": self.add("textures", source=source)}

    def sample(self, **sampler):
        self["textures"][0]["sampler"] = self.add("samplers", **sampler)

    def extend(self, owner, name, **keys):
        owner.setdefault("extensions", {})[name] = keys
        self.setdefault("extensionsUsed", []).append(name)

    def save(self, folder, name="model.gltf"):
        (folder / name).write_text(json.dumps(self))
        return folder / name


def facing(*paths, device="cpu", **keys):
    """The models in light that shows their colors as they are."""
    settings = {
        "image_size": (32, 32),
        "flow_resolution": 16,
        "wave_resolution": 16,
        "settle_time": 0,
        "haze": 0,
        "camera_position": (0, -1, 0),
        "camera_target": (0, 0, 0),
        "field_of_view": 90,
        "sun_color": (0, 0, 0),
        "ambient_color": (1 / 0.7,) * 3,  # A wall gets 0.7 of it.
    }
    scene = wakelab.Scene(None, device=device, **(settings | keys))
    scene.add(*(wakelab.Prop(shape=path, position=(0, 0, 0)) for path in paths))
    return scene


def covered(scene):
    return scene.render("view_depth") < 1e5


def quarters(scene):
    """The colors at the top left, the top right, the bottom left and the bottom right."""
    return scene.render("linear")[[8, 8, 24, 24], [8, 24, 8, 24]]


def seen_points(scene):
    """The point in the world that each pixel sees."""
    depth = scene.render("view_depth")
    view, projection = scene.camera(1, 2)
    down, across = (np.indices(depth.shape).T * 2 + 1).T / np.reshape(depth.shape, (2, 1, 1)) - 1
    w = projection[3, 3] - projection[3, 2] * depth
    in_view = [across * w / projection[0, 0], -down * w / projection[1, 1], -depth, 1 + 0 * w]
    return (np.dstack(in_view) @ np.linalg.inv(view).T)[..., :3]
