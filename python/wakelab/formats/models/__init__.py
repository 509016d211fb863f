"""Users' glTF and OBJ files, as meshes.

Libraries parse and decompress the files. This package does what a viewer does with the result: it
poses the nodes, and turns materials into what the renderer draws.
"""

import warnings
from pathlib import Path

import numpy as np

from wakelab.content.mesh import Mesh
from wakelab.formats.models.assets import Assets, read_file

_Y_UP = np.array([[1.0, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])


def read_meshes(path: Path, up: str) -> list[Mesh]:
    """Each part of a model in its rest pose, turned so that z is up.

    One warning lists everything in the file that would show in a viewer and is left out.
    """
    if path.suffix.lower() == ".obj":
        from wakelab.formats.models.obj import read_model
    else:
        from wakelab.formats.models.gltf import read_model

    content, assets = read_file(path), Assets(path.parent)
    try:
        with np.errstate(all="ignore"):
            meshes = read_model(content, assets, _Y_UP if up == "y" else np.eye(4))
    except (ValueError, OSError) as error:
        raise ValueError(f"{path} cannot be read as a mesh: {error}") from None
    except Exception as error:  # A value of the wrong type can fail anywhere, in any way.
        raise ValueError(f"{path} cannot be read as a mesh: it is damaged ({error!r})") from None
    omitted = "; ".join(assets.omitted)
    if not meshes:
        raise ValueError(f"{path} has no triangles" + (omitted and f" (left out: {omitted})"))
    if omitted:
        warnings.warn(f"{path} is drawn without {omitted}", stacklevel=1)
    return meshes
