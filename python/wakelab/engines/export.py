"""Writes a scene's flow, and the settings with which an engine can simulate it."""

from collections.abc import Iterator
from pathlib import Path

from tqdm.auto import tqdm

from wakelab.bindings.devices import c_int
from wakelab.bindings.library import one_number
from wakelab.content.mesh import Array
from wakelab.engines.settings import engine_settings
from wakelab.formats.encodings import find_format
from wakelab.formats.flow_maps import FlowEncoding
from wakelab.formats.frames import MAX_FRAMES, frame_names, written_frames
from wakelab.formats.map_files import Place, write_maps
from wakelab.formats.saving import replacing_together
from wakelab.formats.sidecar import sidecar_path, write_json
from wakelab.scene.scene import Scene
from wakelab.schema.presets import find_preset

# What can be exported, and the attribute of the scene's Flow that holds it.
FIELDS = {"flow": "velocity", "current": "current"}


def _maps(scene: Scene, field: str, frames: int, fps: float) -> Iterator[tuple[Array, Place]]:
    flow = scene.flow
    for index in range(frames):
        if index:
            scene.step(1 / fps)
        yield getattr(flow, FIELDS[field]), flow.window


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
    """Writes a flow map, its sidecar and settings.json into the folder `out`, and lists the files.

    `format` is png8, png16 or exr. More than one of `frames` makes a folder of maps, and steps the
    scene by 1 / `fps` between them. `scale`, in m/s, is by default the least that clips nothing.
    """
    folder, engine, chosen = Path(out).expanduser(), find_preset(preset), find_format(format)
    if field not in FIELDS:
        raise ValueError(f"field must be {' or '.join(FIELDS)}, not {field!r:.60}")
    frames, fps = c_int("frames", frames), one_number("fps", fps)
    if not (1 <= frames <= MAX_FRAMES and 0.1 <= fps <= 1000):
        raise ValueError(
            f"a sequence has 1 to {MAX_FRAMES} frames at 0.1 to 1000 fps, not {frames} at {fps:g}"
        )
    if frames == 1:
        target = folder / f"{field}{chosen.suffix}"
        images, earlier = [target], []
    else:
        target = folder / field
        images, earlier = frame_names(target, frames, chosen.suffix), written_frames(target)
    sidecar, settings = sidecar_path(target), folder / "settings.json"
    scene = scene if isinstance(scene, Scene) else Scene(scene)

    with replacing_together([*images, sidecar, settings], overwrite, superseded=earlier) as drafts:
        write_json(drafts[settings], engine_settings(scene, preset))
        clock = {"time": scene.time} | ({"fps": fps} if frames > 1 else {})
        maps, paths = _maps(scene, field, frames, fps), [drafts[image] for image in images]
        with tqdm(total=2 * frames, leave=False, disable=not progress or frames == 1) as bar:
            decoding = write_maps(maps, paths, FlowEncoding(engine), chosen, scale, bar.update)
        write_json(drafts[sidecar], decoding | clock)
    return sorted(drafts)
