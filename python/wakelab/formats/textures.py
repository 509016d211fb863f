"""The tiling textures, as the images that engines and artists use."""

from pathlib import Path
from typing import Any

import numpy as np

from wakelab.content.mesh import Array
from wakelab.content.textures import GENERATORS
from wakelab.formats.images import MAX_TEXTURE_SIZE, as_texture, read_image
from wakelab.formats.sidecar import Sidecar, heading, read_sidecar
from wakelab.schema.presets import Preset, find_preset
from wakelab.schema.values import Texture

# What each channel holds. "x" and "y" are those of a normal or a slope.
CHANNELS = {
    "normal": ("x", "y", "z"),
    "mask": ("foam needed to cover",),
    "detail": ("x", "y", "height", "foam"),
    "foam": ("x", "y", "soft foam", "hard foam height"),
    "sparkle": ("first field", "second field", "unused"),
    "clouds": ("density",),
    "grain": ("x", "y", "brightness"),
    "caustics": ("light",),
    "lace": ("x", "y", "coverage needed to cover", "streaks"),
}


def _flip_for(preset: Preset, name: str, texels: Array) -> Array:
    """Flips green between Y+ and the preset's convention. It is its own inverse."""
    if preset.normal_north < 0 and "y" in CHANNELS[name]:
        texels = texels.copy()
        texels[..., 1] = 255 - texels[..., 1]
    return texels


def read_texture(name: str, source: Any) -> Array:
    """The texels for a slot, from a path, an array or a Texture. None gives generated ones."""
    if source is None:
        return GENERATORS[name]()
    image, preset = (source.image, source.preset) if isinstance(source, Texture) else (source, None)
    if isinstance(image, Path):
        if preset is None and (sidecar := read_sidecar(image, Sidecar)):
            preset = sidecar.preset
        pixels = read_image(image, MAX_TEXTURE_SIZE)
        try:
            texels = as_texture(pixels)
        except ValueError as error:
            raise ValueError(f"{image}: {error}") from None
    else:
        texels = as_texture(image)
    return _flip_for(find_preset(preset or "wakelab"), name, texels)


def texture_image(name: str, texels: Array, preset: Preset) -> Array:
    """The channels in use, from 0 to 1, with the top row first."""
    image = _flip_for(preset, name, texels)[::-1, :, : len(CHANNELS[name])] / 255
    if "z" in CHANNELS[name]:
        # The renderer ignores z, but engines expect a normal of unit length.
        flat = 1 - ((2 * image[..., :2] - 1) ** 2).sum(-1)
        image[..., 2] = 0.5 + 0.5 * np.sqrt(np.maximum(flat, 0))
    return image


def texture_sidecar(name: str, preset: Preset) -> dict[str, Any]:
    axes = {"x": preset.axis(0), "y": preset.axis(1, preset.normal_north), "z": preset.axis(2)}
    channels = [f"normal {axes[c]}" if c in axes else c for c in CHANNELS[name]]
    return heading(Sidecar.kind, preset) | {"texture": name, "channels": channels}
