"""Shallow water against exact solutions, along x, along y and on a diagonal.

Each limit is 1.5 times the error of a one-dimensional prototype of the scheme, with cells as large.
"""

import subprocess
import sys
from functools import cache

import numpy as np
import pytest

import wakelab

G = 9.81
pytestmark = pytest.mark.parametrize("way", ["x", "y", "diagonal"])


@cache
def swashes(case):
    """Places, depths and the bed, from Delestre et al.'s SWASHES."""
    command = [sys.executable, "-m", "swashes", *case.split(), "4000"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    return np.loadtxt(text.splitlines(), usecols=(0, 1, 3), unpack=True)


def exact(case, places):
    return np.interp(places, *swashes(case)[:2])


class Course:
    """Water that varies along a course of `length`, which crosses the grid in one of three ways.

    `bed`, `depth` and `speed` are functions of the distance along it. `sideways` is added to the
    bed, as a function of the distance from it.
    """

    def __init__(self, way, length, cells, bed, depth, speed=None, sideways=None, **keys):
        self.way, cell = way, length / cells
        shape = {"x": (3, cells), "y": (cells, 3), "diagonal": (cells, cells)}[way]
        self.heading = {"x": (1, 0), "y": (0, 1), "diagonal": (0.5**0.5, 0.5**0.5)}[way]
        y, x = np.meshgrid(*((np.arange(n) - (n - 1) / 2) * cell for n in shape), indexing="ij")
        along = length / 2 + x * self.heading[0] + y * self.heading[1]
        self.places = self.on_course(along)
        # A dam may cut through a cell, so each cell starts with the mean of its two halves.
        mean = (depth(along - cell / 4) + depth(along + cell / 4)) / 2
        heights = bed(along) + 0 * along
        if sideways and way == "diagonal":
            raised = sideways((x - y) * 0.5**0.5)
            heights, mean = heights + raised, depth(along, raised)
        for end, sides in (("inlet", ("west", "south")), ("outlet", ("east", "north"))):
            if (edge := keys.pop(end, None)) is not None:
                for name, share, cells_along in zip(sides, self.heading, shape, strict=True):
                    keys |= {name: edge(share * cells_along * cell)} if share else {}
        self.water = wakelab.ShallowWater(
            heights,
            cell * shape[1],
            depth=mean,
            velocity=speed and speed(along)[..., None] * self.heading,
            **{"friction": 0} | keys,
        )

    def on_course(self, array):
        return {"x": array[1], "y": array[:, 1]}.get(self.way, np.diagonal(array))

    @property
    def depth(self):
        return self.on_course(self.water.depth)

    def error(self, case):
        """The L1 error, as a share of the volume."""
        inside = (self.places > 0) & (self.places < swashes(case)[0][-1])
        expected = exact(case, self.places[inside])
        return np.abs(self.depth[inside] - expected).sum() / expected.sum()


def dam(high, low, at):
    return lambda s: np.where(s < at, high, low)


@pytest.mark.parametrize(
    ("case", "downstream", "cells", "tried"),
    [
        ("1 3 1 1", 0.001, 200, 0.0026),
        ("1 3 1 1", 0.001, 800, 0.0009),
        ("1 3 1 2", 0, 200, 0.0038),
        ("1 3 1 2", 0, 800, 0.0010),
    ],
    ids=["Stoker-200", "Stoker-800", "Ritter-200", "Ritter-800"],
)
def test_a_dam_breaks(fast_device, way, case, downstream, cells, tried):
    course = Course(way, 10, cells, np.zeros_like, dam(0.005, downstream, 5), device=fast_device)
    course.water.step(6)
    assert course.error(case) < 1.5 * tried


def test_a_bore_has_its_height_and_its_speed(way):
    course = Course(way, 20, 400, np.zeros_like, dam(1, 0.1, 10))
    fronts = []
    for _ in range(2):
        course.water.step(0.9)
        fronts.append(np.interp(-0.25, -np.minimum.accumulate(course.depth), course.places))
    plateau = (course.places > 12) & (course.places < 15)
    assert np.median(course.depth[plateau]) == pytest.approx(0.396175, rel=0.003)
    assert (fronts[1] - fronts[0]) / 0.9 == pytest.approx(3.105134, rel=0.01)


def test_water_sloshes_in_thackers_bowl(way):
    def bowl(s):
        return 0.5 * ((s - 2) ** 2 - 1)

    def depth(s, raised=0):
        return np.maximum(0.5 - 0.5 * (s - 1.5) ** 2 - raised, 0)

    course = Course(way, 4, 400, bowl, depth, sideways=lambda t: 0.5 * t**2)
    course.water.step(10.0303)
    assert course.error("1 4 1 1") < 1.5 * 0.018


def test_a_lake_rests_around_an_island(fast_device, way):
    def island(s):
        return 1.3 * np.exp(-(((s - 12.5) / 3) ** 2))

    course = Course(way, 25, 100, island, np.zeros_like, device=fast_device)
    course.water.depth = np.maximum(1 - course.water.bed, 0)
    course.water.step(50)
    assert (course.depth == 0).any()
    assert np.abs(course.water.velocity).max() < 1.5 * 4e-6


def over_a_bump(way, discharge, level, seconds):
    def bump(s):
        return np.maximum(0.2 - 0.05 * (s - 12.5) ** 2, 0)

    course = Course(
        way,
        25,
        250,
        bump,
        lambda s: level - bump(s),
        inlet=lambda width: wakelab.Edge(discharge=discharge * width),
        outlet=lambda width: wakelab.Edge(level=level),
    )
    course.places = course.places - 2.5  # The bump crosses the middle of the grid.
    course.water.step(seconds)
    return course


def test_a_steady_flow_dips_over_a_bump(way):
    assert over_a_bump(way, 4.42, 2, 100).error("1 1 1 1") < 0.003


def test_a_jump_stands_below_a_bump(way):
    course = over_a_bump(way, 0.18, 0.33, 200)
    assert course.error("1 1 1 3") < 0.015
    rises = np.diff(course.depth)
    assert course.places[rises.argmax()] + 0.05 == pytest.approx(11.67, abs=0.2)


def test_a_solitary_wave_runs_up_a_beach(way):
    height, slope, shore = 0.0185, 1 / 19.85, 62
    sharpness = np.sqrt(0.75 * height)
    crest = shore - 1 / slope - np.arccosh(20**0.5) / sharpness

    def wave(s):
        return height / np.cosh(sharpness * (s - crest)) ** 2

    def beach(s):
        return np.maximum((s - shore) * slope, -1)

    course = Course(
        way,
        100,
        800 if way == "diagonal" else 1000,
        beach,
        lambda s: np.maximum(wave(s) - beach(s), 0),
        lambda s: wave(s) * G**0.5,
    )
    highest = 0
    for _ in range(100):
        course.water.step(0.2)
        highest = max(highest, course.on_course(course.water.surface)[course.depth > 1e-3].max())
    assert highest == pytest.approx(0.086, abs=1.5 * 0.006)
