"""The strip of pictures along the bottom of the window."""

import numpy as np

from wakelab.preview.editing.strip import COUNT, PICTURE_SIZE, Frame, Strip
from wakelab.preview.panels import widgets
from wakelab.preview.panels.rows import value_text
from wakelab.preview.panels.textures import Textures
from wakelab.preview.panels.widgets import ACCENT, button, em
from wakelab.preview.session import Session
from wakelab.preview.window import icons, imgui

ASPECT = PICTURE_SIZE[0] / PICTURE_SIZE[1]
DIMMED = 0xD8100A06  # Alpha, blue, green, red.


def _heading(strip: Strip) -> bool:
    """The parameter's name and range. It gives whether the strip is to stay open."""
    imgui.align_text_to_frame_padding()
    widgets.note(str(strip.key), ACCENT)
    if strip.row.type in ("real", "integer"):
        limits = [strip.low, strip.high]
        for index, word in enumerate(("from", "to")):
            imgui.same_line()
            imgui.text_unformatted(word)
            imgui.same_line()
            imgui.set_next_item_width(em(4.5))
            limits[index] = imgui.input_double(f"##{word}", limits[index], format="%.4g")[1]
            if imgui.is_item_deactivated_after_edit():
                strip.span(*limits)
        for text, factor in (("Narrower", 1 / 3), ("Wider", 3)):
            imgui.same_line()
            if button(text, "Sweep again, around the present value"):
                strip.zoom(factor)
    imgui.same_line()
    if button("Redraw", "Draw the pictures again, from the present camera and time"):
        strip.redraw()
    imgui.same_line()
    widgets.note("Point to enlarge, click to pick, wheel to zoom.")
    imgui.same_line(imgui.get_window_width() - em(1.9))
    return not widgets.icon_button(icons.ICON_FA_XMARK, "Close (Esc)")


def _enlarge(texture: object, bottom: float) -> None:
    """Every picture is enlarged in one place, so moving along the strip flips through them."""
    canvas, width = imgui.get_foreground_draw_list(), imgui.get_io().display_size.x
    height = round(min(bottom - em(), width / ASPECT, 1.5 * PICTURE_SIZE[1]))
    left, top = round((width - ASPECT * height) / 2), round((bottom - height) / 2)
    canvas.add_rect_filled((0, 0), (width, bottom), DIMMED)
    canvas.add_image(texture, (left, top), (left + ASPECT * height, top + height))


class Filmstrip:
    def __init__(self) -> None:
        self._textures = Textures()
        # The part of the pictures that the thumbnails show, as shares of their width and height.
        self._corner, self._span = np.zeros(2), 1.0
        self._just_picked: Frame | None = None  # It is not enlarged, so that the result is seen.

    def _zoom(self) -> None:
        """The wheel zooms every thumbnail in on the point that the mouse is at in the last one."""
        io, size = imgui.get_io(), imgui.get_item_rect_size()
        within = np.divide(tuple(io.mouse_pos - imgui.get_item_rect_min()), tuple(size))
        span = float(np.clip(self._span * 0.8**io.mouse_wheel, 0.15, 1))
        self._corner = np.clip(self._corner + within * (self._span - span), 0, 1 - span)
        self._span = span

    def _thumbnail(
        self, session: Session, strip: Strip, frame: Frame, size: tuple[float, float], top: float
    ) -> None:
        canvas, text = imgui.get_window_draw_list(), value_text(strip.row, frame.value)
        texture = frame.picture and self._textures.of(frame.picture)
        picked = frame.value == strip.visit.look.value(strip.key)
        imgui.begin_group()
        # The button covers the gap too, so that the enlargement does not blink between pictures.
        if imgui.invisible_button(
            f"pick {text}", (size[0] + imgui.get_style().item_spacing.x, size[1])
        ):
            self._just_picked = frame
            session.pick(strip, frame.value)
        corners = imgui.get_item_rect_min(), imgui.get_item_rect_min() + imgui.ImVec2(*size)
        if hovered := imgui.is_item_hovered():
            self._zoom()
        elif frame is self._just_picked:
            self._just_picked = None
        canvas.add_rect_filled(*corners, imgui.get_color_u32(imgui.Col_.frame_bg))
        if texture:
            canvas.add_image(
                texture, *corners, tuple(self._corner), tuple(self._corner + self._span)
            )
        if frame.is_stale:
            canvas.add_rect_filled(*corners, DIMMED)
        color = ACCENT if picked else (1, 1, 1, 1)
        if picked or hovered:
            canvas.add_rect(*corners, imgui.get_color_u32(imgui.ImVec4(*color)), thickness=em(0.16))
        if frame.refusal:
            widgets.tooltip(frame.refusal)
        widgets.note(f"{text}: refused" if frame.refusal else text, color)
        imgui.end_group()
        if texture and hovered and frame is not self._just_picked:
            _enlarge(texture, top)

    def draw(self, session: Session) -> float:
        """Draws the session's strip, if it has one, and gives the lowest y that is left free."""
        strip, style = session.strip, imgui.get_style()
        width, height = imgui.get_io().display_size
        self._textures.keep_only([frame.picture for frame in strip.frames] if strip else [])
        if not strip:
            return float(height)
        room = width - em() - 2 * style.window_padding.x + style.item_spacing.x
        across = max(room / max(COUNT, len(strip.frames)) - style.item_spacing.x, 2)
        size = across, across / ASPECT
        text = imgui.get_frame_height_with_spacing() + imgui.get_text_line_height_with_spacing()
        tall = size[1] + text + 2 * style.window_padding.y
        top = float(height - tall - em(0.5))
        imgui.set_next_window_pos((em(0.5), top))
        imgui.set_next_window_size((width - em(), tall))
        imgui.begin(
            "Strip",
            flags=imgui.WindowFlags_.no_decoration | imgui.WindowFlags_.no_scroll_with_mouse,
        )
        if not _heading(strip):
            session.sweep(None)
        for index, frame in enumerate(strip.frames):
            if index:
                imgui.same_line(spacing=0)
            self._thumbnail(session, strip, frame, size, top)
        imgui.end()
        return top
