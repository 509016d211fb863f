"""The material and lighting that a scene, a view or a body has chosen, with their values."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from wakelab.bindings.parameters import Parameter, Value, parameter, parameters, unknown
from wakelab.shaders.shader import KINDS, Shader, shaders_among


def concerns_shaders(name: str) -> bool:
    return name in KINDS or name not in parameters()


def for_the_library(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings without users' shaders and their parameters, which C takes as kernels."""
    return {
        name: value
        for name, value in settings.items()
        if name in parameters() and not (name in KINDS and isinstance(value, Shader))
    }


@dataclass(frozen=True)
class Choices:
    """A value belongs to a shader by its name. So it outlasts an edit of the file or a spell with
    another shader, and never passes to another shader's parameter of the same name."""

    chosen: dict[str, Any] = field(default_factory=dict)  # A name or a Shader, by kind.
    values: dict[tuple[str, str], Value] = field(default_factory=dict)  # By shader and parameter.

    def over(self, base: "Choices") -> "Choices":
        return Choices(base.chosen | self.chosen, base.values | self.values)

    @property
    def rows(self) -> dict[str, Parameter]:
        """The parameters of the chosen shaders."""
        shaders = shaders_among(self.chosen.values())
        return {name: row for shader in shaders for name, row in shader.parameters.items()}

    def _row(self, name: str) -> Parameter:
        if name not in (rows := self.rows):
            raise TypeError(unknown("parameter", name, [*parameters(), *rows]))
        return rows[name]

    def get(self, name: str) -> Any:
        if name in KINDS:
            return self.chosen.get(name, parameter(name).default)
        row = self._row(name)
        # An edit of the shader may have left a value out of range.
        with suppress(ValueError):
            return row.validated(self.values.get((row.group, name), row.default))
        return row.default

    def changed(self, settings: Mapping[str, Any], base: "Choices | None" = None) -> "Choices":
        """Takes those settings that concern shaders. They may be parameters of `base`'s, too."""
        chosen = self.chosen | {
            k: parameter(k).validated(settings[k]) for k in KINDS if k in settings
        }
        in_use = Choices(chosen).over(base or self)
        rows = [in_use._row(name) for name in settings if name not in parameters()]
        values = {(row.group, row.name): row.validated(settings[row.name]) for row in rows}
        return Choices(chosen, self.values | values)


def validated(
    settings: Mapping[str, Any], *, before: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """Checks values of parameters, among them those of the shaders that they name.

    They are added to those `before`, less any of a shader that they replace.
    """
    choices = Choices().changed(before or {}).changed(settings)
    kept = {name for name, row in choices.rows.items() if (row.group, name) in choices.values}
    return {
        name: parameter(name).validated(value) if name in parameters() else choices.get(name)
        for name, value in {**(before or {}), **settings}.items()
        if name in parameters() or name in kept
    }
