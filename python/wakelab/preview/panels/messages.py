"""Errors, what is under way, and what has just been done, at the top of the picture."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path

from wakelab.preview.editing.notices import Notices
from wakelab.preview.panels import widgets
from wakelab.preview.panels.widgets import em
from wakelab.preview.session import Session
from wakelab.preview.window import code_font, icons, imgui

NARROWEST, WIDEST = 39, 64  # In heights of the font. Over a narrow gap, errors cover the panels.
ERROR_BACKGROUND, ERROR_TITLE = (0.2, 0.03, 0.04, 0.96), (1.0, 0.55, 0.5, 1.0)


def _with_short_paths(text: str) -> str:
    """Names files from the current folder, unless that has been deleted."""
    with suppress(FileNotFoundError):
        return re.sub(rf"(?<!\S){re.escape(f'{Path.cwd()}{os.sep}')}", "", text)
    return text


def _errors(notices: Notices, middle: float, room: float) -> float:
    """Gives the height that they take."""
    size = imgui.get_io().display_size
    width = min(max(room, em(NARROWEST)), em(WIDEST), size.x - em())
    left = min(max(middle - width / 2, em(0.5)), size.x - width - em(0.5))
    imgui.set_next_window_pos((left, em(0.5)))
    imgui.set_next_window_size_constraints((width, 0), (width, size.y / 2))
    imgui.push_style_color(imgui.Col_.window_bg, ERROR_BACKGROUND)
    imgui.begin("Errors", flags=widgets.FIXED)
    imgui.internal.bring_window_to_display_front(imgui.internal.get_current_window())
    text = _with_short_paths("\n\n".join(dict.fromkeys(notices.errors.values())))
    imgui.align_text_to_frame_padding()
    widgets.note(f"{icons.ICON_FA_TRIANGLE_EXCLAMATION}  Nothing was changed", ERROR_TITLE)
    imgui.same_line(width - em(4.2))
    if widgets.icon_button(icons.ICON_FA_COPY, "Copy the text", ERROR_TITLE):
        imgui.set_clipboard_text(text)
    imgui.same_line()
    if widgets.icon_button(icons.ICON_FA_XMARK, "Dismiss", ERROR_TITLE):
        notices.errors.clear()
    imgui.push_font(code_font(), 0)  # A compiler lines up its carets with the code.
    imgui.push_text_wrap_pos(0)
    imgui.text_unformatted(text)
    imgui.pop_text_wrap_pos()
    imgui.pop_font()
    height = imgui.get_window_height()
    imgui.end()
    imgui.pop_style_color()
    return float(height + em(0.5))


def draw(session: Session, left: float, right: float) -> None:
    notices, middle, room = session.notices, (left + right) / 2, right - left - em()
    top = em(0.5) + (_errors(notices, middle, room) if notices.errors else 0)
    lines = [f"{session.activity}..."] if session.activity else []
    lines += [notices.message] if time.monotonic() < notices.expiry else []
    if not lines:
        return
    canvas = imgui.get_foreground_draw_list()
    text, wrap = "\n".join(lines), max(room - em(2), em(14))
    width, height = imgui.calc_text_size(text, wrap_width=wrap)
    x, y = round(middle - width / 2), top + em(0.4)
    color = imgui.get_color_u32(imgui.Col_.window_bg)
    canvas.add_rect_filled(
        (x - em(0.7), top), (x + width + em(0.7), y + height + em(0.4)), color, em(0.4)
    )
    white = imgui.get_color_u32(imgui.Col_.text)
    canvas.add_text(imgui.get_font(), em(), (x, y), white, text, wrap_width=wrap)
