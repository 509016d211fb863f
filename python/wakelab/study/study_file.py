"""A study as a TOML file, whose keys are the keywords of `wakelab.sweep`."""

import inspect
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from wakelab.fields import explain
from wakelab.scene_file import read_toml
from wakelab.study.sweep import make_study
from wakelab.study.timing import Timing
from wakelab.table import parameters, unknown


def is_study_file(source: str) -> bool:
    return Path(source).is_file() and "study" in read_toml(Path(source))


def read_study(path: str | Path) -> dict[str, Any]:
    """The keywords in a file's [study] table. Scene files are found from the study's folder."""
    path = Path(path)
    document = read_toml(path)
    known = [*list(inspect.signature(make_study).parameters)[:-1], *parameters()]
    try:
        if list(document) != ["study"] or not isinstance(document["study"], dict):
            raise ValueError("a study file has one [study] table, and nothing outside it")
        study: dict[str, Any] = document["study"]
        for key in study.keys() - known:
            raise ValueError(unknown("key", key, known))
        if isinstance(study.get("timing"), dict):
            study["timing"] = Timing(**study["timing"])

        def locate(scene: str) -> str | Path:
            return path.parent / scene if Path(scene).suffix else scene

        scene = study.get("scene", "lagoon")
        study["scene"] = list(map(locate, scene)) if isinstance(scene, list) else locate(scene)
        make_study(**study)
    except ValidationError as error:
        raise ValueError(f"{path}: timing.{explain(error)}") from None
    except (ValueError, TypeError) as error:
        raise ValueError(f"{path}: {error}") from None
    return study
