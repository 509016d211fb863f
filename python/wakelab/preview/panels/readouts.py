"""The panel on the right, with the costs and the keys, and the label on each side."""

import math

import numpy as np

from wakelab.preview.display import Display
from wakelab.preview.editing.side import HISTORY, Side
from wakelab.preview.keys import Binding, Interface
from wakelab.preview.panels import widgets
from wakelab.preview.panels.widgets import em
from wakelab.preview.window import imgui
from wakelab.scene.drawing import STAGES
from wakelab.study.costs import water_stages

# As ImGui packs them: alpha, blue, green, red.
_PALETTE = (
    0xFFE9B456,
    0xFF009FE6,
    0xFF739E00,
    0xFF42E4F0,
    0xFFA779CC,
    0xFF005ED5,
    0xFFD88A2A,
    0xFFAAAAAA,
)
STAGE_COLORS = [_PALETTE[stage % len(_PALETTE)] for stage in range(len(STAGES))]
WHITE, SHADE, MARGIN = 0xFFFFFFFF, 0xE0140F0A, 0xFF282018
WIDTH = 18.5  # In heights of the font.
RECENT = 30  # The frames that a figure is the median of.


def _recent_ms(side: Side) -> dict[str, float]:
    """The milliseconds of each stage, of the frame, and of the water with its lighting's stage."""
    frames = np.array(side.stage_ms or [np.zeros(len(STAGES))])[-RECENT:]
    water = [STAGES.index(stage) for stage in water_stages(side.look.shading()["lighting"])]
    totals = {"frame": frames.sum(1), "lit water": frames[:, water].sum(1)}
    columns = dict(zip(STAGES, frames.T, strict=True)) | totals
    return {name: float(np.median(column)) for name, column in columns.items()}


def _graph(history: np.ndarray, width: float, height: float) -> None:
    """Each frame's stages, stacked."""
    left, top = imgui.get_cursor_screen_pos()
    ceiling = 1.3 * np.quantile(history.sum(1), 0.9)
    edges = top + height * (1 - np.minimum(np.cumsum(history, 1) / ceiling, 1))
    add_bar, step = imgui.get_window_draw_list().add_rect_filled, width / HISTORY
    add_bar((left, top), (left + width, top + height), imgui.get_color_u32(imgui.Col_.frame_bg))
    for frame, tops in enumerate(edges.tolist(), HISTORY - len(history)):
        bottom = top + height
        for edge, color in zip(tops, STAGE_COLORS, strict=True):
            if bottom - edge > 0.3:
                add_bar((left + frame * step, edge), (left + (frame + 1) * step, bottom), color)
            bottom = edge
    imgui.dummy((width, height))


def _figure(text: str, right: float) -> None:
    """Continues the line with text that ends `right` font heights from the panel's edge."""
    imgui.same_line(em(right) - imgui.calc_text_size(text).x)
    imgui.text_unformatted(text)


def _stage(index: int) -> None:
    widgets.note(STAGES[index], imgui.color_convert_u32_to_float4(STAGE_COLORS[index]))


def _one_side(side: Side) -> None:
    costs = _recent_ms(side)
    if side.stage_ms:
        _graph(np.array(side.stage_ms), imgui.get_content_region_avail().x, em(3))
    for index, stage in enumerate(STAGES):
        if index % 2:
            imgui.same_line(em(WIDTH / 2 + 0.3))
        _stage(index)
        _figure(f"{costs[stage]:.2f}", WIDTH - 1.2 if index % 2 else WIDTH / 2 - 0.9)


def _two_sides(sides: list[Side]) -> None:
    left, right = map(_recent_ms, sides)
    edges = (8.6, 12.9, WIDTH - 1.2)
    widgets.note("ms")
    for heading, edge in zip(("left", "right", "ratio"), edges, strict=True):
        _figure(heading, edge)
    for index, name in enumerate([*STAGES, "frame"]):
        _stage(index) if name in STAGES else imgui.text_unformatted(name)
        # A stage that does nothing still takes some microseconds, whose ratio would be noise.
        ratio = f"{right[name] / left[name]:.2f}" if min(left[name], right[name]) > 0.01 else ""
        for text, edge in zip(
            (f"{left[name]:.2f}", f"{right[name]:.2f}", ratio), edges, strict=True
        ):
            _figure(text, edge)


def _costs(display: Display, gl_path: str) -> None:
    sides, (width, height) = display.session.comparison.sides, display.timed_size
    total = f"{_recent_ms(sides[0])['frame']:.1f} ms" if len(sides) == 1 else "Cost"
    rate = "paused" if display.session.paused else f"{imgui.get_io().framerate:.0f} fps"
    title = f"{total} at {width}x{height}, {rate}###cost"
    if not imgui.collapsing_header(title, imgui.TreeNodeFlags_.default_open):
        return
    _one_side(sides[0]) if len(sides) == 1 else _two_sides(sides)
    scale, flags = display.scale, imgui.SliderFlags_.always_clamp
    imgui.set_next_item_width(em(WIDTH - 6.8))
    fixed, scale.value = imgui.slider_float(
        "##scale", scale.value, 0.25, 1, "render scale %.2f", flags
    )
    imgui.same_line()
    scale.adapts = imgui.checkbox("adapt", scale.adapts)[1] and not fixed
    imgui.push_text_wrap_pos(0)
    widgets.note(f"{display.session.scene.device}\nGL by {gl_path}")
    imgui.pop_text_wrap_pos()


def draw(
    display: Display, gl_path: str, interface: Interface, keys: list[Binding], bottom: float
) -> float:
    """Draws the panel above `bottom`, and gives its left edge."""
    left = float(imgui.get_io().display_size.x - em(WIDTH + 0.5))
    imgui.set_next_window_pos((left, em(0.5)))
    imgui.set_next_window_size_constraints((em(WIDTH), 0), (em(WIDTH), max(bottom - em(), em())))
    imgui.begin("Readouts", flags=widgets.FIXED)
    imgui.push_style_var(imgui.StyleVar_.item_spacing, (em(0.4), em(0.15)))
    _costs(display, gl_path)
    imgui.set_next_item_open(interface.keys_shown)
    interface.keys_shown = imgui.collapsing_header("Keys (F1)")
    for binding in keys if interface.keys_shown else ():
        imgui.text_unformatted(binding.keys)
        imgui.same_line(em(9.1))
        widgets.note(binding.effect)
    imgui.pop_style_var()
    imgui.end()
    return left


def label_sides(display: Display, bottom: float) -> None:
    """The line between two sides, and each one's name and cost."""
    panes, canvas = display.panes, imgui.get_background_draw_list()
    if len(panes) < 2:
        return
    width, height = imgui.get_io().display_size
    x = round(panes[0].shown[1] * width)
    canvas.add_rect_filled((0, 0), (math.ceil(panes[0].shown[0] * width), height), MARGIN)
    canvas.add_rect_filled((x - 1, 0), (x + 1, height), WHITE)
    if display.session.comparison.wipes:
        canvas.add_circle_filled((x, bottom / 2), em(0.6), WHITE)
    for index, (side, _, _) in enumerate(panes):
        costs = _recent_ms(side)
        text = f"{side.name}\nframe {costs['frame']:.2f} ms\nwater {costs['lit water']:.2f} ms"
        size = imgui.calc_text_size(text)
        length = max(size.x, em(7))  # So that the label does not jitter as its digits change.
        left, top = x + em() if index else x - em() - length, bottom - size.y - em(0.9)
        corner = left + length + em(0.5), top + size.y + em(0.4)
        canvas.add_rect_filled((left - em(0.5), top - em(0.4)), corner, SHADE, em(0.4))
        canvas.add_text((left, top), WHITE, text)
        canvas.add_text((left, top), imgui.get_color_u32(imgui.ImVec4(*widgets.ACCENT)), side.name)
