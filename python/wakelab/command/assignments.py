"""Reads NAME=VALUES, which gives one value or several to any setting."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wakelab.command.options import parse_values
from wakelab.formats import scene_file
from wakelab.shaders.shader import Shader, chooses_shader
from wakelab.study.setting_table import LIBRARY_SETTINGS, SettingTable, shaders_in


def parse_assignment(
    assignment: str, table: SettingTable = LIBRARY_SETTINGS
) -> tuple[str, list[Any]]:
    """Reads "mover.speed=1,2", "prop.0.position=0,1;2,3", or values in TOML with commas between."""
    name, _, text = (word.strip() for word in assignment.partition("="))
    if not name or not text:
        raise ValueError(f"--set takes NAME=VALUES, as in mover.speed=1,2, not {assignment!r}")
    setting = table[name]
    if text.startswith(("[", "{", '"')):
        try:
            return name, list(tomllib.loads(f"values = [{text}]")["values"])
        except tomllib.TOMLDecodeError as error:
            raise ValueError(f"the values of {name} are not TOML: {error}") from None
    if setting.parameter:
        return name, parse_values(setting.parameter, text)
    lists = [[word.strip() for word in each.split(",")] for each in text.split(";")]
    return name, lists if setting.depth else [word for words in lists for word in words]


def _shaders_named_by(source: str, allow_shaders: bool) -> Sequence[Shader]:
    if not Path(source).is_file():
        return ()
    if "study" not in scene_file.read_toml(Path(source)):
        return scene_file.read(source, allow_shaders=allow_shaders).shaders
    from wakelab.study.study_file import read_study
    from wakelab.study.sweep import make_study

    return make_study(**read_study(source, allow_shaders=allow_shaders)).plan.table.shaders


def with_assignments(
    settings: dict[str, list[Any]], assignments: list[str], source: str, allow_shaders: bool
) -> dict[str, list[Any]]:
    """Adds assignments to a command's settings. They may be to the parameters of its shaders."""
    settings, named = dict(settings), _shaders_named_by(source, allow_shaders)
    # Shaders are taken first, since they say what other names there are.
    for assignment in sorted(
        assignments, key=lambda each: not chooses_shader(each.partition("=")[0].strip())
    ):
        name, values = parse_assignment(assignment, SettingTable((*named, *shaders_in([settings]))))
        if settings.setdefault(name, values) is not values:
            raise ValueError(f"{name} is given more than once")
    return settings
