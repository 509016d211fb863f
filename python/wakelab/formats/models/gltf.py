"""A glTF file's scene in its rest pose: nodes, skins, morph targets and instances."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
import pygltflib
from scipy.spatial.transform import Rotation

from wakelab.content.mesh import Array, Mesh
from wakelab.formats.models.assets import Assets
from wakelab.formats.models.geometry import check_elements, check_indices, posed
from wakelab.formats.models.gltf_data import Document, extension
from wakelab.formats.models.gltf_materials import painted

# These are applied, or they change nothing in a matte picture of the rest pose.
_UNDERSTOOD = frozenset(
    """
    EXT_mesh_gpu_instancing EXT_meshopt_compression EXT_texture_avif EXT_texture_webp
    KHR_animation_pointer KHR_draco_mesh_compression KHR_materials_emissive_strength
    KHR_materials_ior KHR_materials_pbrSpecularGlossiness KHR_materials_specular KHR_materials_unlit
    KHR_materials_variants KHR_mesh_quantization KHR_meshopt_compression KHR_node_visibility
    KHR_texture_basisu KHR_texture_transform KHR_xmp KHR_xmp_json_ld
    EXT_instance_features EXT_mesh_features EXT_structural_metadata FB_ngon_encoding
    """.split()  # noqa: SIM905
)
# Without an extension of these families, a model still has its shape.
_OPTIONAL = ("KHR_materials_", "KHR_lights_", "EXT_lights_")
_MOST_REPEATS = 65536


def _check_extensions(document: Document) -> None:
    required = document.root.extensionsRequired or []
    for name in sorted({*(document.root.extensionsUsed or []), *required} - _UNDERSTOOD):
        if name in required and not name.startswith(_OPTIONAL):
            raise ValueError(f"it requires {name}, which is not supported")
        document.assets.omit(name)


def _compose(translations: Any, rotations: Any, scales: Any) -> Array:
    """(n, 4, 4) matrices, from a row of each argument or from one for all."""
    linear = (
        Rotation.from_quat(np.array(rotations, float, ndmin=2)).as_matrix()
        * np.atleast_2d(scales)[:, None]
    )
    translations = np.atleast_2d(translations)
    matrices = np.tile(np.eye(4), (max(len(linear), len(translations)), 1, 1))
    matrices[:, :3, :3], matrices[:, :3, 3] = linear, translations
    return matrices


def _local_matrix(node: Any) -> Array:
    if node.matrix:
        return np.reshape(node.matrix, (4, 4)).T
    matrices = _compose(
        node.translation or [0] * 3, node.rotation or [0, 0, 0, 1], node.scale or [1] * 3
    )
    return np.asarray(matrices[0])


def _descend(
    document: Document, roots: list[int], above: Array, hidden_too: bool
) -> Iterator[tuple[int, Array]]:
    """Each node under the roots, with its matrix in the world."""
    local = cache(lambda index: _local_matrix(document.item("nodes", index)))
    waiting = [(root, above) for root in dict.fromkeys(roots[::-1])]
    # Some exporters give a node several parents, which the specification forbids.
    for _ in range(len(document.root.nodes) + _MOST_REPEATS):
        if not waiting:
            return
        index, parent = waiting.pop()
        node, matrix = document.item("nodes", index), parent @ local(index)
        if hidden_too or (extension(node, "KHR_node_visibility") or {}).get("visible", True):
            yield index, matrix
            waiting += [(child, matrix) for child in reversed(node.children or [])]
        if len(waiting) > len(document.root.nodes) + _MOST_REPEATS:
            break
    raise ValueError(f"a node is its own ancestor, or nodes repeat over {_MOST_REPEATS} times")


def _triangles(mode: int, indices: Array) -> Array:
    if mode == pygltflib.TRIANGLES:
        return indices[: len(indices) // 3 * 3].reshape(-1, 3)
    first = np.arange(max(len(indices) - 2, 0))
    if mode == pygltflib.TRIANGLE_FAN:
        return np.asarray(indices[np.column_stack([first + 1, first + 2, 0 * first])])
    odd = first % 2
    return np.asarray(indices[np.column_stack([first, first + 1 + odd, first + 2 - odd])])


@dataclass(frozen=True)
class _Primitive:
    mesh: Mesh
    attributes: dict[str, Array]
    targets: list[dict[str, int]]
    used: Array | slice  # The rows of its accessors that the mesh has.


def _read_primitive(document: Document, primitive: Any) -> _Primitive | None:
    """A primitive with its material, or None if it draws nothing."""
    mode = pygltflib.TRIANGLES if primitive.mode is None else primitive.mode
    if mode < pygltflib.TRIANGLES:
        document.assets.omit("points and lines")
        return None
    attributes, indices = document.vertices(primitive)
    if not (count := len(attributes.get("POSITION", ()))):
        return None
    if any(len(values) != count for values in attributes.values()):
        raise ValueError("a primitive's attributes have different counts")
    if extension(primitive, "KHR_draco_mesh_compression"):
        mode = pygltflib.TRIANGLES  # A strip is decoded as a list.
    order = np.arange(count) if indices is None else indices.ravel().astype(int)
    triangles = _triangles(mode, order)
    check_indices(triangles, count)
    if not len(triangles):
        return None
    used: Array | slice = slice(None)
    if triangles.size < count:  # Some exporters give every primitive all of a model's vertices.
        used, triangles = np.unique(triangles, return_inverse=True)
        attributes = {name: values[used] for name, values in attributes.items()}
    positions = attributes["POSITION"].astype(float)
    normals = attributes.get("NORMAL", np.zeros_like(positions)).astype(float)
    bare = Mesh(positions, normals, np.empty((0, 4)), triangles)
    mesh = painted(document, primitive.material, bare, attributes)
    return None if mesh is None else _Primitive(mesh, attributes, primitive.targets or [], used)


def _morphed(document: Document, primitive: _Primitive, weights: list[float]) -> Mesh:
    mesh = primitive.mesh
    for target, weight in zip(primitive.targets, weights, strict=False):
        for name, field in (("POSITION", "positions"), ("NORMAL", "normals")):
            if weight and target.get(name) is not None:
                change = float(weight) * document.array(target[name])[primitive.used]
                mesh = replace(mesh, **{field: getattr(mesh, field) + change})
    return mesh


def _joint_matrices(document: Document, index: int, world: dict[int, Array]) -> Array:
    skin = document.item("skins", index)
    joints = np.array([world[joint] for joint in skin.joints])
    if skin.inverseBindMatrices is None:
        return joints
    inverse_binds = document.array(skin.inverseBindMatrices).reshape(-1, 4, 4).swapaxes(1, 2)
    return np.asarray(joints @ inverse_binds[: len(joints)])


def _skinning(joints: Array, attributes: dict[str, Array]) -> Array:
    """A 3x4 matrix for each vertex: its joints' matrices, blended by its weights."""
    sets = [name.removeprefix("JOINTS") for name in attributes if name.startswith("JOINTS_")]
    indices = np.hstack([attributes[f"JOINTS{each}"] for each in sets]).astype(int)
    weights = np.hstack([attributes[f"WEIGHTS{each}"] for each in sets]).astype(float)
    weights[weights.sum(axis=1) == 0, 0] = 1
    weights /= weights.sum(axis=1, keepdims=True)
    indices[weights == 0] = 0
    check_indices(indices, len(joints), "joint")
    blended = np.zeros((len(indices), 3, 4))
    for joint, weight in zip(indices.T, weights.T, strict=True):
        blended += joints[joint, :3] * weight[:, None, None]
    return blended


def _instances(document: Document, node: Any) -> Array:
    given = (extension(node, "EXT_mesh_gpu_instancing") or {}).get("attributes")
    if not given:
        return np.eye(4)[None]
    defaults = {"TRANSLATION": [0] * 3, "ROTATION": [0, 0, 0, 1], "SCALE": [1] * 3}
    return _compose(
        *(document.array(given[name]) if name in given else defaults[name] for name in defaults)
    )


def read_model(content: bytes, assets: Assets, upright: Array) -> list[Mesh]:
    document = Document(content, assets)
    _check_extensions(document)
    root = document.root
    if not root.nodes:  # A library of meshes, with no scene.
        root.nodes, root.scenes = [pygltflib.Node(mesh=i) for i in range(len(root.meshes))], []
    children = {child for node in root.nodes for child in node.children or []}
    tops = [index for index in range(len(root.nodes)) if index not in children]
    shown = document.item("scenes", root.scene or 0).nodes or [] if root.scenes else tops
    nodes = list(_descend(document, shown, upright, hidden_too=False))
    # A skin's joints need not be in the scene that is shown.
    world = dict(_descend(document, tops if root.skins else [], upright, hidden_too=True))

    # Everything is counted before any of it is copied into place.
    read = cache(lambda mesh, index: _read_primitive(document, root.meshes[mesh].primitives[index]))
    drawn, elements = [], np.zeros(2, int)
    for index, matrix in nodes:
        node = root.nodes[index]
        if node.mesh is None:
            continue
        instances = matrix @ _instances(document, node)
        for each in range(len(document.item("meshes", node.mesh).primitives)):
            if primitive := read(node.mesh, each):
                counts = len(primitive.mesh.positions), len(primitive.mesh.triangles)
                elements += len(instances) * np.array(counts)
                check_elements(elements.max())
                drawn.append((node, primitive, instances[:, None, :3]))

    meshes, joints = [], cache(lambda skin: _joint_matrices(document, skin, world))
    for node, primitive, matrices in drawn:
        weights = vars(node).get("weights") or root.meshes[node.mesh].weights or []
        if node.skin is not None and "JOINTS_0" in primitive.attributes:
            # A skinned mesh takes its joints' transforms, and not its own node's.
            matrices = _skinning(joints(node.skin), primitive.attributes)[None]
        meshes.append(posed(_morphed(document, primitive, weights), matrices))
    return meshes
