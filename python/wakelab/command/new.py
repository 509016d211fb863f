"""`wakelab new`."""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from wakelab.command.options import OverwriteOption
from wakelab.formats.saving import check_free, write_whole
from wakelab.shaders.starters import starter


def new(
    kind: Annotated[Literal["lighting", "material"], typer.Argument(help="lighting or material.")],
    file: Annotated[Path, typer.Argument(help="The file to write, such as toon.h.")],
    like: Annotated[
        str | None, typer.Option(help="The built-in one to copy. [default: matte; stylized]")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Write a shader of your own, starting from a built-in one's source."""
    file = file if file.suffix else file.with_suffix(".h")
    text = starter(kind, file.stem, like)
    check_free([file], overwrite)
    write_whole(file, text.encode())
    print(f"Wrote {file}. Edit it while this runs: wakelab view --{kind} {shlex.quote(str(file))}")
