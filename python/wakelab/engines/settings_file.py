"""The one settings.json that all the exports in a folder share."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from wakelab.formats.sidecar import read_json

# These say when an export was made and where the window was. Each map's sidecar has its own.
_MOMENT = ("time", "grid.center")
_MOST_NAMED = 4


def _differences(stored: Any, wanted: Any, path: str = "") -> Iterator[str]:
    """The keys whose values differ. One that only another version of wakelab has does not count."""
    if isinstance(stored, dict) and isinstance(wanted, dict):
        for key in filter(stored.__contains__, wanted):
            yield from _differences(stored[key], wanted[key], f"{path}.{key}".lstrip("."))
    elif isinstance(stored, list) and isinstance(wanted, list) and len(stored) == len(wanted):
        for one, other in zip(stored, wanted, strict=True):
            yield from _differences(one, other, path)
    elif stored != wanted and path not in _MOMENT:
        yield path


def already_saved(path: Path, settings: dict[str, Any]) -> bool:
    """Whether a file has these settings. One that has anything else is refused."""
    if not path.is_file():
        return False
    try:
        stored = read_json(path)
    except ValueError:
        stored = None
    if not isinstance(stored, dict) or stored.get("format") != settings["format"]:
        cause = "It does not hold wakelab's settings"
    elif keys := list(dict.fromkeys(_differences(stored, settings))):
        # The preset changes most of the other values, so it is named alone.
        keys = ["preset"] if "preset" in keys else keys
        more = f" and {len(keys) - _MOST_NAMED} more" * (len(keys) > _MOST_NAMED)
        cause = f"It differs from this export in {', '.join(keys[:_MOST_NAMED])}{more}"
    else:
        return True
    raise FileExistsError(
        f"{path} exists: give --overwrite (overwrite=True) to replace it, or use another folder. "
        f"{cause}"
    )
