"""A laboratory for real-time stylized water."""

import importlib
from typing import TYPE_CHECKING, Any

from wakelab.buffers import Buffer
from wakelab.flow import Flow
from wakelab.gl import GL
from wakelab.hardware import Device, devices
from wakelab.native import GpuLostError, lib, text
from wakelab.table import Parameter, parameters

if TYPE_CHECKING:
    from wakelab import plots
    from wakelab.basin import Current, Obstacles, Stroke
    from wakelab.engines.bake import bake
    from wakelab.engines.export import export
    from wakelab.engines.flow_maps import FlowMap, read_flow_map, write_flow_map
    from wakelab.engines.settings import engine_settings
    from wakelab.parts import Hill, Lamp, Lanterns, Mover, Prop, Scatter, Terrain, Water
    from wakelab.picture import Image
    from wakelab.preview.notebook import explore, view
    from wakelab.riders import Debris, Fish, Plants, Silt, Spray
    from wakelab.scene import Scene
    from wakelab.study.bench import bench
    from wakelab.study.compare import compare
    from wakelab.study.findings import Finding, findings
    from wakelab.study.instructions import instructions
    from wakelab.study.report import report
    from wakelab.study.results import best, load, scene_at, to_csv
    from wakelab.study.sheet import contact_sheet
    from wakelab.study.study_file import read_study
    from wakelab.study.sweep import sweep
    from wakelab.study.timing import Timing

__version__ = text(lib.wake_version())

__all__ = [
    "GL",
    "Buffer",
    "Current",
    "Debris",
    "Device",
    "Finding",
    "Fish",
    "Flow",
    "FlowMap",
    "GpuLostError",
    "Hill",
    "Image",
    "Lamp",
    "Lanterns",
    "Mover",
    "Obstacles",
    "Parameter",
    "Plants",
    "Prop",
    "Scatter",
    "Scene",
    "Silt",
    "Spray",
    "Stroke",
    "Terrain",
    "Timing",
    "Water",
    "bake",
    "bench",
    "best",
    "compare",
    "contact_sheet",
    "devices",
    "engine_settings",
    "explore",
    "export",
    "findings",
    "instructions",
    "load",
    "parameters",
    "plots",
    "read_flow_map",
    "read_study",
    "report",
    "scene_at",
    "sweep",
    "to_csv",
    "view",
    "write_flow_map",
]

# Imported at first use, so that `import wakelab` costs little more than NumPy.
_LATE = {
    "basin": ("Current", "Obstacles", "Stroke"),
    "engines.bake": ("bake",),
    "engines.export": ("export",),
    "engines.flow_maps": ("FlowMap", "read_flow_map", "write_flow_map"),
    "engines.settings": ("engine_settings",),
    "parts": ("Hill", "Lamp", "Lanterns", "Mover", "Prop", "Scatter", "Terrain", "Water"),
    "picture": ("Image",),
    "preview.notebook": ("explore", "view"),
    "riders": ("Debris", "Fish", "Plants", "Silt", "Spray"),
    "scene": ("Scene",),
    "study.bench": ("bench",),
    "study.compare": ("compare",),
    "study.findings": ("Finding", "findings"),
    "study.instructions": ("instructions",),
    "study.report": ("report",),
    "study.results": ("best", "load", "scene_at", "to_csv"),
    "study.sheet": ("contact_sheet",),
    "study.study_file": ("read_study",),
    "study.timing": ("Timing",),
    "study.sweep": ("sweep",),
}


def __getattr__(name: str) -> Any:
    if name == "plots":
        return importlib.import_module("wakelab.plots")
    for module, names in _LATE.items():
        if name in names:
            return getattr(importlib.import_module(f"wakelab.{module}"), name)
    raise AttributeError(f"module 'wakelab' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
