"""A look: a scene as its file has it, and the user's edits on top of that.

The two are kept apart, so a reload replaces the one and keeps the other. A look never changes, so
undoing an edit is going back to an earlier look.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from wakelab.bindings.parameters import Parameter, parameters
from wakelab.schema.boundaries import Current, Stroke
from wakelab.schema.description import Description
from wakelab.schema.parts import Water
from wakelab.shaders.shader import KINDS, Shader, shaders_among
from wakelab.study.provenance import scene_digest


class Key(NamedTuple):
    """A parameter of the whole scene, or of one body of water."""

    name: str
    body: int | None = None
    shader: str = ""  # The name of the one that declares it, since two may use the same word.

    def __str__(self) -> str:
        return self.name if self.body is None else f"{self.name} of body {self.body}"


def keyed(values: Mapping[str, Any], body: int | None = None) -> dict[Key, Any]:
    """Values by name, as the scene or a body holds them, under their keys."""
    owners = {
        name: each.name for each in shaders_among(values.values()) for name in each.parameters
    }
    return {Key(name, body, owners.get(name, "")): value for name, value in values.items()}


def _with_overrides(body: Water, overrides: dict[str, Any]) -> Water:
    return Water(**{key: getattr(body, key) for key in Water.model_fields}, **overrides)


@dataclass(frozen=True, eq=False)
class Look:
    base: Description
    content: str  # Looks with the same digest differ only in parameters and strokes.
    settings: Mapping[Key, Any] = field(default_factory=dict)
    strokes: tuple[Stroke, ...] = ()

    @classmethod
    def of(cls, base: Description) -> Self:
        """A look with no edits. This reads the files that the scene names."""
        bare = {
            "parameters": {},
            "time": 0.0,
            "water": tuple(_with_overrides(body, {}) for body in base.water),
            "current": (base.current or Current()).model_copy(update={"strokes": ()}),
        }
        return cls(base, scene_digest(base.model_copy(update=bare)))

    @cached_property
    def unedited(self) -> Self:
        return replace(self, settings={}, strokes=())

    def with_settings(self, settings: Mapping[Key, Any]) -> Self:
        """A value that the file has too is no edit, so it goes on following the file."""
        merged = replace(self, settings={**self.settings, **settings})
        stored = {key: row.default for key, row in merged.declared.items()} | self.unedited.values
        return merged.without(key for key, value in settings.items() if value == stored.get(key))

    def without(self, keys: Iterable[Key]) -> Self:
        dropped = set(keys)
        return replace(self, settings={k: v for k, v in self.settings.items() if k not in dropped})

    @cached_property
    def _given(self) -> dict[Key, Any]:
        bodies = self.base.water
        given = keyed(self.base.parameters)
        for index, body in enumerate(bodies):
            given |= keyed(body.overrides, index)
        places = (None, *range(len(bodies)))
        return given | {key: value for key, value in self.settings.items() if key.body in places}

    @cached_property
    def shaders(self) -> dict[Key, Shader]:
        return {key: value for key, value in self._given.items() if isinstance(value, Shader)}

    @cached_property
    def declared(self) -> dict[Key, Parameter]:
        """The parameters of its shaders."""
        return {
            Key(name, key.body, shader.name): row
            for key, shader in self.shaders.items()
            for name, row in shader.parameters.items()
        }

    def row(self, key: Key) -> Parameter:
        return self.declared[key] if key.shader else parameters()[key.name]

    @cached_property
    def values(self) -> dict[Key, Any]:
        """Every parameter of the scene and of the shaders, and those that the bodies override."""
        values: dict[Key, Any] = {Key(name): row.default for name, row in parameters().items()}
        values |= {key: value for key, value in self._given.items() if not key.shader}
        for key, row in self.declared.items():
            values[key] = row.default
            # An edited shader may no longer allow the value, and then its default holds.
            with suppress(ValueError):
                values[key] = row.validated(self._given.get(key, row.default))
        return values

    def value(self, key: Key) -> Any:
        """A body has the scene's value unless it overrides that."""
        return self.values.get(key, self.values.get(Key(key.name)))

    def values_of(self, body: int | None) -> dict[str, Any]:
        return {key.name: value for key, value in self.values.items() if key.body == body}

    def shading(self, body: int | None = None) -> dict[str, Any]:
        return {kind: self.value(Key(kind, body)) for kind in KINDS}

    @cached_property
    def programs(self) -> list[dict[str, Any]]:
        """Each pair of a material and a lighting that has to be compiled."""
        pairs = map(self.shading, (None, *range(len(self.base.water))))
        return [pair for pair in pairs if shaders_among(pair.values())]

    @cached_property
    def current(self) -> Current | None:
        if not self.strokes:
            return self.base.current
        stored = self.base.current or Current()
        return stored.model_copy(update={"strokes": stored.strokes + self.strokes})

    @property
    def all_strokes(self) -> tuple[Stroke, ...]:
        return self.current.strokes if self.current else ()

    @cached_property
    def description(self) -> Description:
        water = (_with_overrides(b, self.values_of(i)) for i, b in enumerate(self.base.water))
        return self.base.holding_camera([key.name for key in self.settings]).model_copy(
            update={
                "parameters": self.values_of(None),
                "water": tuple(water),
                "current": self.current,
            }
        )

    def differences(self, other: "Look") -> list[Key]:
        """The keys whose values differ, or that only one of the two has."""
        ours, theirs = self.values, other.values
        return [key for key in ours | theirs if ours.get(key) != theirs.get(key)]

    @cached_property
    def changed(self) -> list[Key]:
        """The keys whose values are the user's, and not the file's."""
        different = self.differences(self.unedited)
        return [key for key in different if key in self.settings and key in self.values]

    def original(self, key: Key) -> Any:
        """The value that a reset would give."""
        return self.without([key]).value(key) if key in self.settings else self.value(key)

    def matches(self, other: "Look") -> bool:
        ours, theirs = ((look.content, look.values, look.all_strokes) for look in (self, other))
        return ours == theirs
