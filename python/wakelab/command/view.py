"""`wakelab view`."""

import sys
from typing import Annotated, Any

import typer

from wakelab.command.options import AllowShadersOption, DeviceOption, SceneArgument, single_values


def view(
    scene: SceneArgument = "lagoon",
    *,
    render_scale: Annotated[
        float | None, typer.Option(help="Fix the render scale, from 0.25 to 1. [default: adapt]")
    ] = None,
    device: DeviceOption = "auto",
    allow_shaders: AllowShadersOption = False,
    # A notebook passes its scene in a file that is deleted once the window is up.
    temporary: Annotated[bool, typer.Option("--temporary", hidden=True)] = False,
    settings: dict[str, list[Any]],
) -> None:
    """Open a window in which to stir the water and try every setting."""
    from wakelab.preview.session import Session
    from wakelab.preview.viewer import Viewer
    from wakelab.preview.window import open_window
    from wakelab.scene.scene import Scene

    if render_scale is not None and not 0.25 <= render_scale <= 1:
        raise ValueError(f"--render-scale must be from 0.25 to 1, not {render_scale}")
    opened = Scene(scene, device=device, allow_shaders=allow_shaders, **single_values(settings))
    session = Session(
        opened, None if temporary else scene, allow_shaders=allow_shaders and not temporary
    )
    with open_window("wakelab", opened.get("image_size")) as window:
        viewer = Viewer(window, session, render_scale)
        viewer.frame()
        print(
            f"On {session.scene.device}. Drag to stir; the window lists the keys.",
            flush=True,
        )
        try:
            while not viewer.closing:
                viewer.frame()
        finally:
            for path in session.save_edits():
                print(f"Saved your edits in {path}", file=sys.stderr)
