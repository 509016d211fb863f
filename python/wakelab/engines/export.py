"""Writes one of a scene's fields, and the settings with which an engine can simulate its flow."""

import warnings
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm.auto import tqdm

from wakelab.bindings.devices import c_int
from wakelab.bindings.library import one_number
from wakelab.content.mesh import Array
from wakelab.engines.fields import SURFACE, Field, find_field, shallows_of
from wakelab.engines.settings import engine_settings
from wakelab.engines.settings_file import already_saved
from wakelab.formats.encodings import find_format
from wakelab.formats.frames import MAX_FRAMES, frame_names, written_frames
from wakelab.formats.glb import glb_bytes
from wakelab.formats.map_files import Place, write_maps
from wakelab.formats.saving import replacing_together
from wakelab.formats.sidecar import sidecar_path, write_json
from wakelab.scene.scene import Scene
from wakelab.schema.presets import find_preset


def _maps(scene: Scene, field: Field, frames: int, fps: float) -> Iterator[tuple[Array, Place]]:
    blank = True
    for index in range(frames):
        if index:
            scene.step(1 / fps)
        values = field.read(scene)
        blank = blank and not values.any()
        yield values, field.window(scene)
    if blank and field.needs:
        warnings.warn(
            f"the {field.name} map is 0 everywhere: it needs {field.needs}, in its window",
            stacklevel=1,
        )


def _export_surface(scene: Scene | str | Path, path: Path, overwrite: bool) -> Path:
    shallows = shallows_of(scene if isinstance(scene, Scene) else Scene(scene))
    content = glb_bytes(shallows.mesh(), SURFACE, np.array([*shallows.window[0], 0]))
    with replacing_together([path], overwrite) as drafts:
        drafts[path].write_bytes(content)
    return path


def export(
    scene: Scene | str | Path,
    out: str | Path,
    *,
    preset: str = "wakelab",
    format: str = "png16",
    field: str = "flow",
    frames: int = 1,
    fps: float = 30.0,
    scale: float | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> list[Path]:
    """Writes a map, its sidecar and settings.json into the folder `out`, and lists the files.

    `field` is flow, current, foam, silt, rings, ring_rate, wake_height, wake_rate, wake_foam,
    obstacles or depth; or for simulated water shallows_flow, shallows_foam, shallows_depth, or
    shallows_surface, which is one glTF mesh instead of a map.
    `format` is png8, png16 or exr. More than one of `frames` makes a folder of maps, and steps the
    scene by 1 / `fps` between them. `scale` is in meters and seconds. By default it is 1 for a
    field that has no unit, and otherwise the least that clips nothing.

    A settings.json that already has the same settings is left as it is, and is not listed.
    """
    folder, engine, chosen = Path(out).expanduser(), find_preset(preset), find_format(format)
    if field == SURFACE:
        if frames != 1 or scale is not None:
            raise ValueError(f"{SURFACE} is one mesh, so it takes no frames or scale")
        return [_export_surface(scene, folder / f"{SURFACE}.glb", overwrite)]
    source = find_field(field)
    name = source.file_name or source.name
    if field == "obstacles" and scale is not None:
        raise ValueError("the obstacles map is black and white, so it takes no scale")
    frames, fps = c_int("frames", frames), one_number("fps", fps)
    if not (1 <= frames <= MAX_FRAMES and 0.1 <= fps <= 1000):
        raise ValueError(
            f"a sequence has 1 to {MAX_FRAMES} frames at 0.1 to 1000 fps, not {frames} at {fps:g}"
        )
    if frames == 1:
        target = folder / f"{name}{chosen.suffix}"
        images, earlier = [target], []
    else:
        target = folder / name
        images, earlier = frame_names(target, frames, chosen.suffix), written_frames(target)
    sidecar, settings_path = sidecar_path(target), folder / "settings.json"
    scene = scene if isinstance(scene, Scene) else Scene(scene)
    files, settings = [*images, sidecar], engine_settings(scene, preset)
    if overwrite or not already_saved(settings_path, settings):
        files.append(settings_path)

    with replacing_together(files, overwrite, superseded=earlier) as drafts:
        if settings_path in drafts:
            write_json(drafts[settings_path], settings)
        clock = {"time": scene.time} | ({"fps": fps} if frames > 1 else {})
        maps, paths = _maps(scene, source, frames, fps), [drafts[image] for image in images]
        with tqdm(total=2 * frames, leave=False, disable=not progress or frames == 1) as bar:
            decoding = write_maps(maps, paths, source.encoding(engine), chosen, scale, bar.update)
        write_json(drafts[sidecar], decoding | clock)
    return sorted(drafts)
