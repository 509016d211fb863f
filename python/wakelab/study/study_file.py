"""A study as a TOML file, whose keys are the keywords of `wakelab.sweep`."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, field_validator

from wakelab.formats.scene_file import read_toml
from wakelab.schema.values import Model, Pair, explain
from wakelab.study.part_keys import MODELS, flattened, is_part_key
from wakelab.study.setting_table import LIBRARY_SETTINGS
from wakelab.study.sweep import make_study
from wakelab.study.timing import Timing


class _Keywords(Model):
    """The types of the keys that are not settings, so that 4.0 is accepted for 4."""

    model_config = ConfigDict(extra="allow", title="study")

    scene: str | list[str] = "lagoon"
    device: str | list[str] = "auto"
    threads: int | None = None
    zipped: list[str] | list[list[str]] = []
    cases: list[dict[str, Any]] | None = None
    sobol: dict[str, Pair] | None = None
    samples: int | None = None
    metrics: list[str] | str | None = None
    timing: Timing | bool = True
    clip_seconds: float | None = None

    @field_validator("sobol", mode="before")
    @classmethod
    def _flatten_ranges(cls, value: Any) -> Any:
        return flattened(value) if isinstance(value, dict) else value

    @field_validator("timing", mode="plain")
    @classmethod
    def _read_timing(cls, value: Any) -> Timing | bool:
        return value if isinstance(value, bool) else Timing.model_validate(value)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *LIBRARY_SETTINGS.names(), *MODELS]


def _located(folder: Path, value: Any) -> Any:
    """Finds a file, or each of a list of them, from a folder. A built-in name has no suffix."""
    if isinstance(value, list):
        return [_located(folder, each) for each in value]
    is_file = isinstance(value, str) and Path(value).suffix
    return folder / Path(value).expanduser() if is_file else value


def _with_files_in(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    def takes_files(name: str) -> bool:
        return is_part_key(name) and LIBRARY_SETTINGS[name].type == "file"

    flat = flattened(settings)
    return flat | {name: _located(folder, flat[name]) for name in filter(takes_files, flat)}


def is_study_file(source: str) -> bool:
    return Path(source).is_file() and "study" in read_toml(Path(source))


def read_study(path: str | Path) -> dict[str, Any]:
    """The keywords in a file's [study] table. Files are found from the study's folder."""
    path = Path(path)
    document = read_toml(path)
    try:
        if list(document) != ["study"] or not isinstance(document["study"], dict):
            others = "".join(
                f", such as {key!r}" for key in sorted(document.keys() - {"study"})[:1]
            )
            raise ValueError(f"a study file has one [study] table, and nothing outside it{others}")
        given = document["study"]
        of_parts = {key: given.pop(key) for key in list(given) if key.split(".")[0] in MODELS}
        keywords = _Keywords.model_validate(given)
        study = {key: value for key, value in keywords if key in given}
        study |= _with_files_in(path.parent, of_parts)
        study["scene"] = _located(path.parent, keywords.scene)
        if keywords.cases:
            study["cases"] = [_with_files_in(path.parent, case) for case in keywords.cases]
        make_study(**study)
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None
    except (ValueError, TypeError, FileNotFoundError) as error:
        raise ValueError(f"{path}: {error}") from None
    return study
