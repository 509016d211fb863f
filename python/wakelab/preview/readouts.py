"""The overlays on the picture: frame costs, how frames reach GL, and the split's labels."""

import statistics

import numpy as np

from wakelab.preview.session import HISTORY, Session
from wakelab.preview.window import imgui
from wakelab.scene.drawing import STAGES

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
WHITE, SHADE = 0xFFFFFFFF, 0xD0140F0A
WIDTH = 17  # In heights of the font.


def _graph(history: np.ndarray, width: float, height: float) -> None:
    """Each frame's stages, stacked."""
    left, top = imgui.get_cursor_screen_pos()
    ceiling = 1.3 * np.quantile(history.sum(1), 0.9)
    edges = top + height * (1 - np.minimum(np.cumsum(history, 1) / ceiling, 1))
    add_bar, step = imgui.get_window_draw_list().add_rect_filled, width / HISTORY
    for frame, tops in enumerate(edges.tolist(), HISTORY - len(history)):
        bottom = top + height
        for edge, color in zip(tops, STAGE_COLORS, strict=True):
            if bottom - edge > 0.3:
                add_bar((left + frame * step, edge), (left + (frame + 1) * step, bottom), color)
            bottom = edge
    imgui.dummy((width, height))


def costs(session: Session, gl_path: str, pixels: tuple[int, int]) -> None:
    em, io = imgui.get_font_size(), imgui.get_io()
    imgui.set_next_window_pos((io.display_size.x - em / 2, em / 2), pivot=(1, 0))
    if imgui.begin("Cost", flags=imgui.WindowFlags_.always_auto_resize)[0] and session.stage_ms:
        history = np.array(session.stage_ms)
        recent = np.median(history[-20:], axis=0)
        width, height = session.scale.size(pixels)
        imgui.text(f"{recent.sum():.2f} ms at {width}x{height}, {io.framerate:.0f} fps")
        _graph(history, WIDTH * em, 4 * em)
        for index, (stage, color) in enumerate(zip(STAGES, STAGE_COLORS, strict=True)):
            if index % 2:
                imgui.same_line(WIDTH * em / 1.8)
            imgui.text_colored(
                imgui.color_convert_u32_to_float4(color), f"{stage} {recent[index]:.2f}"
            )
        imgui.push_text_wrap_pos(WIDTH * em)
        imgui.text_disabled(f"{session.scene.device}\nGL by {gl_path}")
        if session.message:
            imgui.text_unformatted(session.message)
        imgui.pop_text_wrap_pos()
    imgui.end()


def split(session: Session) -> None:
    if session.split is None or not session.split_ms["forward"]:
        return
    em, (width, height) = imgui.get_font_size(), imgui.get_io().display_size
    canvas, x = imgui.get_background_draw_list(), session.split * width
    canvas.add_line((x, 0), (x, height), WHITE, 2)
    canvas.add_circle_filled((x, height / 2), 0.6 * em, WHITE)
    for side, (lighting, times) in enumerate(session.split_ms.items()):
        label = f"{lighting}: water {statistics.median(times):.2f} ms"
        length = imgui.calc_text_size(label).x
        left, top = x + em if side else x - em - length, height - 2.2 * em
        canvas.add_rect_filled(
            (left - em / 2, top - em / 3), (left + length + em / 2, top + 4 * em / 3), SHADE, 4
        )
        canvas.add_text((left, top), WHITE, label)
