"""Writes scene files that are short enough to read.

A value that equals its default is left out. The file's version says which defaults those were.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from wakelab.bindings.parameters import parameters
from wakelab.formats.saving import check_file_size, write_whole
from wakelab.formats.toml_layout import assignment, inline, is_table, tables
from wakelab.schema.description import FORMAT_VERSION, Description


def _without_defaults(value: Any, dumped: Any) -> Any:
    """Takes the keys that have their defaults out of `dumped`, which is `value` as JSON."""
    if isinstance(value, tuple):
        return [_without_defaults(*pair) for pair in zip(value, dumped, strict=True)]
    if not isinstance(value, BaseModel):
        return dumped
    defaults = {
        key: to_jsonable_python(field.default)
        for key, field in type(value).model_fields.items()
        if not field.is_required()
    }
    return {
        key: _without_defaults(getattr(value, key), each)
        for key, each in dumped.items()
        if key not in defaults or each != defaults[key]
    }


def _document(description: Description, folder: Path) -> dict[str, Any]:
    dumped = description.model_dump(mode="json", exclude_none=True, context=folder)
    document: dict[str, Any] = _without_defaults(description, dumped)
    return document


def _parameter_lines(values: dict[str, Any], before: dict[str, Any]) -> Iterator[str]:
    """First those that differ from `before`, and then the others that are not defaults, by group.

    A shader's own are always written, because no version of the format fixes their defaults.
    """
    table = parameters()
    defaults = {name: to_jsonable_python(row.default) for name, row in table.items()}
    before = defaults | before
    groups: dict[str, list[str]] = {"changed": []}
    for name, value in (defaults | values).items():
        line = f"{name} = {inline(value)}"
        if name in before and value != before[name]:
            groups["changed"].append(f"{line}  # was {inline(before[name])}")
        elif value != defaults.get(name):
            groups.setdefault(table[name].group if name in table else "shaders", []).append(line)
    for group, lines in groups.items():
        yield from ("", f"# {group.capitalize()}", *lines) if lines else ()


def write_scene(
    description: Description, path: str | Path, original: Description | None = None
) -> None:
    """Writes a scene file. What differs from the `original`, if there is one, is pointed out."""
    folder = Path(path).expanduser().resolve().parent
    document = _document(description, folder)
    before = document if original is None else _document(original, folder)
    values = _parameter_lines(document.get("parameters", {}), before.get("parameters", {}))
    keys = [key for key in Description.model_fields if key not in ("version", "parameters")]

    lines = ["# A wakelab scene. What is not given has the default of this version of the format."]
    if changed := [key for key in keys if key != "time" and document.get(key) != before.get(key)]:
        lines.append(f"# Changed, apart from parameters: {', '.join(changed)}.")
    lines.append(f"version = {FORMAT_VERSION}")
    given = {key: document[key] for key in keys if key in document}
    for key, value in given.items():
        lines += [] if is_table(value) else assignment(key, value)
    lines += ["", "[parameters]", *list(values)[1:]]
    for key, value in given.items():
        lines += tables(key, value) if is_table(value) else []

    content = "\n".join([*lines, ""]).encode()
    check_file_size(f"{path}, with its embedded arrays,", len(content))
    write_whole(path, content)
