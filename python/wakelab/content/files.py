"""Users' images and meshes, as arrays."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageOps

from wakelab.content.mesh import Array, Mesh, from_triangles, unit

MAX_TEXTURE_SIZE = 4096
MESH_SUFFIXES = (".glb", ".gltf", ".obj")


def srgb_to_linear(values: Array) -> Array:
    return np.where(values <= 0.04045, values / 12.92, ((values + 0.055) / 1.055) ** 2.4)


def unit_values(array: Array) -> Array:
    """Unsigned integers as shares of their range; anything else as it is."""
    return array / np.iinfo(array.dtype).max if array.dtype.kind == "u" else array.astype(float)


def read_image(path: Path) -> Array:
    """(rows, columns) for gray and (rows, columns, 4) for color, with the top row first."""
    try:
        with Image.open(path) as image:
            upright = ImageOps.exif_transpose(image)
            gray = upright.mode in ("L", "F") or upright.mode.startswith("I;16")
            return np.asarray(upright if gray else upright.convert("RGBA"))
    except (OSError, Image.DecompressionBombError) as error:
        raise ValueError(f"{path} cannot be read as an image: {error}") from None


def as_texture(image: Array) -> Array:
    """An image as the square, power-of-two RGBA8 that the sampler takes, bottom row first."""
    if image.ndim == 2:
        image = np.stack([image] * 3, -1)
    if image.ndim != 3 or image.shape[2] not in (3, 4) or not image.size:
        raise ValueError(f"a texture must be gray, RGB or RGBA, not of the shape {image.shape}")
    if max(image.shape) > MAX_TEXTURE_SIZE:
        raise ValueError(f"a texture's sides are limited to {MAX_TEXTURE_SIZE}, not {image.shape}")
    size = 1 << (max(image.shape[:2]) - 1).bit_length()
    texels = np.full((size, size, 4), 255, np.uint8)
    # One channel at a time, because alpha is data here and must not weight the others.
    for index in range(image.shape[2]):
        channel = unit_values(image[::-1, :, index]).astype(np.float32)
        if not ((channel >= 0) & (channel <= 1)).all():
            raise ValueError("a texture must hold unsigned integers, or floats from 0 to 1")
        rows, columns = channel.shape
        wrapped = Image.fromarray(np.pad(channel, 1, "wrap"))
        resized = wrapped.resize(
            (size, size), Image.Resampling.BILINEAR, (1, 1, columns + 1, rows + 1)
        )
        texels[..., index] = np.asarray(resized) * 255 + 0.5
    return texels


def _from_trimesh(part: Any, gltf: bool) -> Mesh:
    color, image = np.array([0.6, 0.6, 0.6]), None
    if part.visual.kind == "texture":
        material = part.visual.material
        image = getattr(material, "baseColorTexture" if gltf else "image", None)
        factor = getattr(material, "baseColorFactor" if gltf else "diffuse", None)
        has_factor = factor is not None and (gltf or image is None)
        color = np.asarray(factor)[:3] / 255 if has_factor else np.ones(3)
        if "color" in part.visual.vertex_attributes:
            color = color * unit_values(part.visual.vertex_attributes["color"])[:, :3]
    elif part.visual.kind is not None:
        color = part.visual.vertex_colors[:, :3] / 255
        color = color if gltf else srgb_to_linear(color)
    mesh = from_triangles(np.asarray(part.vertices), np.asarray(part.faces), color)
    # A file without normals is flat-shaded, by the glTF specification and by custom for OBJ.
    if "vertex_normals" in part._cache:
        mesh, corners = (
            replace(mesh, normals=np.asarray(part.vertex_normals)),
            np.arange(len(mesh.positions)),
        )
    else:
        mesh, corners = mesh.faceted(), mesh.triangles.ravel()
    if image is None or part.visual.uv is None:
        return mesh
    albedo = as_texture(np.asarray(image.convert("RGB")))
    return replace(mesh, uvs=np.asarray(part.visual.uv)[corners], albedo=albedo)


def read_meshes(path: Path, up: str) -> list[Mesh]:
    """Each part of a glTF or OBJ file, placed as the file has it and turned so that z is up."""
    import trimesh

    try:
        scene = trimesh.load_scene(path, process=False)
    except Exception as error:  # trimesh passes on whatever its parsers raise.
        raise ValueError(f"{path} cannot be read as a mesh: {error!r}") from None
    upright = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if up == "y" else np.eye(3)
    meshes = []
    for node in sorted(scene.graph.nodes_geometry, key=lambda node: str(scene.graph[node][1])):
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            mesh = _from_trimesh(part, gltf=path.suffix.lower() != ".obj")
            linear = upright @ matrix[:3, :3]
            positions = mesh.positions @ linear.T + upright @ matrix[:3, 3]
            normals = unit(mesh.normals @ np.linalg.pinv(linear))
            meshes.append(replace(mesh, positions=positions, normals=normals))
    if not meshes:
        raise ValueError(f"{path} has no triangles")
    return meshes
