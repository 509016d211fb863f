"""Writes a mesh as a binary glTF file."""

import numpy as np
import pygltflib as gltf

from wakelab.content.mesh import Array, Mesh


def _y_up(vectors: Array) -> Array:
    """glTF has +X east, +Y up and +Z south, whatever the engine."""
    return np.asarray(vectors[:, [0, 2, 1]] * (1, 1, -1), "<f4")


def glb_bytes(mesh: Mesh, name: str, origin: Array) -> bytes:
    """The mesh must have `uvs`. Its node lies at `origin`, so that its floats stay precise."""
    assert mesh.uvs is not None
    positions = _y_up(mesh.positions - origin)
    arrays = {
        "POSITION": positions,
        "NORMAL": _y_up(mesh.normals),
        "TEXCOORD_0": np.asarray(mesh.uvs * (1, -1) + (0, 1), "<f4"),  # v = 0 at an image's top.
    }
    blocks = [*arrays.values(), mesh.triangles.astype("<u4").ravel()]
    offsets = np.cumsum([0, *(block.nbytes for block in blocks)]).tolist()
    accessors = [
        gltf.Accessor(
            bufferView=index,
            componentType=gltf.FLOAT,
            count=len(array),
            type=f"VEC{array.shape[1]}",
        )
        for index, array in enumerate(arrays.values())
    ]
    accessors[0].min, accessors[0].max = positions.min(0).tolist(), positions.max(0).tolist()
    accessors.append(
        gltf.Accessor(
            bufferView=3, componentType=gltf.UNSIGNED_INT, count=blocks[3].size, type="SCALAR"
        )
    )
    attributes = gltf.Attributes(**{key: index for index, key in enumerate(arrays)})
    document = gltf.GLTF2(
        asset=gltf.Asset(generator="wakelab"),
        scene=0,
        scenes=[gltf.Scene(nodes=[0])],
        nodes=[gltf.Node(name=name, mesh=0, translation=[origin[0], origin[2], -origin[1]])],
        meshes=[
            gltf.Mesh(name=name, primitives=[gltf.Primitive(attributes=attributes, indices=3)])
        ],
        accessors=accessors,
        bufferViews=[
            gltf.BufferView(
                buffer=0,
                byteOffset=offset,
                byteLength=block.nbytes,
                target=gltf.ARRAY_BUFFER if block.ndim > 1 else gltf.ELEMENT_ARRAY_BUFFER,
            )
            for offset, block in zip(offsets, blocks, strict=False)
        ],
        buffers=[gltf.Buffer(byteLength=offsets[-1])],
    )
    document.set_binary_blob(b"".join(block.tobytes() for block in blocks))
    return b"".join(document.save_to_bytes())
