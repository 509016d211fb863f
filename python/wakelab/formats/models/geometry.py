"""Puts a model's triangles in place."""

from dataclasses import replace

import numpy as np

from wakelab.content.mesh import Array, Mesh, from_triangles, unit

MAX_ELEMENTS = 1 << 24  # Vertices or triangles, as in the C library.
MAX_DISTANCE = 1_000_000  # Along each axis, likewise.


def check_elements(count: int) -> None:
    if count > MAX_ELEMENTS:
        raise ValueError(f"it draws more than {MAX_ELEMENTS:,} vertices or triangles")


def check_indices(indices: Array, count: int, what: str = "vertex") -> None:
    if indices.size and (indices.min() < 0 or indices.max() >= count):
        raise ValueError(f"a triangle has a {what} that the file does not")


def with_normals(mesh: Mesh) -> Mesh:
    """Replaces normals that are zero or not finite.

    A mesh that has none is flat-shaded, by the glTF specification and by custom for OBJ.
    """
    valid = np.linalg.norm(mesh.normals, axis=1) > 0
    valid &= np.isfinite(mesh.normals).all(axis=1)
    if valid.all():
        return mesh
    if valid.any():
        smooth = from_triangles(mesh.positions, mesh.triangles, (0, 0, 0)).normals
        return replace(mesh, normals=np.where(valid[:, None], mesh.normals, smooth))
    corners = mesh.triangles.ravel()
    flat = from_triangles(mesh.positions[corners], None, mesh.colors[corners])
    uvs = None if mesh.uvs is None else mesh.uvs[corners]
    return replace(flat, uvs=uvs, albedo=mesh.albedo, style=mesh.style)


def posed(mesh: Mesh, matrices: Array) -> Mesh:
    """Copies of a mesh, from matrices of the shape (copies, 1 or vertices, 3, 4)."""
    linear = matrices[..., :3]
    positions = np.einsum("...ij,...j", linear, mesh.positions) + matrices[..., 3]
    if not abs(positions).max() <= MAX_DISTANCE:
        raise ValueError(f"a vertex is not a finite point within {MAX_DISTANCE:,} of the origin")
    # Cofactors turn normals as the inverse transpose does, and exist even where the scale is 0.
    cofactors = np.cross(np.roll(linear, -1, -2), np.roll(linear, -2, -2))
    mirrored = (cofactors[..., 0, :] * linear[..., 0, :]).sum(-1, keepdims=True) < 0
    normals = np.einsum("...ij,...j", cofactors, mesh.normals) * np.where(mirrored, -1, 1)
    # A mirrored copy's corners are reversed, so that its front stays its front.
    triangles = np.where(
        mirrored.mean(1, keepdims=True) > 0.5, mesh.triangles[:, ::-1], mesh.triangles
    )
    starts = len(mesh.positions) * np.arange(len(matrices))[:, None, None]
    return with_normals(
        replace(
            mesh,
            positions=positions.reshape(-1, 3),
            normals=unit(normals.reshape(-1, 3)),
            triangles=(triangles + starts).reshape(-1, 3),
            colors=np.tile(mesh.colors, (len(matrices), 1)),
            uvs=None if mesh.uvs is None else np.tile(mesh.uvs, (len(matrices), 1)),
        )
    )


def emitting(base: Array, emission: Array) -> Array:
    """The RGB and glow that come closest to a base color plus an emitted one."""
    color = np.maximum(np.clip(base, 0, 1), emission / max(emission.max(), 1))
    return np.append(color, min(emission.sum() / max(color.sum(), 1e-9), 32))
