"""Lace foam covers as much water as it is asked to, at any distance and in any phase."""

import numpy as np
import pytest
from stages import pond

import wakelab


def foaming(device, amount, height=6):
    """Flat water with the same amount of foam everywhere, seen from straight above."""
    return pond(
        wakelab.Water(),
        device=device,
        material="ocean",
        foam_lace=True,
        wave_height=0,
        foam_patchiness=0,
        detail_distance=0,
        foam_offset=amount,
        foam_scale=1,
        fade_levels=0,
        image_size=(96, 96),
        camera_projection="orthographic",
        orthographic_height=height,
        camera_position=(0, 0, 20),
        camera_target=(0, 0, 0),
    )


def test_more_foam_only_ever_adds_threads(device):
    scene, covers = foaming(device, 0), []
    for amount in (-1, 0.1, 0.4, 0.7, 1):
        scene.set(foam_offset=amount)
        covers.append(scene.render("foam"))
    assert covers[0].max() == 0
    assert (np.diff(covers, axis=0) > -1e-5).all()
    assert covers[2].std() > 0.15
    assert covers[-1].mean() > 0.8


def test_it_is_about_as_white_from_afar_as_from_near_by():
    means = [foaming("cpu", 0.5, height).render("foam").mean() for height in (10, 40, 160, 2000)]
    assert means == pytest.approx([means[0]] * 4, rel=0.25)


def test_its_phases_hand_over_with_no_jump_and_no_pulse():
    scene, frames = foaming("cpu", 0.5, 10), []
    for time in np.linspace(0, scene.get("flow_period"), 121):
        scene.time = time
        frames.append(scene.render("foam"))
    changes, means = np.abs(np.diff(frames, axis=0)).mean((1, 2)), np.mean(frames, (1, 2))
    assert changes.max() < 2 * np.median(changes)
    assert means.min() > 0.8 * means.max()
