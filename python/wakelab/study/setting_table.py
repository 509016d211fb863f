"""The one lookup from the name of a setting to what a study knows of it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

from wakelab.bindings.parameters import Parameter, parameters, unknown
from wakelab.schema.camera_path import CAMERA
from wakelab.schema.description import checked
from wakelab.schema.parts import Water
from wakelab.shaders.shader import KINDS, Shader, chooses_shader, shaders_among
from wakelab.study.part_keys import MAPS, MODELS, PartKey, flattened, is_part_key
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

    shaders: tuple[Shader, ...] = ()  # The users' own. A point holds one by its name.
    has_obstacles: bool = True  # If no scene has any, or shallows, props cannot change the flow.

    @cached_property
    def by_name(self) -> dict[str, Shader]:
        named: dict[str, Shader] = {}
        for shader in self.shaders:
            if (first := named.setdefault(shader.name, shader)) != shader:
                raise ValueError(
                    f"two shaders are named {shader.name}: {first.path} and {shader.path}"
                )
        return named

    @cached_property
    def declared(self) -> dict[str, list[Parameter]]:
        """The shaders' parameters. Several shaders may have one of the same name."""
        rows: dict[str, list[Parameter]] = {}
        for shader in self.by_name.values():
            for name, row in shader.parameters.items():
                rows.setdefault(name, []).append(row)
        return rows

    def resolved(self, point: dict[str, Any]) -> dict[str, Any]:
        """A point with each of its shaders in place of its name, as a Scene takes it."""
        kinds = filter(chooses_shader, point)
        return point | {kind: self.by_name.get(point[kind], point[kind]) for kind in kinds}

    def _choice(self, kind: str, value: Any) -> str:
        name = str(
            parameters()[kind].validated(
                self.by_name.get(value, value) if isinstance(value, str) else value
            )
        )
        if isinstance(value, Shader) and name not in self.by_name:
            raise ValueError(f"give {name} alone, or in a list of the values of {kind}")
        return name

    def _declared_value(self, name: str, value: Any) -> Any:
        """A value must suit every shader that declares the name."""
        first, *_others = (row.validated(value) for row in self.declared[name])
        return first

    def names(self) -> list[str]:
        """The names of all settings but the keys of parts."""
        return [*parameters(), *self.declared, *_OTHERS]

    def __getitem__(self, name: str) -> Setting:
        if is_part_key(name):
            key = PartKey.parse(name)
            if key.key in MODELS[key.kind].model_fields:
                return part_setting(key, self.has_obstacles)
            if key.key not in (known := [*Water.known_keys(), *self.declared]):
                raise TypeError(f"{name}: {unknown('water key', key.key, known)}")
            return replace(self[key.key], name=name)  # A water body's own value of a parameter.
        if name in KINDS:
            return replace(Setting.of(parameters()[name]), validated=partial(self._choice, name))
        if row := parameters().get(name):
            return Setting.of(row)
        if rows := self.declared.get(name):
            return replace(Setting.of(rows[0]), validated=partial(self._declared_value, name))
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


def shaders_in(tables: Iterable[Any]) -> list[Shader]:
    """The shaders among tables of settings, each of which is one value or a list of them."""
    settings = (flattened(table) for table in tables if isinstance(table, Mapping))
    given = (table[name] for table in settings for name in filter(chooses_shader, table))
    return shaders_among(
        each for value in given for each in (value if isinstance(value, Collection) else [value])
    )


LIBRARY_SETTINGS = SettingTable()
