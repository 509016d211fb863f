"""What each key does. The list on the screen is made from the same table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from wakelab.formats.scene_file import built_in_scenes
from wakelab.preview.brush import TOOLS
from wakelab.preview.display import VIEWS, Display
from wakelab.preview.editing.look import Key
from wakelab.preview.session import Session
from wakelab.preview.window import imgui

BRUSH_STEP = 1.25


@dataclass
class Interface:
    """Which parts of the interface are showing."""

    panels_shown: bool = True
    keys_shown: bool = True
    quitting: bool = False
    browsing: Callable[[Path], object] | None = None  # It gets the file that the user picks.


class Binding(NamedTuple):
    """A line of the list. `chords` has ImGui's names for keys, as in "mod_ctrl+z"."""

    keys: str
    effect: str
    chords: Mapping[str, Callable[[], object]] = {}
    repeats: bool = False

    def _is_free(self, chord: str) -> bool:
        """A text field takes the keys, and an undo in mid-drag would be lost to the rest of it."""
        if imgui.get_io().want_text_input:
            return chord == "mod_ctrl+s"
        return not (chord.endswith(("+z", "+y")) and imgui.is_any_mouse_down())

    def run(self) -> None:
        flags = imgui.InputFlags_.repeat if self.repeats else 0
        for chord, action in self.chords.items():
            code = sum(int(getattr(imgui.Key, name)) for name in chord.split("+"))
            if imgui.internal.is_key_chord_pressed(code, flags) and self._is_free(chord):
                action()


def _flip(owner: object, name: str) -> Callable[[], None]:
    return lambda: setattr(owner, name, not getattr(owner, name))


def _cycle(owner: object, name: str, values: Sequence[object]) -> Callable[[], None]:
    return lambda: setattr(
        owner, name, values[values.index(getattr(owner, name)) + 1 - len(values)]
    )


def bindings(session: Session, display: Display, interface: Interface) -> list[Binding]:
    """The mouse and steering have no chords, because `Controls` follows them while held."""
    visit, brush, comparison = session.visit, session.workspace.brush, session.comparison
    wireframe = Key("wireframe")
    scenes = {f"_{n}": partial(session.switch_to, s) for n, s in enumerate(built_in_scenes(), 1)}
    sizes = {
        "left_bracket": lambda: brush.resize(brush.radius / BRUSH_STEP),
        "right_bracket": lambda: brush.resize(brush.radius * BRUSH_STEP),
    }
    redo = dict.fromkeys(("mod_ctrl+y", "mod_ctrl+mod_shift+z"), visit.redo)
    looks = {
        "c": _cycle(display, "channel", VIEWS),
        "f": lambda: visit.set(wireframe, not visit.look.value(wireframe)),
    }
    files = {
        "mod_ctrl+o": lambda: setattr(interface, "browsing", session.open),
        "mod_ctrl+s": session.save_look,
    }
    hiding = {"h": _flip(interface, "panels_shown"), "f1": _flip(interface, "keys_shown")}

    def escape() -> None:
        interface.quitting = session.strip is None
        session.sweep(None)

    return [
        Binding("Drag", "stir, paint or pour"),
        Binding("Right drag, wheel", "orbit, zoom"),
        Binding("Middle or Shift drag", "pan"),
        Binding("R", "reset the camera", {"r": session.workspace.navigation.reset}),
        Binding("WASD, arrows", "steer"),
        Binding("Space", "pause, and sharpen", {"space": session.toggle_pause}),
        Binding("Period", "step one tick", {"period": session.single_step}, repeats=True),
        Binding("B", "next brush", {"b": _cycle(brush, "tool", list(TOOLS))}),
        Binding("[ and ]", "size of the brush", sizes, repeats=True),
        Binding("Ctrl+Z, Ctrl+Y", "undo, redo", {"mod_ctrl+z": visit.undo, **redo}, repeats=True),
        Binding("X", "compare two looks", {"x": comparison.toggle}),
        Binding("K", "keep one to compare", {"k": lambda: comparison.keep(visit.look)}),
        Binding("C, F", "channel, wireframe", looks),
        Binding(f"1 to {len(scenes)}", "built-in scenes", scenes),
        Binding("Ctrl+O, Ctrl+S", "open, save the look", files),
        Binding("P", "screenshot", {"p": display.screenshot}),
        Binding("H, F1", "hide panels, keys", hiding),
        Binding("Esc", "quit", {"escape": escape}),
    ]
