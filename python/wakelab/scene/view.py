"""Another camera on a scene."""

from typing import Any, NoReturn

from wakelab.bindings.library import ffi, lib
from wakelab.bindings.parameters import Settings
from wakelab.scene.drawing import Drawing
from wakelab.scene.scene import Scene
from wakelab.shaders.choices import concerns_shaders, for_the_library


class View(Drawing):
    """Draws a scene as it is now, with a camera and frames of its own.

    Keywords are any of `wakelab.parameters()` that affect only the picture, such as the camera,
    `image_size`, `material` and `lighting`. For the rest it follows the scene. A water body's own
    values win over both. It keeps the scene alive.
    """

    def __init__(self, scene: Scene, **parameters: Any) -> None:
        if not isinstance(scene, Scene):
            raise TypeError(f"a View needs a Scene, not {scene!r:.60}")
        self.scene, self._flow, self._shading = scene, scene.flow, scene._shading
        self._view = scene._handle.create_inner(
            "View", lib.wake_view_create, lib.wake_view_destroy, ffi.NULL, 0
        )
        self.set(**parameters)

    def __reduce__(self) -> NoReturn:
        raise TypeError("a View cannot be pickled or copied: make another from its scene")

    def __repr__(self) -> str:
        if self._view.closed:
            return f"<View of {self.scene.name!r}, closed>"
        width, height = self.get("image_size")
        return f"<View of {self.scene.name!r}, {width}x{height}, {self.get('camera_projection')}>"

    def close(self) -> None:
        """Frees its frames now, except for what a `buffer` still holds."""
        self._view.close()

    def get(self, name: str) -> Any:
        """A parameter's value: the view's own, or else the scene's."""
        if concerns_shaders(name):
            return self._shading.choices(self._view).get(name)
        return self._view_value(name)

    def set(self, **parameters: Any) -> None:
        """Gives the view values of its own: all of them, or none if one is refused."""
        settings = Settings(for_the_library(parameters))
        with self._view.lock, self._shading.setting(self._view, parameters):
            self._view.call(lib.wake_view_set, *settings.arguments)
