"""The one lookup from the name of a setting to what a study knows of it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from wakelab.bindings.parameters import Parameter, parameters, unknown
from wakelab.schema.camera_path import CAMERA
from wakelab.schema.description import checked
from wakelab.study.part_keys import MAPS, MODELS, PartKey, is_part_key
from wakelab.study.part_settings import part_setting
from wakelab.study.setting import Setting


def _validated_camera(value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise ValueError(f"a camera is a dict of {', '.join(CAMERA)}, not {value!r:.60}")
    for key in value.keys() - {"name", *CAMERA}:
        raise TypeError(unknown("camera key", str(key), ["name", *CAMERA]))
    name = {"name": str(value["name"])} if "name" in value else {}
    return name | {key: parameters()[key].validated(value[key]) for key in CAMERA if key in value}


_OTHERS = {
    setting.name: setting
    for setting in (
        Setting("scene", "name", "simulation", str),
        Setting("device", "name", "simulation", str),
        Setting("time", "real", "simulation", lambda value: checked(time=value).time, "s"),
        Setting("camera", "camera", "picture", _validated_camera),
    )
}


@dataclass(frozen=True)
class SettingTable:
    """Every setting that one study can have, by name. An unknown name is a TypeError."""

    declared: tuple[Parameter, ...] = ()  # Parameters that the library's own table lacks.
    has_obstacles: bool = True  # If no scene has any, props cannot change the flow.

    def names(self) -> list[str]:
        """The names of all settings but the keys of parts."""
        return [*parameters(), *(row.name for row in self.declared), *_OTHERS]

    def __getitem__(self, name: str) -> Setting:
        if is_part_key(name):
            key = PartKey.parse(name)
            if key.key in MODELS[key.kind].model_fields:
                return part_setting(key, self.has_obstacles)
            return replace(self[key.key], name=name)  # A water body's own value of a parameter.
        if row := parameters().get(name) or {row.name: row for row in self.declared}.get(name):
            return Setting.of(row)
        if name in _OTHERS:
            return _OTHERS[name]
        if name in MODELS:
            example = f"{name}.KEY" if name in MAPS else f"{name}.KEY or {name}.0.KEY"
            raise TypeError(f"{name} is a part, so name one of its keys, as in {example}")
        keys = [f"{kind}.{key}" for kind, model in MODELS.items() for key in model.model_fields]
        exact = [key for key in keys if key.endswith(f".{name}")]
        if exact:
            raise TypeError(f"unknown parameter {name!r}; did you mean {' or '.join(exact)}?")
        raise TypeError(unknown("parameter", name, [*self.names(), *keys]))

    def flow_of(self, point: dict[str, Any]) -> dict[str, Any]:
        """The settings that shape the flow. Points that agree on them share one simulation."""
        return {name: value for name, value in point.items() if self[name].shapes_flow}

    def parts_of(self, point: dict[str, Any]) -> dict[str, Any]:
        """The settings that parts are built from. Points that agree on them share those parts."""
        return {name: value for name, value in point.items() if self[name].rebuilds}


LIBRARY_SETTINGS = SettingTable()
