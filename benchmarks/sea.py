"""An update of the spectral sea against pyFFTW with Numba, and JAX, with outputs checked.

An update turns the modes, transforms them, holds the crests, and packs four textures with their mip
levels for each cascade. On a GPU the peer is JAX, whose transforms are cuFFT's.
"""

import argparse
from functools import partial

import numpy as np
from markdown_table import markdown_table
from waves import RUN, Turn, row, timed
from workloads.sea import FRAME, RANGE, Array, SeaWork

from wakelab.bindings.devices import resolve
from wakelab.scene.drawing import STAGES


def check_peer(name: str, work: SeaWork, textures: Array) -> None:
    """Its second mip level has the waves' shape and slopes after RUN frames."""
    planes, half = work.planes(RUN * FRAME), work.size // 2
    planes[:, 2] -= planes[:, 2].mean((1, 2), keepdims=True)
    z = planes[:, 2:]
    rise = (np.roll(z, -1, -1) - np.roll(z, 1, -1)) * (2 / 3) - (
        np.roll(z, -2, -1) - np.roll(z, 2, -1)
    ) / 12
    deviations = work.deviations[: len(z), [2, 2, 1, 1], None, None].copy()
    deviations[:, 3, 0, 0] /= work.rise_scales[: len(z), 0]
    expected = (
        (np.hstack([planes, -rise]) / deviations).reshape(-1, 4, half, 2, half, 2).mean((3, 5))
    )
    for plane, (texture, shift, most) in enumerate(
        ((0, 0, 65535), (0, 16, 65535), (1, 0, 65535), (2, 0, 255))
    ):
        found = ((textures[:, texture] >> shift & most) / most - 0.5) * RANGE
        if not np.abs(found - expected[:, plane]).mean() < 1e-3 + RANGE / most:
            raise SystemExit(f"{name} gives another result.")


def own_turn(work: SeaWork, device: str, threads: int) -> Turn:
    scene, rest = (
        work.scene(device, threads),
        np.random.default_rng(0).uniform(-250, 250, (5000, 2)),
    )

    def turn() -> float:
        return float(scene.time_frames(RUN)[:, 1 + STAGES.index("surface")].mean())

    turn()
    moved = work.sampled(work.planes(scene.time), rest)
    if not np.abs(scene.height_at(rest + moved[:, :2]) - moved[:, 2]).mean() < 5e-4:
        raise SystemExit("wakelab gives another result.")
    scene.parts = ()  # With no mesh to displace, the surface stage is the sea's update alone.
    return turn


def updates(work: SeaWork, device: str, threads: int) -> dict[str, Turn]:
    from peers import jax_sea

    peers = {"JAX": jax_sea.updater(work, threads)}
    if device == "cpu":
        from peers import fftw_sea

        peers |= {f"pyFFTW on {n}": fftw_sea.updater(work, n) for n in {1, threads}}
    for name, update in peers.items():
        check_peer(name, work, update(RUN)())
    turns: dict[str, Turn] = {
        name: partial(lambda update: timed(partial(update, RUN)) / RUN, update)
        for name, update in peers.items()
    }
    return turns | {"wakelab": own_turn(work, device, threads)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--sizes", type=int, nargs="+", default=[128, 256, 512])
    options = parser.parse_args()
    device = resolve(options.device, options.threads)
    rows = [
        row(
            f"Three cascades, {size}²",
            updates(SeaWork({"cascade_resolution": size}), device.name, options.threads),
            options.rounds,
            not device.uuid,
        )
        for size in options.sizes
    ]
    print(f"On {device}\n")
    print(markdown_table(["Work", "wakelab, ms", "Peers, ms", "Ratio to the best"], rows))


if __name__ == "__main__":
    main()
