"""Draws the pictures of gallery.md."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import wakelab

PICTURES = Path(__file__).parent / "pictures"


def seen_from(position: tuple[float, ...], target: tuple[float, ...]) -> dict[str, Any]:
    return {"camera_position": position, "camera_target": target}


VIEWS: dict[str, tuple[str, dict[str, Any]]] = {
    "lagoon": ("lagoon", {}),
    "lagoon-forward": ("lagoon", {"lighting": "forward", "decay": 0.55}),
    "lagoon-low": (
        "lagoon",
        {"lighting": "forward", "light_count": 90} | seen_from((0, -11, 0.7), (7, 60, 5)),
    ),
    "forest": ("forest", {}),
    "forest-near": ("forest", seen_from((1.5, -7, 2.8), (0, -2, 0.2))),
    "forest-above": ("forest", seen_from((4, -13, 10), (0, 1, 0))),
    "reef": ("reef", {}),
    "reef-above": ("reef", seen_from((0, -6, 26), (0, 4, 0))),
    "ocean": ("ocean", {}),
    "ocean-near": ("ocean", seen_from((-8, -20, 4.5), (8, 2, 4.5))),
}


def draw_views() -> None:
    """The sample of cameras.md."""
    page = Path(__file__).with_name("cameras.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec(page.split("```python")[1].split("```")[0], names)
    wakelab.Image(np.hstack(names["pictures"])).save(PICTURES / "views.jpg")


def draw_toon() -> None:
    """The shader of shaders.md, beside sparkle."""
    page = Path(__file__).with_name("shaders.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "toon.h")).write_text(page.split("```c\n")[1].split("```")[0])
        toon = wakelab.Shader(file)
    scene = wakelab.Scene("lagoon", image_size=(800, 450))
    pictures = [wakelab.View(scene, lighting=each).render().pixels for each in ("sparkle", toon)]
    wakelab.Image(np.hstack(pictures)).save(PICTURES / "toon.jpg")


if __name__ == "__main__":
    for name, (scene, settings) in VIEWS.items():
        wakelab.Scene(scene, **settings).render().save(PICTURES / f"{name}.jpg")
    draw_views()
    draw_toon()
