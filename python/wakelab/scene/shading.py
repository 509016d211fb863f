"""Gives each view of a scene the kernels of users' shaders that its water bodies need."""

import itertools
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any

import numpy as np

from wakelab.bindings.devices import Device
from wakelab.bindings.handles import Handle
from wakelab.bindings.library import ffi, lib
from wakelab.schema.parts import Water
from wakelab.shaders.choices import Choices, concerns_shaders
from wakelab.shaders.compilers import compiler_for
from wakelab.shaders.modules import INSPECT, SHADE, compiled
from wakelab.shaders.shader import KINDS, Choice, Shader, as_shader, shaders_among

# A file stays loaded until the process ends, so each kernel is looked up once.
_kernels: dict[tuple[Path, str], Any] = {}

Pair = tuple[Choice, Choice]


def _pair(choices: Choices) -> Pair:
    material, lighting = map(choices.get, KINDS)
    return material, lighting


class Shading:
    """A view's choices go over the scene's, and a body's over both. Change them with the lock held.

    Each change is a context manager. It compiles first, and takes effect only if its block
    succeeds, so that an error in either leaves the scene as it was.
    """

    def __init__(self, handle: Handle, own_view: Handle, device: Device, scene: Choices) -> None:
        self._handle, self._own_view, self._device = handle, own_view, device
        self._scene, self._bodies = scene, list[Choices]()
        self._views = weakref.WeakKeyDictionary({own_view: Choices()})
        self._files: dict[Pair, Path] = {}

    def choices(self, view: Handle, water: int | None = None) -> Choices:
        with self._handle.lock:
            view.check_open()
            choices = self._views[view].over(self._scene)
            return choices if water is None else self._bodies[water].over(choices)

    def _file(self, pair: Pair) -> Path:
        if pair not in self._files:
            self._files[pair] = compiled(*pair, compiler_for(self._device))
        return self._files[pair]

    def _kernel(self, pair: Pair, name: str) -> Any:
        key = self._file(pair), name
        if key not in _kernels:
            found, symbol = ffi.new("void **"), f"{name}_kernel".encode()
            self._handle.call(lib.wake_scene_load_kernel, bytes(key[0]), symbol, found)
            _kernels[key] = found[0]
        return _kernels[key]

    def _desc(self, choices: Choices) -> dict[str, Any]:
        pair = _pair(choices)
        if not shaders_among(pair):
            return {}
        uses = {feature for each in pair for feature in as_shader(each).declarations.uses}
        names = [name for shader in shaders_among(pair) for name in shader.parameters]
        return {
            "shade": self._kernel(pair, SHADE),
            "inspect": self._kernel(pair, INSPECT) if isinstance(pair[0], Shader) else ffi.NULL,
            "parameters": [float(x) for name in names for x in np.ravel(choices.get(name))],
            "reads_glint_map": "glint_map" in uses,
            "reads_lamp_lists": "lamp_lists" in uses,
        }

    @contextmanager
    def _becoming(
        self, scene: Choices, bodies: list[Choices], views: Mapping[Handle, Choices]
    ) -> Iterator[None]:
        # A scene with no water compiles its shaders too, so that their errors are not put off.
        descs = {
            view: [self._desc(body.over(own.over(scene))) for body in bodies or [Choices()]]
            for view, own in views.items()
            if not view.closed
        }
        yield
        self._scene, self._bodies = scene, bodies
        self._views.update(views)
        for view, each in descs.items():
            view.call(lib.wake_view_set_shaders, each, len(each))

    def _after(
        self, view: Handle, settings: Mapping[str, Any]
    ) -> tuple[Choices, dict[Handle, Choices]]:
        """The scene's choices after a view's settings, and those of each view that they change."""
        if view is self._own_view:
            with self._handle.lock:
                return self._scene.changed(settings), dict(self._views)
        return self._scene, {view: self._views.get(view, Choices()).changed(settings, self._scene)}

    def setting(self, view: Handle, settings: Mapping[str, Any]) -> AbstractContextManager[None]:
        if view in self._views and not any(map(concerns_shaders, settings)):
            return nullcontext()
        scene, views = self._after(view, settings)
        return self._becoming(scene, self._bodies, views)

    def with_bodies(self, bodies: Iterable[Water]) -> AbstractContextManager[None]:
        choices = [Choices().changed(body.overrides) for body in bodies]
        return self._becoming(self._scene, choices, dict(self._views))

    def prepare(self, view: Handle, settings: Mapping[str, Any]) -> None:
        """Compiles what `setting` would. It needs no lock."""
        scene, views = self._after(view, settings)
        for own, body in itertools.product(views.values(), self._bodies or [Choices()]):
            if shaders_among(pair := _pair(body.over(own.over(scene)))):
                self._file(pair)
