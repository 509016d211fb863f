"""The C library as a stranger gets it: installed, moved, and linked to by the examples."""

import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from test_docs import blocks

import wakelab

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "csrc/examples"
STRICT = ["-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror"]


def run(*words, **options):
    return subprocess.check_output(list(map(str, words)), text=True, timeout=120, **options)


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """From the build that made the Python package's library."""
    folder = tmp_path_factory.mktemp("installed")
    run("cmake", "--install", ROOT / "build/library", "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def examples(prefix):
    source, built = shutil.copytree(EXAMPLES, prefix.parent / "source"), prefix.parent / "built"
    options = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DCMAKE_C_FLAGS={' '.join(STRICT)}"
    run("cmake", "-G", "Ninja", "-S", source, "-B", built, *options)
    run("cmake", "--build", built)
    return built


def picture_from(*command, folder):
    run("xvfb-run", "-a", "-s", "-screen 0 1280x720x24", *command, folder / "picture.ppm")
    with PIL.Image.open(folder / "picture.ppm") as picture:
        return np.asarray(picture).astype(int)


def test_the_manual_s_program_links_by_pkg_config_and_draws_what_python_does(prefix, tmp_path):
    (package,) = prefix.rglob("wakelab.pc")
    environment = os.environ | {
        "PKG_CONFIG_PATH": str(package.parent),
        "LD_LIBRARY_PATH": str(package.parents[1]),
    }
    assert (
        run("pkg-config", "--modversion", "wakelab", env=environment).strip() == wakelab.__version__
    )
    flags = run("pkg-config", "--cflags", "--libs", "wakelab", env=environment).split()
    (tmp_path / "draw.c").write_text(blocks(ROOT / "docs/c-library.md", "c")[0])
    run("cc", *STRICT, "draw.c", *flags, "-o", "draw", cwd=tmp_path)
    major, minor, _ = wakelab.__version__.split(".")
    assert f"[libwakelab.so.{major}.{minor}]" in run("readelf", "-d", tmp_path / "draw")

    scene = wakelab.Scene("lagoon", image_size=(640, 360), settle_time=1)
    scene.pack(tmp_path / "lagoon.wakepack")
    drawn = subprocess.check_output(["./draw"], cwd=tmp_path, env=environment)
    scene.step(0.5)
    assert drawn == np.asarray(scene.render()).tobytes()


def test_the_flow_example_leaves_foam_behind_its_ball(examples, tmp_path):
    picture = picture_from(examples / "flow_texture", folder=tmp_path)

    def around_ball(time):
        x, y = 640 + 80 * 5.5 * np.sin(0.9 * time), 360 - 80 * 2.8 * np.sin(1.8 * time)
        return picture[int(y) - 20 : int(y) + 20, int(x) - 20 : int(x) + 20]

    red, _, blue = around_ball(4).mean(axis=(0, 1))
    assert red > blue + 120
    assert (around_ball(3.6) == 255).all(axis=2).mean() > 0.3
    assert around_ball(4.8)[..., 0].max() < 150  # Where it has yet to go.


def test_the_composite_example_has_land_under_water_and_posts_that_it_cuts(examples, tmp_path):
    scene = wakelab.Scene(EXAMPLES / "cove.toml")
    scene.pack(tmp_path / "cove.wakepack")
    picture = picture_from(examples / "composite", tmp_path / "cove.wakepack", folder=tmp_path)
    view, projection = scene.camera()

    def color_at(*point):
        clip = projection @ view @ (*point, 1)
        x, y = ((1, -1) * clip[:2] / clip[3] + 1) * (640, 360)
        return picture[int(y) - 2 : int(y) + 3, int(x) - 2 : int(x) + 3].mean(axis=(0, 1))

    red, green, blue = color_at(-11, 9, 4.4)
    assert green > red > blue  # The hill's grass.
    shallow = color_at(2, 4, 0)
    deep = np.mean([color_at(10, y, 0) for y in range(36, 45)], axis=0)  # Across several ripples.
    assert shallow[1] > deep[1] + 50
    assert deep[2] > deep[0] + 70
    scene.step(4)
    red, _, blue = color_at(*scene.mover_pose()[:2], 0.2)
    assert red > blue + 60  # The raft.
    red, green, _ = color_at(4, -6.12, 1.35)
    assert red > green + 100  # A post, which goes on down to -3.5 m unseen.
    assert all(np.diff(color_at(4, -6.12, z)[:2]) > 60 for z in np.linspace(-0.4, -1.5, 9))
