"""Turns a glTF material into vertex colors, a texture and a style."""

from dataclasses import replace
from typing import Any

import numpy as np
import pygltflib

from wakelab.content.mesh import Array, Mesh, Style, Wrap
from wakelab.formats.models.geometry import emitting
from wakelab.formats.models.gltf_data import Document, extension

_WRAPS: dict[int, Wrap] = {pygltflib.CLAMP_TO_EDGE: "clamp", pygltflib.MIRRORED_REPEAT: "mirror"}
_SOURCES = ("EXT_texture_webp", "EXT_texture_avif", "KHR_texture_basisu")


def _reference(info: Any) -> dict[str, Any] | None:
    """A textureInfo as a dictionary, which is how an extension has it."""
    return info if info is None or isinstance(info, dict) else vars(info)


def _base(material: Any) -> tuple[Array, dict[str, Any] | None]:
    """The RGBA factor and the texture of the base color."""
    pbr = material.pbrMetallicRoughness or pygltflib.PbrMetallicRoughness()
    factor, texture = pbr.baseColorFactor, pbr.baseColorTexture
    if (older := extension(material, "KHR_materials_pbrSpecularGlossiness")) is not None:
        factor, texture = older.get("diffuseFactor"), older.get("diffuseTexture")
    return np.clip([*(factor or [1, 1, 1]), 1.0][:4], 0, 1), _reference(texture)


def _note_shading(document: Document, material: Any) -> None:
    """Meshes are matte, so this records what would look otherwise in a viewer."""
    pbr = material.pbrMetallicRoughness or pygltflib.PbrMetallicRoughness()
    for present, what in (
        (material.normalTexture, "normal maps"),
        (material.occlusionTexture, "occlusion maps"),
        (pbr.metallicRoughnessTexture, "metallic-roughness maps"),
        (pbr.metallicFactor > 0.5 > pbr.roughnessFactor, "the shine of metal"),
    ):
        if present:
            document.assets.omit(what)


def _source(document: Document, reference: dict[str, Any] | None) -> int | None:
    """The index of the image that a texture shows."""
    if reference is None:
        return None
    texture = document.item("textures", reference["index"])
    others = [given["source"] for name in _SOURCES if (given := extension(texture, name))]
    return next((index for index in (texture.source, *others) if index is not None), None)


def _image(document: Document, source: int) -> Array | None:
    image = document.item("images", source)
    embedded = not image.uri or image.uri.startswith("data:")
    name = f"images[{source}] ({image.mimeType or 'embedded'})" if embedded else image.uri
    return document.assets.image(
        name,
        lambda: (
            document.read_uri(image.uri) if image.uri else document.view(image.bufferView).tobytes()
        ),
    )


def _uvs(reference: dict[str, Any], attributes: dict[str, Array]) -> Array | None:
    """Texture coordinates after KHR_texture_transform, with v running up as a mesh's does."""
    moved = (reference.get("extensions") or {}).get("KHR_texture_transform", {})
    given = attributes.get(f"TEXCOORD_{moved.get('texCoord', reference.get('texCoord') or 0)}")
    if given is None:
        return None
    cos, sin = np.cos(moved.get("rotation", 0)), np.sin(moved.get("rotation", 0))
    turned = (given * np.array(moved.get("scale", 1.0))) @ np.array([[cos, -sin], [sin, cos]])
    return np.asarray(np.nan_to_num((turned + moved.get("offset", 0)) * (1, -1) + (0, 1)))


def _sampling(document: Document, reference: dict[str, Any]) -> dict[str, Any]:
    index = document.item("textures", reference["index"]).sampler
    sampler = pygltflib.Sampler() if index is None else document.item("samplers", index)
    return {
        "wrap": (_WRAPS.get(sampler.wrapS, "repeat"), _WRAPS.get(sampler.wrapT, "repeat")),
        "nearest": sampler.magFilter == pygltflib.NEAREST,
    }


def _cutoff(document: Document, material: Any, alpha: float, image: Array | None) -> float:
    """The least texture alpha that is drawn. Above 1, nothing is."""
    if material.alphaMode == "MASK":
        cutoff = 0.5 if material.alphaCutoff is None else material.alphaCutoff
        return cutoff / max(alpha, 1e-9)
    if material.alphaMode != "BLEND":
        return 0
    if alpha == 0:
        return np.inf
    alphas = np.array([255]) if image is None else document.assets.alphas(image)
    if alpha < 1 or ((alphas > 0) & (alphas < 255)).any():
        document.assets.omit("partial transparency (alphaMode BLEND is drawn as a mask)")
    return float(max(alphas.max(), 1) / 510) if alphas.min() < 255 else 0


def painted(
    document: Document, index: int | None, mesh: Mesh, attributes: dict[str, Array]
) -> Mesh | None:
    """Gives a mesh its material, or returns None if that hides all of it."""
    material = pygltflib.Material() if index is None else document.item("materials", index)
    factor, reference = _base(material)
    unlit = extension(material, "KHR_materials_unlit") is not None
    strength = extension(material, "KHR_materials_emissive_strength") or {}
    emission = np.clip(material.emissiveFactor or [0.0] * 3, 0, 1) * strength.get(
        "emissiveStrength", 1
    )
    emissive = _reference(material.emissiveTexture)
    if unlit:
        emission *= 0
    elif emission.any() and not factor[:3].any() and emission.max() <= 1:
        factor[:3], reference, unlit, emission = emission, emissive or reference, True, emission * 0
    else:
        _note_shading(document, material)
        if emission.any() and _source(document, emissive) not in (
            None,
            _source(document, reference),
        ):
            document.assets.omit("emissive textures")
            emission *= 0

    source = _source(document, reference)
    image = None if source is None else _image(document, source)
    uvs = None if reference is None or image is None else _uvs(reference, attributes)
    if image is not None and uvs is None:
        document.assets.omit("the textures of primitives that have no texture coordinates")
        image = None
    cutoff = _cutoff(document, material, factor[3], image)
    if cutoff > 1:
        return None

    colors = np.tile(emitting(factor[:3], emission), (len(mesh.positions), 1))
    if (tints := attributes.get("COLOR_0")) is not None:
        colors[:, :3] *= np.nan_to_num(tints[:, :3]).clip(0, 1)
        if material.alphaMode in ("MASK", "BLEND") and (tints[:, 3:] < 1).any():
            document.assets.omit("the alpha of vertex colors")
    # Bare triangles, as scans and scripts write them, often have no consistent winding.
    style = Style(one_sided=index is not None and not material.doubleSided, unlit=unlit)
    if image is None or reference is None:
        return replace(mesh, colors=colors, style=style)
    style = replace(style, alpha_cutoff=max(cutoff, 0), **_sampling(document, reference))
    albedo = document.assets.albedo(source, image, style)
    return replace(mesh, colors=colors, style=style, uvs=uvs, albedo=albedo)
