"""The built-in shapes. A seed picks one of a shape's variations."""

from functools import lru_cache
from importlib import import_module

import numpy as np

from wakelab.content.mesh import Mesh
from wakelab.schema.values import SHAPES


@lru_cache(maxsize=256)
def shape(name: str, seed: int) -> Mesh:
    make = getattr(import_module(f"{__name__}.{SHAPES[name]}"), name)
    mesh: Mesh = make(np.random.default_rng(seed))
    return mesh
