"""The widgets that the panels share, and the one for each type of parameter."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from wakelab.bindings.parameters import Parameter
from wakelab.preview.editing.strip import WAVE_RESOLUTIONS
from wakelab.preview.window import imgui

Option = TypeVar("Option")

ACCENT = (1.0, 0.76, 0.3, 1.0)  # Marks what the user has changed or chosen.
FIXED = (
    imgui.WindowFlags_.always_auto_resize
    | imgui.WindowFlags_.no_title_bar
    | imgui.WindowFlags_.no_focus_on_appearing
)


def em(count: float = 1) -> float:
    """A length in heights of the font."""
    return float(count * imgui.get_font_size())


def tooltip(text: str) -> None:
    if imgui.begin_item_tooltip():
        imgui.push_text_wrap_pos(em(23))
        imgui.text_unformatted(text)
        imgui.end_tooltip()


def note(text: str, color: Sequence[float] | None = None) -> None:
    """Text that is dim, or in a color. ImGui's own calls for that would read % as a format."""
    imgui.push_style_color(
        imgui.Col_.text, color or imgui.get_style_color_vec4(imgui.Col_.text_disabled)
    )
    imgui.text_unformatted(text)
    imgui.pop_style_color()


def button(
    label: str, hint: str, *, enabled: bool = True, lit: bool = False, width: float = 0
) -> bool:
    imgui.begin_disabled(not enabled)
    color = imgui.Col_.button_active if lit else imgui.Col_.button
    imgui.push_style_color(imgui.Col_.button, imgui.get_style_color_vec4(color))
    pressed = imgui.button(label, (width, 0))
    imgui.pop_style_color()
    imgui.end_disabled()
    tooltip(hint)
    return bool(pressed)


def icon_button(icon: str, hint: str, color: Sequence[float] | None = None) -> bool:
    """A button with no frame, quiet enough to stand in every row."""
    imgui.push_style_color(imgui.Col_.button, 0)
    imgui.push_style_color(
        imgui.Col_.text, color or imgui.get_style_color_vec4(imgui.Col_.text_disabled)
    )
    imgui.push_style_var(imgui.StyleVar_.frame_padding, (0, imgui.get_style().frame_padding.y))
    pressed = imgui.button(icon, (em(1.3), 0))
    imgui.pop_style_var()
    imgui.pop_style_color(2)
    tooltip(hint)
    return bool(pressed)


def menu(label: str, shown: str, options: Sequence[tuple[str, Option | None]]) -> Option | None:
    """A drop-down list, which gives the option that has just been picked. None is a heading."""
    picked = None
    if imgui.begin_combo(label, shown, imgui.ComboFlags_.height_largest):
        for index, (name, option) in enumerate(options):
            if option is None:
                imgui.separator_text(name)
            elif imgui.selectable(f"{name}##{index}", name == shown)[0]:
                picked = option
        imgui.end_combo()
    return picked


def _tidy(new: float, old: float, digits: int | None) -> float:
    """ImGui edits 32-bit floats. This drops their noise, and with `digits` that of the mouse."""
    if np.float32(new) == np.float32(old):
        return old
    return float(f"{new:.{digits}g}" if digits else str(np.float32(new)))


def parameter_widget(row: Parameter, value: Any, limits: tuple[float, float]) -> Any:
    """Draws a parameter's widget, and gives its value. Ctrl+click types one beyond the `limits`."""
    label, unit, (low, high) = f"##{row.name}", f" {row.unit}".replace("%", "%%"), limits
    digits = 3 if imgui.is_mouse_down(0) else None
    if options := WAVE_RESOLUTIONS if row.name == "wave_resolution" else row.choices:
        return menu(label, str(value), [(str(option), option) for option in options]) or value
    match row.type:
        case "switch":
            return imgui.checkbox(label, value)[1]
        case "integer":
            return imgui.slider_int(label, value, int(low), int(high), f"%d{unit}")[1]
        case "real":
            flags = imgui.SliderFlags_.no_round_to_format
            shown = f"%.{3 if abs(value) < 1000 else 6}g{unit}"
            return _tidy(
                imgui.slider_float(label, value, low, high, shown, flags)[1], value, digits
            )
        case "color":
            flags = imgui.ColorEditFlags_.float | imgui.ColorEditFlags_.hdr
            edited = imgui.color_edit3(label, list(value), flags)[1]
        case _:
            drag = getattr(imgui, f"drag_float{row.components}")
            edited, digits = drag(label, list(value), (high - low) / 400, format="%.3f")[1], None
    return tuple(_tidy(new, old, digits) for new, old in zip(edited, value, strict=True))
