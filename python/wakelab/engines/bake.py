"""Writes a scene's waves and textures."""

from pathlib import Path
from typing import Any

from wakelab.content.mesh import Array
from wakelab.content.textures import GENERATORS
from wakelab.formats import frames
from wakelab.formats.encodings import find_format
from wakelab.formats.flipbooks import flipbook_frames, flipbook_sidecar
from wakelab.formats.images import check_image_size
from wakelab.formats.saving import replacing_together
from wakelab.formats.sidecar import sidecar_path, write_json
from wakelab.formats.textures import read_texture, texture_image, texture_sidecar
from wakelab.scene.scene import Scene
from wakelab.schema.presets import find_preset

LAYOUTS = ("atlas", "frames")


def bake(
    scene: Scene | str | Path,
    out: str | Path,
    *,
    preset: str = "wakelab",
    format: str = "png16",
    layout: str = "atlas",
    grid: tuple[int, int] | None = None,
    overwrite: bool = False,
) -> list[Path]:
    """Writes the wave flipbook and every texture into the folder `out`, and lists the files.

    `format` is png8, png16 or exr. `layout` is "atlas", whose `grid` of (columns, rows) is nearly
    square unless it is given, or "frames". Each image has a JSON sidecar.
    """
    folder, engine, chosen = Path(out).expanduser(), find_preset(preset), find_format(format)
    if layout not in LAYOUTS:
        raise ValueError(f"layout must be {' or '.join(LAYOUTS)}, not {layout!r:.60}")
    if grid is not None and layout != "atlas":
        raise ValueError("only an atlas has a grid")
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    cells = flipbook_frames(scene.flipbook, engine)

    images: dict[Path, Array] = {}
    earlier = []
    if layout == "atlas":
        grid = frames.squarest_grid(len(cells)) if grid is None else grid
        grid = frames.checked_grid(grid, len(cells))
        check_image_size("the atlas", *(count * cells.shape[1] for count in grid))
        waves = folder / f"waves{chosen.suffix}"
        images[waves] = frames.to_atlas(cells, grid)
    else:
        waves = folder / "waves"
        earlier = frames.written_frames(waves)
        images |= zip(frames.frame_names(waves, len(cells), chosen.suffix), cells, strict=True)
    sidecars: dict[Path, dict[str, Any]] = {
        sidecar_path(waves): flipbook_sidecar(scene.flipbook, engine, grid)
    }
    own = scene.describe().textures
    for name in GENERATORS:
        path = folder / f"{name}{chosen.suffix}"
        images[path] = texture_image(name, read_texture(name, own.get(name)), engine)
        sidecars[sidecar_path(path)] = texture_sidecar(name, engine)

    with replacing_together([*images, *sidecars], overwrite, superseded=earlier) as drafts:
        for path, image in images.items():
            chosen.write(drafts[path], image)
        for path, sidecar in sidecars.items():
            write_json(drafts[path], sidecar)
    return sorted(drafts)
