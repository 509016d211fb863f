"""Writes scene files."""

from pathlib import Path

from wakelab.formats.saving import check_file_size, write_whole
from wakelab.schema.description import Description


def write_scene(description: Description, path: str | Path) -> None:
    content = description.to_toml(Path(path).expanduser().resolve().parent).encode()
    check_file_size(f"{path}, with its embedded arrays,", len(content))
    write_whole(path, content)
