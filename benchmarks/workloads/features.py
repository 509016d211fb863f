"""Every feature on a usual input, and on a larger or more awkward one that nothing is tuned to.

A setup takes one of the inputs, and gives the call to time. It may write in the current folder.
"""

import copy
import itertools
import subprocess
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import trimesh

import wakelab
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib
from wakelab.study.suite import CELL_SIZE
from workloads.ticks import TICK, TickWork

Call = Callable[[], object]
PICTURE = (641, 359)
_serial = itertools.count()  # Makes a name or a seed that no cache has seen.


@dataclass(frozen=True)
class Feature:
    name: str
    setup: Callable[[Any], Call]
    usual: Any
    other: Any
    work: float = 1  # How many times the usual work the other input is.


def _points(count: int, spread: float = 20) -> Any:
    return np.random.default_rng(count).uniform(-spread, spread, (count, 2))


def _moving(columns: int, rows: int | None = None, gain: float = 1, **rule: Any) -> wakelab.Flow:
    """Every cell moves, and without decay goes on moving for as long as it is timed."""
    rule.setdefault("decay", 0)
    flow = wakelab.Flow((columns, rows or columns), columns * CELL_SIZE, **rule)
    tile = TickWork(256).field() * np.float32(gain)
    flow.velocity = tile[np.ix_(np.arange(rows or columns) % 256, np.arange(columns) % 256)]
    return flow


def _ticks(flow: wakelab.Flow) -> Call:
    return partial(flow.time_ticks, 1)


def _sources(kind: str, count: int, radius: float = 0.3) -> Call:
    flow = wakelab.Flow(1000)
    duration = (TICK,) if kind == "stir" else ()
    arguments = (_points(count, 30), _points(count, 0.05), radius, *duration)
    return lambda: (getattr(flow, kind)(*arguments), flow.time_ticks(1))


def _move(size: int) -> Call:
    flow = _moving(size)
    return lambda: setattr(flow, "center", (0.5 + next(_serial) % 2, 0))


def _write(size: int) -> Call:
    flow = _moving(size)
    return partial(setattr, flow, "velocity", flow.velocity)


def _lagoon(image_size: tuple[int, int] = PICTURE, **parameters: Any) -> wakelab.Scene:
    return wakelab.Scene("lagoon", image_size=image_size, **parameters)


def _open_water(*parts: Any, **parameters: Any) -> wakelab.Scene:
    scene = wakelab.Scene(None, image_size=PICTURE, settle_time=0, **parameters)
    scene.add(*parts)
    return scene


def _frames(scene: wakelab.Scene) -> Call:
    return partial(scene.time_frames, 1)


def _setting(name: str, **fixed: Any) -> Callable[[Any], Call]:
    return lambda value: _frames(_lagoon(**fixed, **{name: value}))


def _lamps(lighting: str, count: int) -> Call:
    lamps = [wakelab.Lamp(position=(x, y, 2), range=6) for x, y in _points(count)]
    return _frames(_open_water(wakelab.Water(), *lamps, lighting=lighting))


def _mesh_file(triangles: int) -> Path:
    side = round(triangles**0.5 / 2)
    mesh, path = trimesh.creation.uv_sphere(3, count=(side + 1, side)), Path(f"{triangles}.glb")
    mesh.export(path, include_normals=True)
    return path.resolve()


def _load_mesh(triangles: int) -> Call:
    prop = wakelab.Prop(shape=_mesh_file(triangles))
    return lambda: _open_water(prop).draw()


def _draw_mesh(triangles: int) -> Call:
    return _frames(_open_water(wakelab.Water(), wakelab.Prop(shape=_mesh_file(triangles))))


def _scatter(count: int) -> tuple[Any, ...]:
    return wakelab.Water(), wakelab.Terrain(), wakelab.Scatter(shape="grass", count=count)


def _movers(count: int) -> Call:
    movers = [wakelab.Mover(path=(_points(4, 3) + at).tolist()) for at in _points(count)]
    return partial(_open_water(wakelab.Water(), *movers).step, TICK)


def _layers(count: int) -> Call:
    return _frames(_open_water(*(wakelab.Water(level=-0.5 * i) for i in range(count))))


def _living(size: int, **parameters: Any) -> Call:
    flow = _moving(size, **parameters)
    if flow.get("rings"):
        flow.drop((0, 0), flow.extent)
    return _ticks(flow)


def _rocks(side: int) -> Any:
    return (
        np.random.default_rng(0).random((32, 32)).repeat(side // 32, 0).repeat(side // 32, 1) > 0.9
    )


def _in_basin(size: int, **maps: Any) -> Call:
    flow = _moving(size)
    for name, value in maps.items():
        setattr(flow, name, value)
    return _ticks(flow)


def _bake_current(resolution: int) -> Call:
    flow = wakelab.Flow(64)
    flow.obstacles = _rocks(256)
    inflows = ((1 + next(_serial), 0) for _ in itertools.count())
    return lambda: setattr(
        flow, "current", wakelab.Current(inflow=next(inflows), resolution=resolution)
    )


def _riders(kind: Any, work: str, count: int) -> Call:
    """Grains, because a million of any other shape are more triangles than a scene takes."""
    boat = wakelab.Mover(path=((-4, 0), (0, 3), (4, 0)), speed=8)
    scene = _open_water(wakelab.Water(), boat, kind(count=count, shape="grain", scale=0.3))
    scene.step(0.3)
    return partial(scene.step, TICK) if work == "tick" else scene.draw


def _pack(resolution: int) -> Call:
    return partial(_lagoon(wave_resolution=resolution).pack, "a.wakepack", overwrite=True)


def _load_pack(resolution: int) -> Call:
    _lagoon(wave_resolution=resolution, settle_time=0).pack("a.wakepack")
    desc = ffi.new("wake_load_desc *", lib.wake_load_defaults())
    return partial(
        Handle.create, "Scene", lib.wake_scene_load, lib.wake_scene_destroy, b"a.wakepack", desc
    )


def _queries(name: str) -> Callable[[int], Call]:
    return lambda count: partial(getattr(_lagoon(), name), _points(count))


def _over_backdrop(size: tuple[int, int]) -> Call:
    scene = _lagoon(image_size=size)
    backdrop = np.full((*size[::-1], 4), 90, np.uint8), np.full(size[::-1], 60, np.float32)
    return partial(scene.draw, backdrop=backdrop)


def _bake(resolution: int) -> Call:
    scene = _open_water(wave_resolution=resolution)
    return lambda: scene.set(wave_seed=2 + next(_serial))


def _spectral(work: str, resolution: int) -> Call:
    scene = _open_water(wave_source="spectral", cascade_resolution=resolution, image_size=(16, 9))

    def call() -> None:
        if work == "wind":
            scene.set(wind_speed=5 + 0.001 * next(_serial))
        scene.time += 1 / 60
        scene.draw()

    return call


def _spectral_heights(count: int) -> Call:
    return partial(_open_water(wave_source="spectral").height_at, _points(count))


def _shallows(work: str, columns: int, rows: int | None = None) -> Call:
    """Rough water over a rough bed, which is wet everywhere."""
    bed = np.random.default_rng(0).uniform(0, 0.5, (rows or columns, columns))
    create = partial(wakelab.ShallowWater, bed, extent=columns, depth=1 + bed[::-1])
    return create if work == "create" else partial(create().step, 0.5)


def _river(resolution: int) -> wakelab.Scene:
    y, x = np.mgrid[0:1:257j, -1:1:257j]
    valley = 0.6 * (1 - y) + 0.4 * np.tanh(2.5 * (x - 0.2 * np.sin(9 * y))) ** 2
    spring = wakelab.Spring(position=(2, 27), discharge=4 + 0.001 * next(_serial), radius=2)
    scene = _open_water(
        wakelab.Terrain(heightmap=valley, size=(60, 60), height_scale=12, base=-2),
        wakelab.Water(),
        wakelab.Shallows(springs=(spring,), north="wall", resolution=resolution),
    )
    scene.draw()
    return scene


def _river_mesh(resolution: int) -> Call:
    shallows = _river(resolution).shallows
    assert shallows is not None
    return shallows.mesh


def _texture(size: int) -> Call:
    image = np.random.default_rng(0).integers(0, 256, (size, size, 4), np.uint8)
    return partial(_open_water().set_texture, "normal", image)


def _save_and_open(side: int) -> Call:
    scene = _open_water(wakelab.Terrain(heightmap=np.random.default_rng(0).random((side, side))))

    def call() -> None:
        scene.save("saved.toml")
        wakelab.Scene("saved.toml")

    return call


def _sweep(points: int) -> Any:
    study: dict[str, Any] = {"roughness": np.linspace(0.1, 0.9, points), "image_size": (160, 90)}
    return wakelab.sweep(out=f"study{next(_serial)}", timing=False, progress=False, **study)


def _command(*arguments: str) -> Callable[[Any], Call]:
    """Each argument may hold {value}, and {serial} for a name that is new each time."""

    def run(value: Any) -> None:
        words = [word.format(value=value, serial=next(_serial)) for word in arguments]
        subprocess.run([sys.executable, "-m", "wakelab", *words], check=True, capture_output=True)

    return lambda value: partial(run, value)


SIZES = (PICTURE, (2027, 1135), 10)  # With the work of the second.
GRIDS = (1000, 3163, 10)
WATERLINE = {"camera_target": (0, 4, 0.02)}
FEATURES = (
    Feature("flow/create", lambda size: partial(wakelab.Flow, size), *GRIDS),
    Feature("flow/tick", lambda size: _ticks(_moving(size)), *GRIDS),
    Feature("flow/tick odd size", lambda size: _ticks(_moving(size)), 1024, 1025),
    Feature("flow/tick narrow", lambda s: _ticks(_moving(*s)), (512, 512), (17, 15420)),
    Feature("flow/tick flat", lambda s: _ticks(_moving(*s)), (512, 512), (15420, 17)),
    Feature("flow/tick speed, times", lambda gain: _ticks(_moving(1000, gain=gain)), 1, 15),
    Feature("flow/tick 3 and 9 taps", lambda b: _ticks(_moving(1000, blur=b)), 0.05, 0.07, 3),
    Feature("flow/tick 23 and 231 taps", lambda b: _ticks(_moving(1000, blur=b)), 0.85, 96, 10),
    Feature("flow/tick still", lambda size: _ticks(wakelab.Flow(size)), *GRIDS),
    Feature("flow/rings", partial(_living, rings=True), *GRIDS),
    Feature("flow/waves", partial(_living, wake_waves=True, wake_resolution=1024), 256, 1024, 16),
    Feature("flow/eddies", partial(_living, projection=True, vorticity=1), *GRIDS),
    Feature("flow/tracers", partial(_living, foam_rate=1, silt_rate=1), *GRIDS),
    Feature("flow/current", partial(_in_basin, current=np.ones((256, 256, 2))), *GRIDS),
    Feature("flow/obstacles", partial(_in_basin, obstacles=_rocks(256)), *GRIDS),
    Feature("flow/bake current", _bake_current, 256, 810, 10),
    Feature("flow/batch", lambda n: _ticks(_moving(129, decay=np.zeros(n))), 50, 500, 10),
    Feature("flow/create batch", lambda n: lambda: _moving(33, decay=np.zeros(n)), 100, 1000, 10),
    Feature("flow/splats", partial(_sources, "splat"), 1000, 10_000, 10),
    Feature("flow/stirs", partial(_sources, "stir"), 1000, 10_000, 10),
    Feature("flow/stir radius", partial(_sources, "stir", 100), 1, 3.16, 10),
    Feature("flow/sample", lambda n: partial(_moving(1000).sample, _points(n)), 10**5, 10**6, 10),
    Feature("flow/move", _move, *GRIDS),
    Feature("flow/read", lambda size: partial(getattr, _moving(size), "velocity"), *GRIDS),
    Feature("flow/write", _write, *GRIDS),
    Feature("scene/create", lambda name: partial(wakelab.Scene, name), "lagoon", "forest"),
    Feature("scene/settle", lambda t: _lagoon(settle_time=t).settle, 6, 60, 10),
    Feature("scene/bake", _bake, 128, 512, 16),
    Feature("sea/update", partial(_spectral, "update"), 256, 512, 4),
    Feature("sea/change of wind", partial(_spectral, "wind"), 256, 512, 4),
    Feature("sea/heights", _spectral_heights, 10**5, 10**6, 10),
    Feature("shallows/create", partial(_shallows, "create"), 300, 950, 10),
    Feature("shallows/step", partial(_shallows, "step"), 300, 950, 10),
    Feature("shallows/step narrow", lambda s: _shallows("step", *s), (300, 300), (17, 5294)),
    # Cells of half the size also take steps of half the length.
    Feature("river/develop", lambda n: partial(_river, n), 200, 400, 8),
    Feature("river/step", lambda n: partial(_river(n).step, 0.5), 200, 400, 8),
    Feature("river/frame", lambda n: _frames(_river(n)), 200, 400, 4),
    Feature("river/mesh", _river_mesh, 200, 400, 4),
    Feature("scene/set texture", _texture, 500, 2000, 16),
    Feature("scene/save and open", _save_and_open, 200, 632, 10),
    Feature("scene/heights", _queries("height_at"), 10**5, 10**6, 10),
    Feature("scene/normals", _queries("normal_at"), 10**5, 10**6, 10),
    Feature("scene/velocities", _queries("velocity_at"), 10**5, 10**6, 10),
    Feature("scene/copy", lambda n: partial(copy.copy, _lagoon(flow_resolution=n)), 512, 1620, 10),
    Feature("scene/pack", _pack, 128, 512, 16),
    Feature("scene/load pack", _load_pack, 128, 512, 16),
    *(
        Feature(
            f"riders/{kind.__name__.lower()} {work}", partial(_riders, kind, work), n, 10 * n, 10
        )
        for kind in (wakelab.Debris, wakelab.Silt, wakelab.Fish, wakelab.Plants, wakelab.Spray)
        for work in ("tick", "frame")
        for n in (10**4, 10**5)
    ),
    Feature("scene/movers", _movers, 100, 1000, 10),
    Feature("scene/load mesh", _load_mesh, 10**5, 10**6, 10),
    Feature("scene/scatter", lambda n: lambda: _open_water(*_scatter(n)).draw(), 500, 5000, 10),
    Feature("frame/size", _setting("image_size"), *SIZES),
    Feature("frame/narrow", _setting("image_size"), (480, 480), (29, 7945)),
    Feature(
        "frame/waterline", _setting("camera_position", **WATERLINE), (0, -15, 5), (0, -15, 0.02)
    ),
    Feature("frame/field of view", _setting("field_of_view"), 42, 150),
    Feature("frame/mesh detail", _setting("mesh_detail"), 4, 16, 16),
    Feature("frame/ocean material", _setting("material"), "stylized", "ocean"),
    Feature("frame/caustics", _setting("caustics"), 0, 1),
    Feature("frame/scenery reflection", _setting("scenery_reflection"), 0, 1),
    Feature("frame/volume resolution", _setting("volume_resolution"), 64, 256, 16),
    Feature("frame/layers", _layers, 1, 4, 4),
    Feature("frame/sparkle lamps", partial(_lamps, "sparkle"), 102, 1024, 10),
    Feature("frame/forward lamps", partial(_lamps, "forward"), 102, 1024, 10),
    Feature("frame/mesh", _draw_mesh, 10**5, 10**6, 10),
    Feature("frame/scatter", lambda n: _frames(_open_water(*_scatter(n))), 500, 5000, 10),
    Feature("frame/read image", lambda size: _lagoon(image_size=size).render, *SIZES),
    Feature(
        "frame/read channel", lambda s: partial(_lagoon(image_size=s).render, "linear"), *SIZES
    ),
    Feature("frame/own backdrop", _over_backdrop, *SIZES),
    Feature("study/sweep", lambda n: partial(_sweep, n), 5, 50, 10),
    Feature("study/load", lambda n: partial(wakelab.load, _sweep(n).attrs["folder"]), 5, 50, 10),
    Feature("study/contact sheet", lambda n: partial(wakelab.contact_sheet, _sweep(n)), 5, 50, 10),
    Feature("study/report", lambda n: partial(wakelab.report, _sweep(n), "a.html"), 5, 50, 10),
    Feature("command/listings", _command("{value}"), "devices", "params"),
    Feature(
        "command/render",
        _command("render", "--out={serial}.png", "--image-size={value}"),
        "641x359",
        "2027x1135",
        10,
    ),
    Feature(
        "command/clip",
        _command("render", "--out={serial}.mp4", "--image-size=642x360", "--seconds={value}"),
        0.3,
        3,
        10,
    ),
    Feature(
        "command/sweep",
        _command("sweep", "--out={serial}", "--no-timing", "--image-size=160x90", "--haze={value}"),
        "1,2",
        ",".join(map(str, range(20))),
        10,
    ),
)
