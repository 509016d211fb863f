"""A laboratory for real-time stylized water."""

import importlib
from typing import TYPE_CHECKING, Any

from wakelab.flow import Flow
from wakelab.hardware import Device, devices
from wakelab.native import lib, text
from wakelab.table import Parameter, parameters

if TYPE_CHECKING:
    from wakelab.parts import Hill, Lamp, Lanterns, Mover, Prop, Scatter, Terrain, Water
    from wakelab.picture import Image
    from wakelab.scene import Scene
    from wakelab.study.figures import contact_sheet, cost_plot
    from wakelab.study.results import load, scene_at
    from wakelab.study.sweep import sweep

__version__ = text(lib.wake_version())

__all__ = [
    "Device",
    "Flow",
    "Hill",
    "Image",
    "Lamp",
    "Lanterns",
    "Mover",
    "Parameter",
    "Prop",
    "Scatter",
    "Scene",
    "Terrain",
    "Water",
    "contact_sheet",
    "cost_plot",
    "devices",
    "load",
    "parameters",
    "scene_at",
    "sweep",
]

# Imported at first use, so that `import wakelab` costs little more than NumPy.
_LATE = {
    "parts": ("Hill", "Lamp", "Lanterns", "Mover", "Prop", "Scatter", "Terrain", "Water"),
    "picture": ("Image",),
    "scene": ("Scene",),
    "study.figures": ("contact_sheet", "cost_plot"),
    "study.results": ("load", "scene_at"),
    "study.sweep": ("sweep",),
}


def __getattr__(name: str) -> Any:
    for module, names in _LATE.items():
        if name in names:
            return getattr(importlib.import_module(f"wakelab.{module}"), name)
    raise AttributeError(f"module 'wakelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
