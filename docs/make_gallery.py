"""Draws the pictures of gallery.md."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

import wakelab

PICTURES = Path(__file__).resolve().parent / "pictures"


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
    "river": ("river", {}),
    "river-fall": ("river", seen_from((-5, -1, 3.5), (1, 11, 3))),
    "river-rapids": ("river", seen_from((3, 14, 12), (-2, 29, 7))),
    "ocean": ("ocean", {}),
    "ocean-near": ("ocean", seen_from((-8, -20, 4.5), (8, 2, 4.5))),
}


SEAS: dict[str, dict[str, Any]] = {
    "calm": {
        "wind_speed": 4,
        "wind_fetch": 6000,
        "wave_height": 0.55,
        "wave_ripples": 0.9,
        "cascade_tile": 330,
        "sea_swell": 0.88,
        "sea_swell_wavelength": 48,
        "crest_foam": 0,
        "crest_glow": 0.3,
        "roughness": 0.09,
        "reflection": 0.9,
        "cloud_cover": 0.25,
    },
    "breeze": {},
    "storm": {
        "wind_speed": 24,
        "wind_fetch": 50000,
        "wave_height": 7,
        "wave_ripples": 0.7,
        "wave_spread": 30,
        "cascade_tile": 900,
        "sea_swell": 0.1,
        "sea_swell_wavelength": 200,
        "whitecap_threshold": 0.7,
        "choppiness": 1,
        "whitecap_lifetime": 4,
        "sun_color": (0.45, 0.47, 0.45),
        "sun_disk": 0,
        "zenith_color": (0.04, 0.06, 0.09),
        "horizon_color": (0.2, 0.27, 0.3),
        "glow_color": (0.2, 0.19, 0.13),
        "ambient_color": (0.4, 0.48, 0.52),
        "cloud_cover": 0.95,
        "cloud_color": (0.32, 0.36, 0.4),
        "cloud_shade_color": (0.05, 0.07, 0.1),
        "haze": 0.4,
        "deep_color": (0.002, 0.04, 0.06),
        "shallow_color": (0.01, 0.25, 0.25),
        "crest_color": (0.01, 0.42, 0.32),
    },
}


def draw_seas() -> None:
    cameras = {
        "deck": seen_from((26, -34, 5.5), (-20, 40, 0)),
        "air": seen_from((70, -95, 60), (-25, 50, 0)),
    }
    for name, settings in SEAS.items():
        scene = wakelab.Scene("ocean", wave_cascades=4, **settings)
        for place, camera in cameras.items():
            wakelab.View(scene, **camera).render().save(PICTURES / f"sea-{name}-{place}.jpg")


def draw_views() -> None:
    """The sample of cameras.md."""
    page = Path(__file__).with_name("cameras.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    exec(page.split("```python")[1].split("```")[0], names)
    wakelab.Image(np.hstack(names["pictures"])).save(PICTURES / "views.jpg")


def draw_valley() -> None:
    """The first sample of rivers.md."""
    page = Path(__file__).with_name("rivers.md").read_text(encoding="utf-8")
    names: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        exec(page.split("```python")[1].split("```")[0], names)
    wakelab.View(names["scene"], image_size=(1280, 720)).render().save(PICTURES / "valley.jpg")


def draw_surf() -> None:
    scene = wakelab.Scene("ocean", image_size=(540, 340), **seen_from((-62, 46, 11), (-55, 70, 0)))
    pictures = []
    for _ in range(6):
        pictures.append(scene.render().pixels)
        scene.step(1)
    rows = [np.hstack(pictures[:3]), np.hstack(pictures[3:])]
    wakelab.Image(np.vstack(rows)).save(PICTURES / "surf.jpg")


def draw_toon() -> None:
    """The shader of shaders.md, beside sparkle."""
    page = Path(__file__).with_name("shaders.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "toon.h")).write_text(page.split("```c\n")[1].split("```")[0])
        toon = wakelab.Shader(file)
    scene = wakelab.Scene("lagoon", image_size=(800, 450))
    pictures = [wakelab.View(scene, lighting=each).render().pixels for each in ("sparkle", toon)]
    wakelab.Image(np.hstack(pictures)).save(PICTURES / "toon.jpg")


def sailing(speed: float, extent: float, turning: bool = False) -> wakelab.Scene:
    """A boat on calm water, from above."""
    center = (-5, 12) if turning else (-0.2 * extent, 0)
    scene = wakelab.Scene(
        None,
        wake_waves=True,
        flow_extent=extent,
        flow_center=center,
        settle_time=min(20, extent / speed),
        wave_height=0.06,
        normal_scale=0.2,
        foam_rate=1.2,
        decay=1.2,
        sun_elevation=45,
        sun_azimuth=40,
        **seen_from((center[0], center[1] - extent / 8, extent / 2), (*center, 0)),
    )
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    circle = tuple((16 * np.sin(angle), 16 - 16 * np.cos(angle)) for angle in angles)
    boat = wakelab.Mover(
        shape="boat",
        path=circle if turning else ((-400, 0), (400, 0)),
        closed=turning,
        start=0 if turning else 400,
        speed=speed,
        radius=0.75,
        float_length=3,
        height=0.08,
    )
    scene.add(wakelab.Water(), boat, wakelab.Spray(count=360, size=(3.3, 1.4), scale=1.7))
    scene.settle()
    return scene


def draw_wakes() -> None:
    scenes = [sailing(*each) for each in ((1, 24), (3, 64), (8, 96), (15, 128), (8, 96, True))]
    views = [wakelab.View(scene, image_size=(800, 450)) for scene in scenes]
    astern = seen_from((-12, -9, 4.5), (-5, 0, 0))
    views.append(wakelab.View(scenes[1], image_size=(800, 450), **astern))
    pictures = [view.render().pixels for view in views]
    rows = [np.hstack(pictures[first : first + 2]) for first in (0, 2, 4)]
    wakelab.Image(np.vstack(rows)).save(PICTURES / "wakes.jpg")
    near = wakelab.View(scenes[1], **seen_from((-14, -9, 30), (-14, 0, 0)))
    near.render().save(PICTURES / "wake.jpg")


if __name__ == "__main__":
    for name, (scene, settings) in VIEWS.items():
        wakelab.Scene(scene, **settings).render().save(PICTURES / f"{name}.jpg")
    draw_seas()
    draw_views()
    draw_valley()
    draw_surf()
    draw_toon()
    draw_wakes()
