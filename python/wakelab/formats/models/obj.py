"""Wavefront OBJ files and their MTL materials."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

import numpy as np
import tinyobjloader
from PIL import Image

from wakelab.content.mesh import Array, Mesh, Style, vertex_colors
from wakelab.formats.images import srgb_to_linear
from wakelab.formats.models.assets import Assets, find_file, read_file
from wakelab.formats.models.geometry import check_elements, check_indices, emitting, posed

_GRAY = (0.6, 0.6, 0.6)
_OMITTED_MAPS = {
    "bump_texname": "bump maps",
    "normal_texname": "normal maps",
    "displacement_texname": "displacement maps",
    "emissive_texname": "emissive textures",
}


def _text(content: bytes) -> str:
    return re.sub(r"\\[ \t]*\r?\n", " ", content.decode("utf-8-sig", "replace"))


def _libraries(text: str, assets: Assets) -> Iterator[str]:
    """The text of each MTL file that a model names. A line has one name, or several."""
    for line in dict.fromkeys(re.findall(r"mtllib[ \t]+(\S[^\r\n]*)", text)):
        for name in re.split(r"(?i)(?<=\.mtl)\s+", line.strip()):
            try:
                path = find_file(assets.folder, name.strip('"').replace("\\ ", " "))
                library = _text(read_file(path))
            except OSError as error:
                assets.omit(f"{name}: {error!r}")
                continue
            # tinyobjloader passes on whole only the lines that it does not know. So each material
            # gains a line with its folder, and three of its own lines gain a second name.
            folder = quote(os.fsencode(path.parent))
            library = re.sub(r"(?m)^[ \t]*(newmtl\s.*)", rf"\1\nfolder {folder}", library)
            yield re.sub(r"(?m)^[ \t]*((Kd|Ke|map_Kd)\s.*)", r"\1\nwritten_\1", library)


def _numbers(text: str, default: tuple[float, ...]) -> Array:
    """The numbers that a text starts with, and the default's for those that it lacks."""
    found = re.match(r"(\s*[-+]?[\d.]+(e[-+]?\d+)?(?!\S))*", text, re.IGNORECASE)
    given = [float(word) for word in found[0].split()] if found else []
    return np.array([*given, *default[len(given) :]][: len(default)])


def _image(material: Any, name: str, assets: Assets) -> Array | None:
    if not name:
        return None
    name = name.strip().strip('"')
    folder = Path(os.fsdecode(unquote_to_bytes(material.GetCustomParameter("folder"))))
    return assets.image(name, lambda: read_file(find_file(folder, name)))


def _with_mask(image: Array | None, mask: Array) -> Array:
    """Takes alpha from a mask's own alpha if it has any, and otherwise from its gray."""
    alpha = mask[..., 3] if mask[..., 3].min() < 255 else mask[..., 1]
    if image is None:
        image = np.full_like(mask, 255)
    return np.dstack(
        [image[..., :3], np.asarray(Image.fromarray(alpha).resize(image.shape[1::-1]))]
    )


def _painted(mesh: Mesh, material: Any, assets: Assets) -> Mesh:
    def written(key: str) -> str:
        return str(material.GetCustomParameter(f"written_{key}"))

    for key, what in _OMITTED_MAPS.items():
        if getattr(material, key):
            assets.omit(what)
    if material.dissolve < 1:
        assets.omit("partial transparency")
    names = material.diffuse_texname, material.alpha_texname
    image, mask = map(partial(_image, material, assets=assets), names)
    if mesh.uvs is None and (image is not None or mask is not None):
        assets.omit("the textures of faces that have no texture coordinates")
        image = mask = None
    base = (
        np.ones(3) if image is not None else np.array(material.diffuse if written("Kd") else _GRAY)
    )
    emission = np.zeros(3) if material.emissive_texname else _numbers(written("Ke"), (0, 0, 0))
    color = emitting(base, emission.clip(0))
    mesh = replace(
        mesh, colors=vertex_colors(mesh.positions, [0, 0, 0, color[3]]) + mesh.colors * color
    )
    if mask is not None:
        image = _with_mask(image, mask)
    if image is None or mesh.uvs is None:
        return replace(mesh, uvs=None)
    options = f" {written('map_Kd')}"
    scale = _numbers(options.partition(" -s ")[2], (1, 1))
    offset = _numbers(options.partition(" -o ")[2], (0, 0))
    style = Style(
        wrap=("clamp", "clamp") if " -clamp on" in options else ("repeat", "repeat"),
        alpha_cutoff=0 if mask is None else 0.5,
    )
    albedo = assets.albedo(names, image, style)
    return replace(mesh, uvs=mesh.uvs * scale + offset, albedo=albedo, style=style)


def _lookup(values: Array, indices: Array) -> Array:
    """Rows of `values`, and zeros where there is no such row, as exporters often leave it."""
    present = (indices >= 0) & (indices < len(values))
    found = np.zeros((len(indices), values.shape[1]))
    found[present] = values[indices[present]]
    return found


def _colors(written: Array) -> Array | None:
    """Linear vertex colors, or None if the file has none. A lone fourth number is a weight."""
    if (written[:, 1:] == 1).all():
        return None
    return srgb_to_linear(np.clip(written / (255 if written.max() > 2 else 1), 0, 1))


def _parsed(text: str, libraries: str) -> Any:
    """tinyobjloader triangulates without checking indices, so a first pass only checks them."""
    config = tinyobjloader.ObjReaderConfig()
    for config.triangulate in (False, True):
        reader = tinyobjloader.ObjReader()
        if not reader.ParseFromString(text, libraries, config):
            raise ValueError(reader.Error().strip())
        if re.search("Vertex indices out of bounds|invalid vertex index", reader.Warning()):
            raise ValueError("a face has a vertex that the file does not")
    return reader


def read_model(content: bytes, assets: Assets, upright: Array) -> list[Mesh]:
    text = _text(content)
    reader = _parsed(text, "\n".join(_libraries(text, assets)))
    if not assets.omitted:
        for name in re.findall(r"material \[ '(.+)' \] not found", reader.Warning()):
            assets.omit(f"the material {name}, which is in no MTL file")

    # tinyobjloader's numpy_* methods give wrong strides under NumPy 2, so lists are read instead.
    given, materials = reader.GetAttrib(), reader.GetMaterials()
    positions, normals = np.reshape(given.vertices, (-1, 3)), np.reshape(given.normals, (-1, 3))
    uvs, colors = np.reshape(given.texcoords, (-1, 2)), _colors(np.reshape(given.colors, (-1, 3)))
    faces, used = [np.empty((0, 3, 3), int)], []
    for shape in reader.GetShapes():
        if shape.lines.num_line_vertices or shape.points.indices:
            assets.omit("points and lines")
        part = shape.mesh
        indices = part.vertex_indices(), part.normal_indices(), part.texcoord_indices()
        faces.append(np.array(indices, int).T.reshape(-1, 3, 3))
        used += part.material_ids
    check_elements(len(used))

    meshes, order = [], np.argsort(used, kind="stable")
    indices_used, starts = np.unique(np.array(used, int)[order], return_index=True)
    groups = np.split(np.concatenate(faces)[order], starts)[1:]
    for index, group in zip(indices_used, groups, strict=True):
        corners, triangles = _distinct(group.reshape(-1, 3))
        check_indices(corners[:, 0], len(positions))
        points = positions[corners[:, 0]]
        plain = _GRAY if index < 0 else (1, 1, 1)
        mesh = Mesh(
            points,
            _lookup(normals, corners[:, 1]),
            vertex_colors(points, plain if colors is None else colors[corners[:, 0]]),
            triangles.reshape(-1, 3),
        )
        if index >= 0:
            if 0 <= corners[:, 2].max() < len(uvs):
                mesh = replace(mesh, uvs=_lookup(uvs, corners[:, 2]))
            mesh = _painted(mesh, materials[index], assets)
        meshes.append(posed(mesh, upright[None, None, :3]))
    return meshes


def _distinct(corners: Array) -> tuple[Array, Array]:
    """The distinct rows, and the index among them of each row."""
    order = np.lexsort(corners.T[::-1])
    ordered = corners[order]
    first = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    indices = np.empty(len(corners), int)
    indices[order] = np.cumsum(first) - 1
    return ordered[first], indices
