"""The preview from a notebook: in a window of its own, or in the page."""

import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from wakelab.bindings.parameters import Parameter, fading, parameter
from wakelab.preview.extras import need
from wakelab.scene.scene import Scene
from wakelab.study.snapshots import picture

EXPLORED = ("decay", "blur", "choppiness", "wave_height", "lighting", "light_count")
FPS = 15


def _as_scene(scene: str | Path | Scene, **defaults: Any) -> Scene:
    return scene if isinstance(scene, Scene) else Scene(scene, **defaults)


def view(scene: str | Path | Scene = "lagoon") -> subprocess.Popen[bytes]:
    """Opens the preview on a copy of the scene, and returns its process once the window is up.

    It is another process because GLFW wants a main thread, and the notebook keeps its own.
    """
    scene = _as_scene(scene)
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        path = Path(folder, f"{scene.name}.toml")
        scene.save(path)
        command = [
            sys.executable,
            "-m",
            "wakelab",
            "view",
            str(path),
            "--device",
            scene.device.name,
        ]
        # It runs in its own process group, so that interrupting the kernel leaves the window open.
        process = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=errors,
            start_new_session=True,
        )
        assert process.stdout
        with process.stdout:
            opened = process.stdout.readline()
        if not opened:
            process.wait()
            errors.seek(0)
            raise RuntimeError(
                errors.read().decode(errors="replace").strip().removeprefix("wakelab: ")
            )
    return process


def _control(widgets: Any, row: Parameter, value: Any) -> Any:
    common = {
        "value": value,
        "description": f"{row.name} ({row.unit})" if row.unit else row.name,
        "tooltip": row.effect,
        "style": {"description_width": "11em"},
        "layout": {"width": "32em"},
    }
    if row.choices:
        return widgets.Dropdown(options=row.choices, **common)
    if row.type == "switch":
        return widgets.Checkbox(**common)
    if row.components > 1:
        raise ValueError(f"{row.name} has {row.components} numbers, and a slider has one")
    low, high = row.slider_range(value)
    common |= {"min": low, "max": high, "continuous_update": not row.needs_bake}
    if row.type == "integer":
        return widgets.IntSlider(**common)
    return widgets.FloatSlider(step=(high - low) / 400, readout_format=".3g", **common)


def explore(scene: str | Path | Scene = "lagoon", *names: str) -> Any:
    """Sliders and a live picture in the page, for machines with no display.

    `names` chooses the parameters. A Scene that you pass keeps what you set.
    """
    widgets = need("ipywidgets", "notebook")
    shown = _as_scene(scene, image_size=(640, 360))
    image = widgets.Image(format="jpeg", layout={"max_width": "100%", "width": "960px"})
    play = widgets.Play(interval=1000 // FPS, max=10**9, show_repeat=False)
    status = widgets.Label()

    def refresh() -> None:
        image.value = picture(shown)[1]
        fades = fading(shown.get("decay"), shown.get("tick_rate"))
        status.value = f"At {shown.time:.1f} s, on {shown.device}; {fades}"

    def advance(_: Any) -> None:
        shown.step(1 / FPS)
        refresh()

    def add_control(row: Parameter) -> Any:
        def apply(change: Any) -> None:
            try:
                shown.set(**{row.name: change.new})
            except ValueError as error:
                status.value = str(error)
                return
            # A paused picture would not show a change to the simulation without settling again.
            if row.affects == "simulation" and not play.playing:
                shown.settle()
            refresh()

        control = _control(widgets, row, shown.get(row.name))
        control.observe(apply, "value")
        return control

    controls = [add_control(parameter(name)) for name in names or EXPLORED]
    play.observe(advance, "value")
    refresh()
    return widgets.VBox([image, widgets.HBox([play, status]), *controls])
