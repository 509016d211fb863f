"""A study as a TOML file, whose keys are the keywords of `wakelab.sweep`."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, field_validator

from wakelab.bindings.parameters import unknown
from wakelab.formats.scene_file import read_toml
from wakelab.schema.values import Model, Pair, explain
from wakelab.shaders.shader import ShaderError, opener, with_shaders
from wakelab.study.part_keys import MODELS, PartKey, flattened, is_part_key
from wakelab.study.setting_table import LIBRARY_SETTINGS, shaders_in
from wakelab.study.sweep import make_study
from wakelab.study.timing import Timing
from wakelab.study.variants import load_source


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
        if (
            not is_part_key(name)
            or (key := PartKey.parse(name)).key not in MODELS[key.kind].model_fields
        ):
            return False
        return LIBRARY_SETTINGS[name].type == "file"

    flat = flattened(settings)
    return flat | {name: _located(folder, flat[name]) for name in filter(takes_files, flat)}


def is_study_file(source: str) -> bool:
    return Path(source).is_file() and "study" in read_toml(Path(source))


def _declared_by(study: dict[str, Any], allow_shaders: bool) -> set[str]:
    """The parameters of the shaders that a study or its scenes name."""
    scenes = study["scene"] if isinstance(study["scene"], list) else [study["scene"]]
    shaders = [each for scene in scenes for each in load_source(scene, allow_shaders)[1].shaders]
    shaders += shaders_in([study, *study.get("cases", ())])
    return {name for shader in shaders for name in shader.parameters}


def _keywords(given: dict[str, Any], folder: Path, allow_shaders: bool) -> dict[str, Any]:
    def with_files(settings: dict[str, Any]) -> Any:
        return with_shaders(_with_files_in(folder, settings), folder, opener(allow_shaders))

    known = {key: given[key] for key in given.keys() & _Keywords.known_keys() - MODELS.keys()}
    of_parts = {key: value for key, value in given.items() if key.split(".")[0] in MODELS}
    keywords = _Keywords.model_validate(known)
    values = dict(keywords)
    study = with_shaders(
        {key: values[key] for key in given if key in known}, folder, opener(allow_shaders)
    )
    study |= with_files(of_parts) | {"scene": _located(folder, keywords.scene)}
    if keywords.cases:
        study["cases"] = list(map(with_files, keywords.cases))
    if others := [key for key in given if key not in known and key not in of_parts]:
        declared = _declared_by(study, allow_shaders)
        for key in set(others) - declared:
            raise ValueError(unknown("study key", key, [*_Keywords.known_keys(), *declared]))
    return (
        dict(study)
        | {key: given[key] for key in others}
        | ({"allow_shaders": True} if allow_shaders is True else {})
    )


def read_study(path: str | Path, *, allow_shaders: bool = False) -> dict[str, Any]:
    """The keywords in a file's [study] table. Files are found from the study's folder.

    A study that names a shader, itself or in a scene, opens only with `allow_shaders`.
    """
    path = Path(path)
    document = read_toml(path)
    try:
        if list(document) != ["study"] or not isinstance(document["study"], dict):
            others = "".join(
                f", such as {key!r}" for key in sorted(document.keys() - {"study"})[:1]
            )
            raise ValueError(f"a study file has one [study] table, and nothing outside it{others}")
        study = _keywords(document["study"], path.parent, allow_shaders)
        make_study(**study)
    except ShaderError as error:
        raise ShaderError(f"{path}: {error}") from None
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None
    except (ValueError, TypeError, FileNotFoundError) as error:
        raise ValueError(f"{path}: {error}") from None
    return study
