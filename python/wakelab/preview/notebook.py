"""The preview from a notebook: in a window of its own, or in the page."""

import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from wakelab.bindings.parameters import Parameter, fading, parameters, unknown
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
            "--temporary",
            "--allow-shaders",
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
    if row.choices:  # The value may be a user's shader.
        options = [(str(each), each) for each in dict.fromkeys([*row.choices, value])]
        return widgets.Dropdown(options=options, **common)
    if row.type == "switch":
        return widgets.Checkbox(**common)
    low, high = row.slider_range(value)
    common |= {"min": low, "max": high, "continuous_update": not row.needs_bake}
    if row.type in ("integer", "size"):
        return widgets.IntSlider(**common)
    return widgets.FloatSlider(step=(high - low) / 400, readout_format=".3g", **common)


def _controls(widgets: Any, row: Parameter, value: Any, apply: Callable[[Any], None]) -> Any:
    """A parameter's widget, or a slider for each component of a color or a vector."""
    if row.components == 1:
        control = _control(widgets, row, value)
        control.observe(lambda change: apply(change.new), "value")
        return control
    letters = "rgb" if row.type == "color" else "xyz"
    sliders = [
        _control(widgets, replace(row, name=f"{row.name} {letter}"), component)
        for letter, component in zip(letters, value, strict=False)
    ]
    for slider in sliders:
        slider.observe(lambda _: apply([each.value for each in sliders]), "value")
    return widgets.VBox(sliders)


def explore(scene: str | Path | Scene = "lagoon", *names: str) -> Any:
    """Sliders and a live picture in the page, for machines with no display.

    `names` chooses the parameters. Without them it has a few common ones, and those of the scene's
    shaders. A Scene that you pass keeps what you set.
    """
    widgets = need("ipywidgets", "notebook")
    shown = _as_scene(scene, image_size=(640, 360))
    image = widgets.Image(format="jpeg", layout={"max_width": "100%", "width": "960px"})
    play = widgets.Play(interval=1000 // FPS, max=10**9, show_repeat=False)
    status = widgets.Label()
    controls: dict[Parameter, Any] = {}

    def refresh() -> None:
        for row, control in controls.items():  # A shader's sliders go when it is not in use.
            control.layout.display = None if row.name in shown.parameters() else "none"
        image.value = picture(shown)[1]
        fades = fading(shown.get("decay"), shown.get("tick_rate"))
        status.value = f"At {shown.time:.1f} s, on {shown.device}; {fades}"

    def advance(_: Any) -> None:
        shown.step(1 / FPS)
        refresh()

    def add_control(row: Parameter) -> None:
        def apply(value: Any) -> None:
            try:
                shown.set(**{row.name: value})
            except ValueError as error:
                status.value = str(error)
                return
            # A paused picture would not show a change to the simulation without settling again.
            if row.affects == "simulation" and not play.playing:
                shown.settle()
            refresh()

        controls[row] = _controls(widgets, row, shown.get(row.name), apply)

    rows = shown.parameters()
    for name in names or [*EXPLORED, *(name for name in rows if name not in parameters())]:
        if name not in rows:
            raise TypeError(unknown("parameter", name, rows))
        add_control(rows[name])
    play.observe(advance, "value")
    refresh()
    return widgets.VBox([image, widgets.HBox([play, status]), *controls.values()])
