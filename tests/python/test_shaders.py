"""Users' own materials and lightings in a scene."""

import copy
import pickle

import numpy as np
import pytest
from own_shaders import PAINT, SMALL, TOON, TRAP, write

import wakelab
from wakelab.command.main import main
from wakelab.shaders import compilers, modules, shader
from wakelab.shaders.starters import starter
from wakelab.study.machine_code import read_kernels

BARE = {"opacity": 1, "opacity_thickness": 0.01, "reflection": 0, "haze": 0, "wave_height": 0}
OVERHEAD = {"camera_position": (0, -0.01, 10), "camera_target": (0, 0, 0), "image_size": (32, 16)}
PAINTED = np.array([0.25, 0.5, 0.125])


@pytest.fixture
def paint(tmp_path):
    return write(tmp_path, "paint.h", PAINT)


def pool(*bodies, device="cpu", **settings):
    scene = wakelab.Scene(None, device=device, **SMALL | BARE | OVERHEAD | settings)
    scene.add(*bodies or [wakelab.Water()])
    return scene


def color(drawing, column=16):
    return drawing.render("linear")[8, column]


def starter_shader(folder, kind, like):
    assert main(["new", kind, str(folder / f"my {like}"), "--like", like]) == 0
    return wakelab.Shader(folder / f"my {like}.h")


def assert_same_picture(one, other):
    difference = np.abs(np.asarray(one, int) - np.asarray(other, int))
    assert (difference > 1).mean() < 0.001


def test_a_copy_of_sparkle_draws_the_same_picture(device, tmp_path):
    scene = wakelab.Scene("lagoon", device=device, **SMALL)
    built_in = scene.render()
    scene.set(lighting="unlit")
    scene.set(lighting=starter_shader(tmp_path, "lighting", "sparkle"))
    for _ in range(3):  # On a GPU, a frame that repeats becomes a graph.
        assert_same_picture(scene.render(), built_in)
    scene.set(sparkle_focus=False)
    unfocused = scene.render()
    scene.set(lighting="sparkle")
    assert_same_picture(unfocused, scene.render())


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_copies_of_a_material_and_of_forward_agree_in_every_channel(device, tmp_path):
    settings = SMALL | {"device": device, "detail_distance": 100}
    built_in = wakelab.Scene("lagoon", material="ocean", lighting="forward", **settings)
    copies = {"material": "ocean", "lighting": "forward"}
    own = {kind: starter_shader(tmp_path, kind, like) for kind, like in copies.items()}
    scene = wakelab.Scene("lagoon", **own, **settings)
    assert_same_picture(scene.render(), built_in.render())
    for channel in ("normal", "foam", "opacity", "divergence"):
        # On a GPU the copy uses the texture units, whose rounding a difference magnifies.
        share = 2e-3 * (channel == "divergence")
        np.testing.assert_allclose(scene.render(channel), built_in.render(channel), share, 5e-3)


@pytest.mark.parametrize("kind", ["material", "lighting"])
def test_every_starter_is_a_shader_of_its_kind(kind, tmp_path):
    for like in wakelab.parameters()[kind].choices:
        made = write(tmp_path, f"{like}.h", starter(kind, "2 é", like))
        assert (made.kind, made.name, dict(made.parameters)) == (kind, f"{like}.h", {})
        assert made.declarations.function == f"_2___{kind}"
        assert "#pragma once" not in made.text


def test_new_keeps_a_file_that_exists(tmp_path, capsys):
    (tmp_path / "toon.h").write_text("mine")
    assert main(["new", "lighting", str(tmp_path / "toon.h")]) == 1
    assert main(["new", "material", str(tmp_path / "x.h"), "--like", "sparkle"]) == 1
    assert "stylized classic ocean" in capsys.readouterr().err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_parameters_reach_the_kernel(device, paint):
    scene = pool(device=device, lighting=paint)
    np.testing.assert_allclose(color(scene), PAINTED, atol=1e-4)
    scene.set(gain=0.5, paint=(1, 2, 3), steps=3)
    np.testing.assert_allclose(color(scene), [1.5, 3, 4.5], atol=1e-4)
    assert (scene.get("lighting"), scene.get("paint"), scene.get("steps")) == (paint, (1, 2, 3), 3)
    assert list(scene.parameters())[-3:] == ["gain", "paint", "steps"]


def test_a_shader_knows_the_time_and_the_place(tmp_path):
    place = "vec3_make(job->time, world_position(job, pixel).x, world_position(job, pixel).y)"
    text = PAINT.replace("vec3_scale(vec3_of(job->parameters.paint), gain)", place)
    camera = {
        "camera_position": (30, 20, 10),
        "camera_target": (30, 20.01, 0),
        "image_size": (33, 17),
    }
    scene = pool(lighting=write(tmp_path, "where.h", text), **camera)
    scene.time = 30 * 86400 + 12.25
    np.testing.assert_allclose(color(scene), [12.25, 30, 20.01], atol=2e-3)


def test_bad_values_are_refused_and_change_nothing(paint):
    scene = pool(lighting=paint)
    for settings, error, message in (
        ({"gain": 5}, ValueError, "gain must be from 0 to 4, not 5"),
        ({"gain": np.nan}, ValueError, "gain must be from 0 to 4, not nan"),
        ({"steps": 1.5}, ValueError, "steps must be a whole number"),
        ({"paint": 1}, ValueError, "paint takes 3 numbers"),
        ({"gian": 2}, TypeError, "did you mean 'gain'"),
        ({"gain": 2, "opacity": -1}, ValueError, "opacity"),
        ({"gain": 2, "lighting": "matte"}, TypeError, "unknown parameter 'gain'"),
        ({"material": paint}, ValueError, "paint is a lighting, so it cannot be the material"),
        ({"lighting": "paint.h"}, ValueError, r"wakelab.Shader\('paint.h'\)"),
    ):
        with pytest.raises(error, match=message):
            scene.set(**settings)
        np.testing.assert_allclose(color(scene), PAINTED, atol=1e-4)


def test_a_value_stays_with_its_shader(paint, tmp_path):
    scene = pool(lighting=paint, gain=2)
    scene.set(lighting=write(tmp_path, "other.h", PAINT))
    assert scene.get("gain") == 1
    scene.set(lighting="matte")
    assert "gain" not in scene.describe().parameters
    scene.set(lighting=paint)
    assert scene.get("gain") == 2
    edited = PAINT.replace("INTEGER, 1,", "INTEGER, 3,")
    scene.set(lighting=write(tmp_path, "paint.h", edited))
    np.testing.assert_allclose(color(scene), 6 * PAINTED, atol=1e-4)


def test_views_and_bodies_choose_as_they_do_for_built_in_ones(paint):
    left = wakelab.Water(center=(-10, 0), size=(20, 40))
    right = wakelab.Water(center=(10, 0), size=(20, 40), lighting=paint, gain=4)
    scene = pool(left, right, lighting="unlit")
    unlit = color(scene, 2)
    follower, own = wakelab.View(scene), wakelab.View(scene, lighting="unlit")
    scene.set(lighting=paint)
    dim = wakelab.View(scene, gain=0.5)
    scene.set(gain=2)
    for drawing, expected in (
        (scene, 2 * PAINTED),
        (follower, 2 * PAINTED),
        (own, unlit),
        (dim, PAINTED / 2),
    ):
        np.testing.assert_allclose(color(drawing, 2), expected, atol=1e-4)
        np.testing.assert_allclose(color(drawing, 29), 4 * PAINTED, atol=1e-4)
    follower.close()
    scene.parts = (right, left)
    assert (scene.get("gain", water=0), scene.get("gain", water=1)) == (4, 2)
    np.testing.assert_allclose(color(dim, 29), 4 * PAINTED, atol=1e-4)
    scene.set(water=0, lighting="unlit")
    assert scene.parts[0].overrides == {"lighting": "unlit"}
    np.testing.assert_allclose(color(scene, 29), unlit, atol=1e-4)


def test_a_copy_and_a_saved_file_keep_the_shader(paint, tmp_path):
    scene = pool(wakelab.Water(lighting=paint, steps=2), lighting=paint, gain=2)
    scene.save(tmp_path / "look.toml")
    assert (tmp_path / "look.toml").read_text().count('lighting = "paint.h"') == 2
    opened = wakelab.Scene(tmp_path / "look.toml", device="cpu", allow_shaders=True)
    paint.path.unlink()
    for other in (opened, copy.copy(scene), pickle.loads(pickle.dumps(scene))):
        np.testing.assert_allclose(color(other), 4 * PAINTED, atol=1e-4)
    values = wakelab.engine_settings(scene)["water"][0]["parameters"]
    assert (values["lighting"], values["gain"], values["steps"]) == ("paint", 2, 2)


def test_a_pack_refuses_a_shader(paint, tmp_path):
    scene = pool(lighting=paint)
    with pytest.raises(ValueError, match="cannot hold your own shader"):
        scene.pack(tmp_path / "a.wakepack")
    scene.set(lighting="matte")
    scene.pack(tmp_path / "a.wakepack")


# ---- Errors


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("return light;", "return lihgt;", r"bad.h:9:.*lihgt"),
        ("vec3_all(0.0f)", "vec3_al(0.0f)", r"bad.h:8:.*vec3_al"),
        ("vec3_all(0.0f)", "vec3_all(0.1)", r"(?s)^\S*bad.h:8:\d+: error: conv.*write 0.1f"),
        ("light;\n}", "light;", r"bad.h:9:.*end of input"),
        ("const shading_point *", "const attributes *", r"bad.h:5:.*conflicting types"),
        ("PARAMETER(steps", "PARAMETER(float", r"bad.h:4:"),
    ],
)
def test_a_compile_error_gives_the_line_and_leaves_the_scene(old, new, message, paint, tmp_path):
    scene = pool(lighting=paint, gain=2)
    bad = write(tmp_path, "bad.h", PAINT.replace(old, new))
    for change in (
        lambda: scene.set(lighting=bad, haze=50),
        lambda: scene.add(wakelab.Water(level=1, lighting=bad)),
    ):
        with pytest.raises(wakelab.ShaderError, match=message):
            change()
    assert (scene.get("lighting"), scene.get("haze"), len(scene.parts)) == (paint, 0, 1)
    np.testing.assert_allclose(color(scene), 2 * PAINTED, atol=1e-4)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('PARAMETER(decay, REAL, 1, 0, 2, "")', "already has a setting named decay"),
        ('PARAMETER(time, REAL, 1, 0, 2, "")', "already has a setting named time"),
        ('PARAMETER(gain, REAL, 1, 0, 2, "")', "gain is declared twice"),
        ('PARAMETER(a, FLOAT, 1, 0, 2, "")', "unknown type 'FLOAT'"),
        ('PARAMETER(a, REAL, 3, 0, 2, "")', "a must be from 0 to 2, not 3"),
        ('PARAMETER(a, REAL, 1, 2, 0, "")', "a needs a minimum up to its maximum"),
        ('PARAMETER(a, COLOR, 1, 0, 2, "")', "a takes 3 numbers"),
        ("PARAMETER(a, REAL, 1, 0, 2)", "write PARAMETER"),
        ('PARAMETER(a, REAL, __import__("os"), 0, 2, "")', "write PARAMETER"),
        ('PARAMETER(a, REAL, 1, 0, 2, ""', "write PARAMETER"),
        ('#include "mine.h"', "a shader is one file"),
        ('#include "/usr/include/stdio.h"', "a shader is one file"),
    ],
)
def test_a_bad_declaration_gives_its_line(line, message, tmp_path):
    with pytest.raises(wakelab.ShaderError, match=rf"bad.h:13: .*{message}"):
        write(tmp_path, "bad.h", f"{PAINT}/* PARAMETER(x)\n */ // PARAMETER(y)\n{line}\n")


def test_limits_and_files_that_are_no_shaders(tmp_path):
    colors = "".join(f'PARAMETER(c{i}, COLOR, (0, 0, 0), 0, 1, "")\n' for i in range(7))
    for text, message in (
        (PAINT + colors, "limited to 24 numbers"),
        (PAINT + " " * 200_000, "limited to 128 KiB"),
        ("void main() {}", "`wakelab new` writes a starter"),
    ):
        with pytest.raises(wakelab.ShaderError, match=message):
            write(tmp_path, "bad.h", text)
    (tmp_path / "wide.h").write_text(PAINT, encoding="utf-16")
    with pytest.raises(wakelab.ShaderError, match="not text in UTF-8"):
        wakelab.Shader(tmp_path / "wide.h")
    with pytest.raises(FileNotFoundError, match="no shader file"):
        wakelab.Shader(tmp_path / "missing.h")


def test_a_file_as_an_editor_saves_it_is_the_same_shader(paint, tmp_path):
    (tmp_path / "paint.h").write_text(PAINT, encoding="utf-8-sig", newline="\r\n")
    assert wakelab.Shader(tmp_path / "paint.h") == paint
    spread = 'PARAMETER (a, REAL, /* (why) */ .5f,\n -1e-3f, 2.f, "1f, // (no" " comment)");'
    row = write(tmp_path, "a.h", PAINT + spread).parameters["a"]
    assert (row.default, row.minimum, row.maximum) == (0.5, -0.001, 2)
    assert row.effect == "1f, // (no comment)"


def test_a_missing_compiler_is_named(paint, monkeypatch):
    monkeypatch.setenv("CC", "no-such-compiler")
    with pytest.raises(RuntimeError, match=r"needs a C compiler.*no-such-compiler"):
        pool(lighting=paint)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.cuda)])
def test_a_shader_that_gives_no_number_spoils_only_the_water(device, tmp_path):
    text = """#include "shaders/stylized.h"
    KERNEL attributes void_material(const water_job *job, water_pixel *pixel) {
        attributes surface = stylized_material(job, pixel);
        surface.normal = vec3_all(lane_sqrt(-1.0f - pixel->depth));
        refract(job, pixel, surface.normal);
        surface.color = vec3_all(1.0f / (pixel->depth - pixel->depth));
        return surface;
    }"""
    scene = wakelab.Scene("lagoon", device=device, **SMALL)
    sky = np.asarray(scene.render(), int)[:4]
    scene.set(material=write(tmp_path, "void.h", text))
    assert np.abs(np.asarray(scene.render())[:4] - sky).mean() < 10


# ---- The cache


def test_the_cache_goes_by_content_build_and_target(paint, tmp_path, monkeypatch):
    made = []
    monkeypatch.setenv("WAKELAB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(compilers.CCompiler, "compile", lambda _, text: made.append(text) or b"")

    def count(lighting, target="baseline", material="stylized"):
        modules.compiled(material, lighting, compilers.CCompiler(target))
        return len(made)

    assert [count(paint), count(paint), count(write(tmp_path, "moved.h", PAINT))] == [1, 1, 1]
    assert count(write(tmp_path, "paint.h", PAINT.replace("0.0f", "1.0f"))) == 2
    assert [count(paint, "avx2"), count(paint, material="ocean")] == [3, 4]
    monkeypatch.setattr(modules.kit, "digest", lambda: "another build")
    assert count(paint) == 5
    assert len(list((tmp_path / "cache" / "shaders").iterdir())) == 5


def test_prepare_compiles_what_set_needs(paint, tmp_path, monkeypatch):
    scene = pool()
    scene.prepare(lighting=paint, gain=2)
    assert scene.get("lighting") == "sparkle"
    monkeypatch.delattr("wakelab.scene.shading.compiled")
    scene.set(lighting=paint)


# ---- Permission


@pytest.mark.parametrize("table", ["[parameters]", "[[water]]"])
def test_a_scene_file_runs_no_code_unless_allowed(table, tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trap.h").write_text(TRAP % (tmp_path / "sprung"))
    (tmp_path / "a.toml").write_text(f'{table}\nlighting = "trap.h"\nbait = 2\n')
    small = ["--image-size", "8x8", "--flow-resolution", "8", "--device", "cpu"]
    for attempt in (wakelab.Scene, wakelab.sweep, lambda file: wakelab.bench(scene=file)):
        with pytest.raises(wakelab.ShaderError, match=r"trap.h.*allow_shaders=True"):
            attempt("a.toml")
    for command in ("render", "sweep", "export", "bake"):
        assert main([command, "a.toml", *small]) == 1
        assert "--allow-shaders" in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.toml", "trap.h"]
    if table == "[parameters]":
        assert main(["render", "a.toml", "--allow-shaders", *small]) == 0
        assert (tmp_path / "sprung").exists()


def test_a_text_that_was_not_allowed_is_not_loaded_even_from_the_cache(paint, monkeypatch):
    pool(lighting=paint)
    monkeypatch.setattr(shader, "_allowed", set())
    stored = pickle.loads(pickle.dumps(wakelab.Shader.stored("paint.h", PAINT)))
    with pytest.raises(wakelab.ShaderError, match="allow_shaders=True"):
        pool(lighting=stored)


# ---- CUDA


@pytest.mark.parametrize("arch", [75, 80, 86, 89, 90, 100, 120])
def test_nvrtc_compiles_the_tutorial_s_shader(arch, tmp_path):
    cubin = modules.compiled(
        "stylized", write(tmp_path, "toon.h", TOON), compilers.Nvrtc(f"sm_{arch}")
    )
    kernel = read_kernels(f"sm_{arch}", [modules.SHADE], cubin)[modules.SHADE]
    assert kernel.count("TEX") >= 11
    assert kernel.count("DADD", "DMUL", "DFMA", "LDL", "STL") == 0


def test_a_copy_has_the_instructions_of_its_original(tmp_path):
    originals = ["sparkle", "forward"]
    copies = [starter_shader(tmp_path, "lighting", like) for like in originals]
    counts = wakelab.instructions("sm_90", material="stylized", lighting=originals + copies)
    assert list(counts["lighting"]) == [*originals, "my sparkle", "my forward"]
    figures = counts.drop(columns=["arch", "material", "lighting"]).to_numpy()
    np.testing.assert_allclose(figures[2:], figures[:2], rtol=0.05)


def test_nvrtc_gives_the_line_of_what_only_the_cpu_accepts(tmp_path, capsys):
    write(tmp_path, "bad.h", PAINT.replace("vec3_all(0.0f)", "vec3_all(pixel->fade * 0.5)"))
    assert main(["instructions", "--material", "ocean", "--lighting", str(tmp_path / "bad.h")]) == 1
    error = capsys.readouterr().err
    assert error.startswith(f"{tmp_path / 'bad.h'}(8): error")
    assert "write 0.1f" in error
