"""A study as a TOML file, whose keys are the keywords of `wakelab.sweep`."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, field_validator

from wakelab.bindings.parameters import parameters
from wakelab.formats.scene_file import read_toml
from wakelab.schema.values import Model, Pair, explain
from wakelab.study.sweep import make_study
from wakelab.study.timing import Timing


class _Keywords(Model):
    """The types of the keys that are not parameters, so that 4.0 is accepted for 4."""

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

    @field_validator("timing", mode="plain")
    @classmethod
    def _read_timing(cls, value: Any) -> Timing | bool:
        return value if isinstance(value, bool) else Timing.model_validate(value)

    @classmethod
    def known_keys(cls) -> list[str]:
        return [*cls.model_fields, *parameters()]


def is_study_file(source: str) -> bool:
    return Path(source).is_file() and "study" in read_toml(Path(source))


def read_study(path: str | Path) -> dict[str, Any]:
    """The keywords in a file's [study] table. Scene files are found from the study's folder."""
    path = Path(path)
    document = read_toml(path)
    try:
        if list(document) != ["study"] or not isinstance(document["study"], dict):
            others = "".join(
                f", such as {key!r}" for key in sorted(document.keys() - {"study"})[:1]
            )
            raise ValueError(f"a study file has one [study] table, and nothing outside it{others}")
        keywords = _Keywords.model_validate(document["study"])
        study = {key: value for key, value in keywords if key in document["study"]}

        def locate(scene: str) -> str | Path:
            return path.parent / Path(scene).expanduser() if Path(scene).suffix else scene

        scene = keywords.scene
        study["scene"] = list(map(locate, scene)) if isinstance(scene, list) else locate(scene)
        make_study(**study)
    except ValidationError as error:
        raise ValueError(f"{path}: {explain(error)}") from None
    except (ValueError, TypeError, FileNotFoundError) as error:
        raise ValueError(f"{path}: {error}") from None
    return study
