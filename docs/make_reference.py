"""Writes parameters.md from the parameter table, and sweeps the main parameters for its strips."""

from pathlib import Path
from typing import Any

import PIL.Image
from make_gallery import PICTURES, seen_from
from PIL import ImageDraw, ImageFont

import wakelab

CELL = (300, 169)
WAKE = seen_from((0, -12, 6), (0, -3, 0))
ABOVE = seen_from((0, -9, 16), (0, -3, 0))
CRESTS = seen_from((0, -45, 4.5), (0, -10, 0))
POOL = seen_from((1, -7.5, 3), (-0.3, -2, 0))
CALM = seen_from((3, -13, 4), (0, -1, 0)) | {
    "wake_waves": False,
    "wave_height": 0.02,
    "normal_scale": 0.03,
    "ring_wake": 0.25,
    "foam_rate": 0,
    "foam_speed": 3,
}
SHALLOWS = seen_from((0, -8, 4), (-1, 0, -1))

# For each parameter: a scene, what else to set, and the values.
STRIPS: dict[str, tuple[str, dict[str, Any], list[Any]]] = {
    "decay": ("lagoon", WAKE, [0.1, 0.3, 0.8, 2]),
    "blur": ("lagoon", WAKE | {"decay": 0.3}, [0, 0.05, 0.2, 0.6]),
    "advection": ("lagoon", WAKE | {"decay": 0.3}, [0, 1, 2, 5]),
    "ring_speed": ("lagoon", CALM, [0.4, 0.8, 1.4, 2.2]),
    "wake_breaking": ("lagoon", ABOVE, [0.05, 0.1, 0.2, 1]),
    "foam_decay": ("lagoon", WAKE | {"foam_rate": 1.5}, [0.05, 0.2, 0.5, 2]),
    "silt_rate": ("forest", POOL, [0, 0.3, 1, 4]),
    "spray_lift": ("ocean", seen_from((24, -12, 5), (11, 2, 1.5)), [0.3, 0.8, 1.15, 1.8]),
    "white_water": ("river", seen_from((3, 14, 12), (-2, 29, 7)), [0, 1, 2.2, 8]),
    "wave_cascades": ("ocean", seen_from((60, -60, 3), (55, -52, 0)), [1, 2, 3, 4]),
    "whitecap_threshold": ("ocean", CRESTS, [0.4, 0.55, 0.7, 0.85]),
    "wave_ripples": ("ocean", CRESTS, [0.1, 0.4, 1, 1.6]),
    "wind_speed": ("ocean", CRESTS | {"wave_height": 1.2}, [3, 6, 11, 25]),
    "wave_height": ("ocean", CRESTS, [0.3, 1, 2.2, 3.5]),
    "choppiness": (
        "ocean",
        seen_from((0, -45, 3), (-8, -20, 0)) | {"wave_height": 3, "field_of_view": 25},
        [0, 1, 2, 3],
    ),
    "ripple_gain": ("reef", seen_from((7, 11, 3), (11, 19, 0)), [-0.3, 0, 0.16, 0.5]),
    "material": ("lagoon", {}, ["stylized", "classic", "ocean"]),
    "opacity_thickness": ("lagoon", seen_from((-3, -9, 5), (-7, 0, 0)), [0.3, 1, 3, 12]),
    "metallic": ("lagoon", {}, [0, 0.3, 0.6, 1]),
    "roughness": ("lagoon", {"lighting": "forward"}, [0.05, 0.16, 0.3, 0.6]),
    "refraction": ("reef", SHALLOWS, [0, 0.25, 1, 3]),
    "normal_scale": ("lagoon", {}, [0, 0.15, 0.4, 1]),
    "foam_speed": ("lagoon", WAKE, [0.2, 0.4, 0.65, 1.3]),
    "edge_foam_depth": ("lagoon", seen_from((-3, -9, 5), (-8, 1, 0)), [0, 0.2, 0.6, 1.5]),
    "transparency_falloff": ("reef", SHALLOWS, [0.15, 0.55, 1, 2.5]),
    "crest_glow": ("ocean", CRESTS, [0, 0.6, 1.25, 4]),
    "foam_lace": ("ocean", seen_from((14, -14, 6), (7, -4, 0)), [False, True]),
    "foam_offset": ("ocean", CRESTS, [-0.6, -0.1, 0.1, 0.3]),
    "lighting": ("lagoon", {}, ["matte", "sparkle", "phong", "forward"]),
    "light_count": ("lagoon", {"lighting": "forward"}, [0, 16, 64, 256]),
    "scenery_reflection": ("lagoon", seen_from((0, -14, 1.6), (0, 4, 0.5)), [0, 1]),
    "caustics": ("reef", SHALLOWS, [0, 0.3, 0.6, 1]),
    "sparkle_focus": ("lagoon", {}, [False, True]),
    "sparkle_threshold": ("lagoon", {}, [0.3, 0.4, 0.52, 0.7]),
}

INTRODUCTION = """\
# Parameters

Each name is a Python keyword, a sweep axis, a key under `[parameters]` in a scene file, and with
dashes a command-line option. Ranges are inclusive. Built-in scenes set their own values over these
defaults. A parameter marked *body* can also be given to one water body.

*Affects* is the earliest thing that a parameter changes. The `bake` is the waves' spectrum and
flipbook. The
`simulation` is the state that stepping leaves, which a sweep's points share if they agree on these
first two kinds. The `surface` is the water's shape, as queries and floating things find it. A
[view](cameras.md#views) can have its own value of any that affects only the `picture`.

`python docs/make_reference.py` makes this page from the table in `csrc/parameters/table.h`.
"""


def page() -> str:
    lines, rows = [INTRODUCTION], wakelab.parameters().values()
    for group in dict.fromkeys(row.group for row in rows):
        own = [row for row in rows if row.group == group]
        lines += [
            f"## {group.capitalize()}\n",
            "| Name | Default | Range | Affects | Effect |",
            "| --- | --- | --- | --- | --- |",
        ]
        for row in own:
            name = f"`{row.name}`" + " *body*" * (row.scope == "water")
            cells = name, row.default_text, row.range_text, row.affects, row.effect
            lines.append(f"| {' | '.join(cells)} |")
        lines.append("")
        lines += [
            f"![{row.name}](pictures/strips/{row.name}.jpg)\n" for row in own if row.name in STRIPS
        ]
    return "\n".join(lines)


def draw_strip(name: str, scene: str, settings: dict[str, Any], values: list[Any]) -> None:
    keywords: dict[str, Any] = settings | {name: values, "image_size": (2 * CELL[0], 2 * CELL[1])}
    results = wakelab.sweep(scene, timing=False, metrics=[], progress=False, **keywords)
    strip = PIL.Image.new("RGB", (len(values) * (CELL[0] + 3) - 3, CELL[1] + 22), (20, 24, 31))
    for index, (value, file) in enumerate(zip(values, results["picture"].values, strict=True)):
        left = index * (CELL[0] + 3)
        with PIL.Image.open(Path(results.attrs["folder"], file)) as picture:
            strip.paste(picture.reduce(2), (left, 0))
        caption = f"{name} {wakelab.parameters()[name].format(value)}"
        ImageDraw.Draw(strip).text(
            (left + 5, CELL[1] + 3), caption, "white", ImageFont.load_default(13)
        )
    strip.save(PICTURES / "strips" / f"{name}.jpg", quality=85)


if __name__ == "__main__":
    (PICTURES / "strips").mkdir(exist_ok=True)
    for parameter, strip in STRIPS.items():
        draw_strip(parameter, *strip)
    Path(__file__).with_name("parameters.md").write_text(page(), encoding="utf-8")
