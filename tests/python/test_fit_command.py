"""`wakelab fit`, and the report that it leaves."""

import json
from pathlib import Path

import pytest
from stages import TINY, pond
from test_report import page  # noqa: F401

import wakelab
from wakelab.command.main import main

NAME = "<img src=x onerror=document.title=1> $_$.png"


@pytest.fixture(autouse=True)
def _beside_a_scene_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pond(**TINY).save("pond.toml")


def test_a_fit_saves_its_best_scene_and_a_page_that_shows_names_as_text(page, capsys):  # noqa: F811
    pond(**TINY, exposure=1.4).render().save(NAME)
    ranges = ["--range", "exposure=0.5:2", "--range", "crest_color=0,0,0:1,0,1"]
    assert main(["fit", "pond.toml", "--target", NAME, *ranges, "--samples", "32"]) == 0
    assert "crest_color made no difference" in capsys.readouterr().out
    (folder,) = Path("runs").iterdir()
    assert wakelab.Scene(folder / "best.toml").get("exposure") == pytest.approx(1.4, abs=0.05)
    assert (folder / "best.png").read_bytes().startswith(b"\x89PNG")

    page.goto((folder / "report.html").absolute().as_uri())
    assert page.locator("h1").inner_text() == f"Fit of pond to {NAME}"
    assert page.locator("#beside-target").is_visible()
    assert page.get_by_alt_text("Cost against distance").is_visible()
    best = wakelab.best(wakelab.load(folder))
    assert f"{best.distance.item():.4g}" in page.locator("#figures").inner_text()


def test_the_target_can_be_other_settings_and_a_missed_budget_fails_the_command(capsys):
    arguments = ["--target", "lighting=forward", "--lighting", "matte,forward", "--json"]
    assert main(["fit", "pond.toml", *arguments, "--budget-ms", "1e-6", "--out", "fit"]) == 1
    printed = capsys.readouterr()
    assert "no point fits 1e-06 ms" in printed.err
    points = json.loads(printed.out)["points"]
    assert [point["lighting"] for point in points if point["distance"] == 0] == ["forward"]
    assert Path("fit/report.html").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--range", "decay=1"], "--range takes NAME=LOW:HIGH"),
        (["--range", "decay=0:1", "--range", "decay=0:2"], "decay is given more than once"),
        (["--range", "decay=0:1", "--target", "lagoon"], "--target takes one file or scene"),
    ],
)
def test_a_mistake_takes_one_line(arguments, message, capsys):
    assert main(["fit", "pond.toml", "--target", "pond.toml", *arguments]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert message in line
