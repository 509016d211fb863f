"""Reads NAME=VALUES, which gives one value or several to any setting."""

import tomllib
from typing import Any

from wakelab.command.options import parse_values
from wakelab.study.setting_table import LIBRARY_SETTINGS, SettingTable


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
