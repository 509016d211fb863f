"""Names for the keys of a scene's parts: "mover.0.speed" for one mover, "mover.speed" for all."""

from collections.abc import Mapping
from typing import Any, NamedTuple, Self

from pydantic import ValidationError

from wakelab.bindings.parameters import unknown
from wakelab.schema.boundaries import Current, Obstacles
from wakelab.schema.description import KINDS, Description
from wakelab.schema.parts import Water
from wakelab.schema.values import Model, explain

# A scene has at most one of each map, so their keys take no index.
MAPS: dict[str, type[Model]] = {"current": Current, "obstacles": Obstacles}
MODELS = MAPS | KINDS


class PartKey(NamedTuple):
    kind: str
    place: int | None  # Among the parts of its kind, or None for all of them.
    key: str

    @classmethod
    def parse(cls, name: str) -> Self:
        kind, *middle, key = name.split(".")
        if kind not in MODELS:
            raise TypeError(f"{name}: {unknown('kind of part', kind, MODELS)}")
        # Water also takes the parameters of shaders, which only a study's own table knows.
        if kind != "water" and key not in (known := MODELS[kind].known_keys()):
            raise TypeError(f"{name}: {unknown(f'{kind} key', key, known)}")
        if not middle:
            return cls(kind, None, key)
        if kind in MAPS:
            raise TypeError(f"{name}: there is only one {kind} table, so write {kind}.{key}")
        if not middle[0].isdecimal() or middle != [str(int(middle[0]))]:
            raise TypeError(f"{name}: write {kind}.0.{key} for the first, or {kind}.{key} for all")
        return cls(kind, int(middle[0]), key)

    def __str__(self) -> str:
        return ".".join(str(word) for word in self if word is not None)

    def places(self, description: Description) -> range:
        """The indices of the parts that it names in a scene, which must have one."""
        found = getattr(description, self.kind)
        count = int(found is not None) if self.kind in MAPS else len(found)
        if not count:
            raise ValueError(f"it has no {self.kind}, so {self} would change nothing")
        if self.place is None:
            return range(count)
        if self.place >= count:
            raise ValueError(f"it has no {self}: its last is {self.kind}.{count - 1}")
        return range(self.place, self.place + 1)


def is_part_key(name: str) -> bool:
    return "." in name


def flattened(settings: Mapping[str, Any]) -> dict[str, Any]:
    """Gives nested keys their dotted names: {"mover": {0: {"speed": 2}}} has "mover.0.speed"."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        # A dict that is the value of anything but a camera can only be a table of keys.
        nested = isinstance(value, Mapping) and value and name != "camera"
        found = flattened({f"{name}.{k}": v for k, v in value.items()}) if nested else {name: value}
        for twice in found.keys() & flat.keys():
            raise ValueError(f"{twice} is given more than once")
        flat |= found
    return flat


def changes_by_part(
    description: Description, settings: Mapping[str, Any]
) -> dict[tuple[str, int], dict[str, Any]]:
    """The new values of each part, by its kind and index. A key for one wins over a key for all."""
    keys = [PartKey.parse(name) for name in settings if is_part_key(name)]
    changes: dict[tuple[str, int], dict[str, Any]] = {}
    for key in sorted(keys, key=lambda key: key.place is not None):
        for place in key.places(description):
            changes.setdefault((key.kind, place), {})[key.key] = settings[str(key)]
    return changes


def body_parameters(description: Description, settings: Mapping[str, Any]) -> dict[int, Any]:
    """The parameters that `settings` give to bodies of water, by each body's index."""
    return {
        place: {key: value for key, value in values.items() if key not in Water.model_fields}
        for (kind, place), values in changes_by_part(description, settings).items()
        if kind == "water"
    }


def with_part_keys(description: Description, settings: Mapping[str, Any]) -> Description:
    """A copy of a scene in which the parts have the keys that are among `settings`."""
    for (kind, place), values in changes_by_part(description, settings).items():
        old = getattr(description, kind)
        try:
            part = MODELS[kind].model_validate(dict(old if kind in MAPS else old[place]) | values)
        except ValidationError as error:
            raise ValueError(f"{kind}: {explain(error)}") from None
        new = part if kind in MAPS else (*old[:place], part, *old[place + 1 :])
        description = description.model_copy(update={kind: new})
    return description
