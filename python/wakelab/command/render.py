"""`wakelab render`."""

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

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp")


def render(
    scene: SceneArgument = "lagoon",
    *,
    out: Annotated[
        Path | None,
        typer.Option(help="A .png, .jpg or .webp, or a .mp4 or .gif. [default: SCENE.png]"),
    ] = None,
    time: TimeOption = None,
    seconds: Annotated[float, typer.Option(help="A clip's length.")] = 4,
    fps: Annotated[
        float | None, typer.Option(help="A clip's frame rate. [default: 30; GIF 25]")
    ] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
    allow_shaders: AllowShadersOption = False,
    settings: dict[str, list[Any]],
) -> None:
    """Draw a picture or a clip."""
    from tqdm import tqdm

    from wakelab.formats.clip import ENCODERS, frame_count, save_clip
    from wakelab.scene.playback import play

    out = out or Path(f"{Path(scene).stem}.png")
    suffix = out.suffix.lower()
    if suffix not in (formats := (*PICTURE_SUFFIXES, *ENCODERS)):
        raise ValueError(f"--out must end in one of {', '.join(formats)}, not {out.name!r}")
    check_free([out], overwrite)
    made = open_scene(scene, device, time, settings, allow_shaders)
    if suffix in ENCODERS:
        # A GIF's delays are whole hundredths of a second.
        fps = fps if fps is not None else 25 if suffix == ".gif" else 30
        total = frame_count(seconds, fps)
        save_clip(out, tqdm(play(made, seconds, fps), total=total, unit="frame", leave=False), fps)
    else:
        made.render().save(out)
    print(f"{out}, drawn on {made.device}")
