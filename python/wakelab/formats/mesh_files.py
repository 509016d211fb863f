"""Users' glTF and OBJ files, as meshes."""

import io
import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, UnidentifiedImageError

from wakelab.content.mesh import Array, Mesh, from_triangles, unit, vertex_colors
from wakelab.formats.images import (
    IMAGE_SUFFIXES,
    MAX_TEXTURE_SIZE,
    as_texture,
    check_image_size,
    srgb_to_linear,
    unit_values,
)
from wakelab.formats.saving import check_file_size


def _load(path: Path) -> Any:
    """Warns of each material and texture that trimesh would leave out without a word."""
    import trimesh

    faults = []

    class Resolver(trimesh.resolvers.FilePathResolver):
        def get(self, name: str) -> Any:
            try:
                if (beside := path.parent / name).is_file():
                    check_file_size(name, beside.stat().st_size)
                content = super().get(name)
                if Path(name).suffix.lower() in IMAGE_SUFFIXES:
                    Image.open(io.BytesIO(content))
            except UnidentifiedImageError:
                faults.append(f"{name}, which is not an image that a mesh can use")
            except (OSError, ValueError) as error:
                faults.append(f"{name}: {error!r}")
                raise
            return content

    check_file_size(path, path.stat().st_size)
    try:
        scene = trimesh.load_scene(path, resolver=Resolver(str(path)), process=False)
    except Exception as error:  # trimesh passes on whatever its parsers raise.
        raise ValueError(f"{path} cannot be read as a mesh: {error!r}") from None
    for fault in faults:
        warnings.warn(f"{path} is drawn without {fault}", stacklevel=1)
    return scene


def _albedo(image: Image.Image) -> Array:
    """From the image that trimesh has opened, and not yet decoded."""
    check_image_size("its texture", *image.size, MAX_TEXTURE_SIZE)
    # Pillow would clip 16 bits of gray to 8, not scale them.
    return as_texture(np.asarray(image if image.mode == "I;16" else image.convert("RGB")))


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
    positions, triangles = np.asarray(part.vertices), np.asarray(part.faces)
    if triangles.min() < 0 or triangles.max() >= len(positions):
        raise ValueError("a triangle has a vertex that the file does not")
    colors = vertex_colors(positions, color)
    corners: Any = slice(None)
    # A file without normals is flat-shaded, by the glTF specification and by custom for OBJ.
    if "vertex_normals" in part._cache:
        mesh = Mesh(positions, np.asarray(part.vertex_normals), colors, triangles)
    else:
        corners = triangles.ravel()
        mesh = from_triangles(positions[corners], None, colors[corners])
    if image is None or part.visual.uv is None:
        return mesh
    return replace(mesh, uvs=np.asarray(part.visual.uv)[corners], albedo=_albedo(image))


def read_meshes(path: Path, up: str) -> list[Mesh]:
    """Each part of a glTF or OBJ file, placed as the file has it and turned so that z is up."""
    import trimesh

    scene = _load(path)
    upright = np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]) if up == "y" else np.eye(3)
    meshes = []
    for node in sorted(scene.graph.nodes_geometry, key=lambda node: str(scene.graph[node][1])):
        matrix, name = scene.graph[node]
        part = scene.geometry[name]
        if isinstance(part, trimesh.Trimesh) and len(part.faces):
            try:
                mesh = _from_trimesh(part, gltf=path.suffix.lower() != ".obj")
            except (ValueError, OSError) as error:
                raise ValueError(f"{path}: {error}") from None
            linear = upright @ matrix[:3, :3]
            positions = mesh.positions @ linear.T + upright @ matrix[:3, 3]
            normals = unit(mesh.normals @ np.linalg.pinv(linear))
            meshes.append(replace(mesh, positions=positions, normals=normals))
    if not meshes:
        raise ValueError(f"{path} has no triangles")
    return meshes
