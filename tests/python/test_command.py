import json
import subprocess
import sys

import imageio_ffmpeg
import numpy as np
import PIL.Image
import pytest
from stages import TINY, pixels

import wakelab
from wakelab.command import sweep as sweep_command
from wakelab.command.main import main
from wakelab.study.plan import label

SMALL_OPTIONS = [
    word for name, v in TINY.items() for word in (f"--{name.replace('_', '-')}", str(label(v)))
]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_render_draws_what_the_library_draws():
    assert (
        main(["render", "reef", *SMALL_OPTIONS, "--sun-elevation", "-5", "--deep-color=0,0.5,0"])
        == 0
    )
    scene = wakelab.Scene("reef", **TINY, sun_elevation=-5, deep_color=(0, 0.5, 0))
    np.testing.assert_array_equal(PIL.Image.open("reef.png"), pixels(scene))


def test_render_replaces_a_file_only_when_asked(tmp_path, capsys):
    (tmp_path / "lagoon.png").write_text("mine")
    assert main(["render", *SMALL_OPTIONS]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (tmp_path / "lagoon.png").read_text() == "mine"
    assert main(["render", *SMALL_OPTIONS, "--overwrite"]) == 0
    assert np.asarray(PIL.Image.open("lagoon.png")).shape == (18, 32, 3)


@pytest.mark.filterwarnings("ignore::ResourceWarning")
@pytest.mark.parametrize("name", ["clip.mp4", "-odd name.GIF"])
def test_a_clip_has_its_frames_in_the_picture_s_colors(name):
    arguments = [
        "render",
        *SMALL_OPTIONS,
        "--image-size",
        "161x91",
        "--seconds",
        "0.4",
        "--fps",
        "20",
    ]
    assert main([*arguments, f"--out={name}"]) == 0
    reader = imageio_ffmpeg.read_frames(f"./{name}")
    width, height = next(reader)["size"]
    frames = [
        np.frombuffer(frame, np.uint8).reshape(height, width, 3)[:90, :160] for frame in reader
    ]
    first = pixels(wakelab.Scene("lagoon", **TINY | {"image_size": (161, 91)}))[:90, :160]
    assert len(frames) == 8
    assert np.abs((frames[0] - first).mean((0, 1))).max() < 3
    assert np.abs(frames[0] - first).mean() < np.abs(frames[-1] - first).mean()


def test_a_sweep_with_no_axes_runs_the_default_study(tmp_path, capsys):
    assert main(["sweep", *SMALL_OPTIONS, "--no-timing"]) == 0
    (folder,) = (tmp_path / "runs").iterdir()
    assert dict(wakelab.load(folder).energy.sizes) == {"decay": 3, "blur": 3, "choppiness": 3}
    assert dict(wakelab.load(folder / "lamps").flip.sizes) == {"light_count": 6, "lighting": 3}
    printed = capsys.readouterr()
    findings = json.loads((folder / "findings.json").read_text())
    assert [each["kind"] for each in findings] == ["flip", "flicker", *["setting"] * 5]
    assert " ".join(printed.out.split()).startswith(f"- {findings[0]['text']}")
    assert (folder / "settings.png").exists()
    assert "27/27" in printed.err


def test_two_commands_do_not_share_a_folder(tmp_path):
    for values in ("1,2", "3,4", "1,2"):
        assert main(["sweep", *SMALL_OPTIONS, "--no-timing", "--haze", values]) == 0
    folders = (tmp_path / "runs").iterdir()
    assert sorted(list(wakelab.load(folder).haze) for folder in folders) == [[1, 2], [3, 4]]


def test_an_option_keeps_the_rest_of_a_study_file_s_table(tmp_path):
    (tmp_path / "own.toml").write_text("[study]\ntiming = {seconds = 0, min_rounds = 7}")
    (study,) = sweep_command._studies("own.toml", {}, True, True, None, False).values()
    assert study.method.timing == wakelab.Timing(seconds=0, min_rounds=7, cold=True)


def test_a_timed_sweep_saves_its_views_and_prints_json(tmp_path, capsys):
    assert (
        main(["sweep", *SMALL_OPTIONS, "--lighting", "sparkle,forward", "--out", "study", "--json"])
        == 0
    )
    printed = json.loads(capsys.readouterr().out)
    assert [point["lighting"] for point in printed["points"]] == ["sparkle", "forward"]
    assert printed["points"][0]["frame_ms"] > 0
    assert printed["devices"]
    assert "saving" in [finding["kind"] for finding in printed["findings"]]
    saved = {path.name for path in (tmp_path / "study").iterdir()}
    assert {"results.nc", "results.csv", "contact_sheet.png", "cost.png"} <= saved
    untimed = ["--decay", "1,2", "--no-timing", "--out", "study", "--overwrite"]
    assert main(["sweep", *SMALL_OPTIONS, *untimed]) == 0
    assert not (tmp_path / "study/cost.png").exists()


def test_a_study_file_finds_its_scene_beside_it(tmp_path):
    (tmp_path / "studies").mkdir()
    (tmp_path / "studies/pool.toml").write_text("[[water]]")
    (tmp_path / "studies/first.toml").write_text(
        '[study]\nscene = "pool.toml"\ndecay = [1, 2]\nblur = [0.1, 0.2]\n'
        'zipped = ["decay", "blur"]\n'
        'metrics = ["energy"]\ntiming = {seconds = 0, min_rounds = 6}\n'
    )
    assert main(["sweep", "studies/first.toml", *SMALL_OPTIONS, "--out", "study"]) == 0
    assert dict(wakelab.load("study").frame_ms.sizes) == {"decay_blur": 2}


def test_a_failed_point_fails_the_command_and_keeps_the_rest(capsys):
    arguments = ["--flow-extent", "0.5", "--blur", "0.001,100", "--no-timing", "--out", "study"]
    assert main(["sweep", *SMALL_OPTIONS, *arguments]) == 1
    assert "1 of 2 points failed" in capsys.readouterr().err
    assert wakelab.load("study").energy.count() == 1


@pytest.mark.parametrize(
    ("arguments", "mine", "made"),
    [
        (["bake", "--format", "png8", "--grid", "8x4"], "caustics.png", "waves.png.json"),
        (["export", "--frames", "2", "--time", "3"], "settings.json", "flow/flow_0001.png"),
    ],
)
def test_an_engine_s_files_replace_others_only_when_asked(tmp_path, capsys, arguments, mine, made):
    folder = tmp_path / "reef-unreal"
    folder.mkdir()
    (folder / mine).write_text("mine")
    command = [*arguments, "reef", "--preset", "unreal", *SMALL_OPTIONS]
    assert main(command) == 1
    assert f"{mine} exists: give --overwrite" in capsys.readouterr().err
    assert {file.name: file.read_text() for file in folder.iterdir()} == {mine: "mine"}
    assert main([*command, "--overwrite"]) == 0
    assert mine in capsys.readouterr().out
    assert (folder / made).exists()


def test_a_benchmark_does_not_replace_a_report(tmp_path, capsys):
    (tmp_path / "a.html").write_text("mine")
    assert main(["bench", "--out", "a.json"]) == 1
    assert "a.html exists: give --overwrite" in capsys.readouterr().err


def test_a_sweep_keeps_what_a_user_has_changed_until_asked(tmp_path, capsys):
    command = ["sweep", *SMALL_OPTIONS, "--no-timing", "--out", "study"]
    table, sheet = tmp_path / "study/results.csv", tmp_path / "study/contact_sheet.png"
    assert main([*command, "--decay", "1,2"]) == 0
    two_points = sheet.read_bytes()
    table.write_text("annotated")
    (tmp_path / "study/pictures/best.jpg").write_text("mine")
    assert main([*command, "--decay", "1,2,3"]) == 0
    assert f"Kept {table}" in capsys.readouterr().err
    assert table.read_text() == "annotated"
    assert sheet.read_bytes() != two_points

    assert main([*command, "--blur", "0.1,0.2"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert main([*command, "--blur", "0.1,0.2", "--overwrite"]) == 0
    assert "blur" in table.read_text(encoding="utf-8")
    assert len(list((tmp_path / "study/points").iterdir())) == 2
    assert (tmp_path / "study/pictures/best.jpg").read_text() == "mine"


def test_a_study_file_as_windows_saves_it_reads_the_same(tmp_path):
    text = "[study]\nsobol = {decay = [0, 1]}\nsamples = 4\nthreads = 1\ntiming = {cold = true}\n"
    (tmp_path / "clean.toml").write_text(text)
    odd = text.replace("4", "4.0").replace("1", "1.0")
    (tmp_path / "étude 1.TOML").write_text(odd, encoding="utf-8-sig", newline="\r\n")
    assert repr(wakelab.read_study("étude 1.TOML")) == repr(wakelab.read_study("clean.toml"))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("[stdy]", "did you mean 'study'"),
        ("version = 3.0", "needs a later wakelab"),
        ("decay = 1\n[study]", "nothing outside it, such as 'decay'"),
        ("[study]\nscene = 3", "scene: input should be a valid string"),
        ("[study]\nscene = 'gone.toml'", "gone.toml"),
        ("[study]\ntiming = {colt = true}", "did you mean 'cold'"),
        ("[study]\ntiming = {seconds = 'long'}", "timing.seconds: input should be a valid number"),
        ("[study]\nzipped = 3", "zipped: input should be a valid list"),
    ],
)
def test_a_bad_study_file_is_named_with_the_key(tmp_path, capsys, text, words):
    (tmp_path / "bad.toml").write_text(text)
    assert main(["sweep", "bad.toml"]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith("wakelab: bad.toml: ")
    assert words in line


def test_listings_come_as_tables_and_as_json(capsys):
    assert main(["params", "decay"]) == main(["devices"]) == 0
    assert "half-life 0.866 s" in capsys.readouterr().out
    assert main(["params", "--json"]) == 0
    assert [row["name"] for row in json.loads(capsys.readouterr().out)] == list(
        wakelab.parameters()
    )
    assert main(["devices", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)[0]["name"] == "cpu"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("sweep --dekay 1", "--decay"),
        ("sweep --decay 1,fast", "--decay takes numbers"),
        ("sweep --decay nan,1", "decay must be from 0 to 100, not nan"),
        ("sweep --device cuda:99", "not available"),
        ("sweep lagon", "did you mean 'lagoon'"),
        ("sweep study.toml", "study.toml: unknown study key 'dekay'; did you mean 'decay'"),
        ("render gone.toml", "gone.toml"),
        ("render --decay 1,2", "takes one value here"),
        ("render --image-size 640", "takes 2 numbers"),
        ("render --lighting shiny", "matte sparkle phong forward"),
        ("render --out frame.txt", "must end in"),
        ("render --out clip.mp4 --fps 0", "1 to 240 fps"),
        ("render study.toml", "it is a study, for `wakelab sweep`"),
        ("render --out study.toml/frame.png", "study.toml is a file"),
        ("bake --preset unrael", "did you mean 'unreal'"),
        ("bake --format jpg", "png8, png16, exr"),
        ("bake --grid 8", "as in 8x6"),
        ("bake --grid 2x2 --wave-resolution 16", "a grid of 2x2 cannot hold"),
        ("export --field speed --settle-time 0", "unknown field 'speed'; there are flow"),
        ("params chopiness", "did you mean 'choppiness'"),
        ("bench --rounds 2", "rounds: input should be greater than or equal to 6"),
        ("rendr", "render"),
    ],
)
def test_a_mistake_is_one_line_and_a_failure(tmp_path, capsys, arguments, words):
    (tmp_path / "study.toml").write_text("[study]\ndekay = [1, 2]")
    assert main(arguments.split()) != 0
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
    assert len(list(tmp_path.iterdir())) == 1


def test_importing_touches_neither_cuda_nor_heavy_packages():
    script = "import sys; from wakelab import GL, Flow; "
    script += "print(*sys.modules, open('/proc/self/maps').read())"
    loaded = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert "libwakelab" in loaded
    for heavy in ("matplotlib", "xarray", "scipy.", "pydantic", "libcuda"):
        assert heavy not in loaded
