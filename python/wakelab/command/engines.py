"""`wakelab bake` and `wakelab export`."""

import re
from pathlib import Path
from typing import Annotated, Any

import typer

from wakelab.command.options import (
    AllowShadersOption,
    DeviceOption,
    OverwriteOption,
    SceneArgument,
    TimeOption,
    open_scene,
)
from wakelab.formats.saving import check_free
from wakelab.scene.scene import PACK_SUFFIX
from wakelab.schema.presets import PRESETS

FolderOption = Annotated[
    Path | None, typer.Option(help="The folder to write in. [default: SCENE-PRESET]")
]
PresetOption = Annotated[str, typer.Option(help=f"One of {', '.join(PRESETS)}.")]
FormatOption = Annotated[str, typer.Option(help="png8, png16 or exr.")]


def _folder(out: Path | None, scene: str, preset: str) -> Path:
    return out or Path(f"{Path(scene).stem}-{preset}")


def _parse_grid(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"\s*(\d+)\s*[xX,]\s*(\d+)\s*", text)):
        raise ValueError(f"--grid takes columns and rows, as in 8x6, not {text!r}")
    return int(found[1]), int(found[2])


def _print_saved(folder: Path, files: list[Path]) -> None:
    """Lists what was saved, with one line for a whole folder of frames."""
    names = (f.name if f.parent == folder.expanduser() else f"{f.parent.name}/" for f in files)
    print(f"Saved in {folder}: {', '.join(dict.fromkeys(names))}")


def bake(
    scene: SceneArgument = "ocean",
    *,
    out: FolderOption = None,
    preset: PresetOption = "wakelab",
    format: FormatOption = "png16",
    layout: Annotated[str, typer.Option(help="The flipbook as an atlas, or as frames.")] = "atlas",
    grid: Annotated[
        str | None, typer.Option(help="The atlas's cells, as in 8x6. [default: nearly square]")
    ] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    allow_shaders: AllowShadersOption = False,
    settings: dict[str, list[Any]],
) -> None:
    """Write the wave flipbook and the textures for a game engine."""
    from wakelab.engines.bake import bake

    folder, cells = _folder(out, scene, preset), None if grid is None else _parse_grid(grid)
    files = bake(
        # Nothing that is baked depends on the flow.
        open_scene(scene, device, None, settings | {"settle_time": [0]}, allow_shaders),
        folder,
        preset=preset,
        format=format,
        layout=layout,
        grid=cells,
        overwrite=overwrite,
    )
    _print_saved(folder, files)


def export(
    scene: SceneArgument = "lagoon",
    *,
    pack: Annotated[
        bool, typer.Option("--pack", help="Write the whole scene as one file, for the C library.")
    ] = False,
    out: Annotated[
        Path | None,
        typer.Option(
            help=f"The folder, or the pack. [default: SCENE-PRESET, or SCENE{PACK_SUFFIX}]"
        ),
    ] = None,
    preset: PresetOption = "wakelab",
    format: FormatOption = "png16",
    field: Annotated[
        str,
        typer.Option(
            help="flow, current, foam, silt, rings, ring_rate, wake_height, wake_rate, wake_foam, "
            "obstacles, depth, shallows_flow, shallows_foam, shallows_depth or shallows_surface."
        ),
    ] = "flow",
    frames: Annotated[int, typer.Option(help="More than 1 makes a sequence of maps.")] = 1,
    fps: Annotated[float, typer.Option(help="A sequence's frame rate.")] = 30,
    scale: Annotated[
        float | None,
        typer.Option(
            help="The map's scale, in m/s or m. [default: the least that fits; 1 for foam and silt]"
        ),
    ] = None,
    time: TimeOption = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    allow_shaders: AllowShadersOption = False,
    settings: dict[str, list[Any]],
) -> None:
    """Write a map of one field, and the look's settings, for a game engine; or a pack.

    The per-tick settings are for the grid and the rate that --flow-resolution, --flow-extent and
    --tick-rate give.
    """
    if pack:
        if (preset, format, field, frames, fps, scale) != ("wakelab", "png16", "flow", 1, 30, None):
            raise ValueError(
                "--pack takes no --preset, --format, --field, --frames, --fps or --scale"
            )
        out = out or Path(Path(scene).stem + PACK_SUFFIX)
        check_free([out], overwrite)
        open_scene(scene, device, time, settings, allow_shaders).pack(out, overwrite=overwrite)
        print(f"Saved {out}")
        return

    from wakelab.engines.export import export

    folder = _folder(out, scene, preset)
    files = export(
        open_scene(scene, device, time, settings, allow_shaders),
        folder,
        preset=preset,
        format=format,
        field=field,
        frames=frames,
        fps=fps,
        scale=scale,
        overwrite=overwrite,
        progress=True,
    )
    _print_saved(folder, files)
