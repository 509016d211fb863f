"""Reports, in headless Chromium."""

import shutil

import pytest
from playwright.sync_api import sync_playwright
from stages import QUICK, quick_sweep

import wakelab

NAME = "<script>document.title=1<"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        opened = browser.new_context(offline=True).new_page()
        faults, requests = [], []
        opened.on("pageerror", lambda error: faults.append(error))
        opened.on("request", lambda request: requests.append(request.url))
        yield opened
        browser.close()
    assert faults == []
    assert len([url for url in requests if not url.startswith("data:")]) == 1


def show(page, results, folder):
    wakelab.report(results, folder / "report.html")
    page.goto((folder / "report.html").as_uri())
    assert page.evaluate("[...document.images].every(image => image.hidden || image.naturalWidth)")


def test_sliders_and_the_sheet_choose_the_point(page, tmp_path):
    axes = {"decay": [0.3, 9], "light_count": [0, 16, 64], "lighting": ["sparkle", "forward"]}
    results = quick_sweep(timing=QUICK, metrics=["energy", "flip"], **axes)
    show(page, results, tmp_path)
    said = page.locator("#findings li").all_inner_texts()
    assert said == list(map(str, wakelab.findings(results)))
    first = page.get_attribute("#picture", "src")
    page.focus("input[name=decay]")
    page.keyboard.press("ArrowRight")
    assert page.inner_text("#sliders output") == "9"
    assert page.get_attribute("#picture", "src") != first
    assert f"{results.energy[1, 0, 0]:.4g} m^4/s^2" in page.inner_text("#figures")

    assert page.locator("#sheet img").count() == 6
    page.click("#sheet >> text=light_count 64, decay 0.3")
    assert page.locator("#sliders output").all_inner_texts() == ["0.3", "64", "sparkle"]
    assert f"{results.frame_ms[0, 2, 0]:.4g} (" in page.inner_text("#figures")
    titles = page.eval_on_selector_all(".plots img", "images => images.map(image => image.alt)")
    assert {"Stages of a frame", "Lighting alone", "energy"} <= set(titles)
    counts = wakelab.instructions(material="stylized", lighting=["forward", "sparkle"])
    assert [row.split()[:3] for row in page.locator("tr").all_inner_texts()[1:]] == [
        [row.material, row.lighting, str(row.instructions)] for row in counts.itertuples()
    ]


def test_a_scene_s_name_stays_text(page, tmp_path):
    names = [NAME, "<img src=x onerror=alert(1)>", "$x^$"]
    for name in names:
        (tmp_path / f"{name}.toml").write_text("[[water]]")
    results = quick_sweep([tmp_path / f"{name}.toml" for name in names], timing=QUICK)
    show(page, results, tmp_path)
    assert page.inner_text("h1") == f"Sweep of {', '.join(names)}"
    assert page.inner_text("#sliders output") == NAME
    assert page.title().startswith("Sweep of <script>")


def test_one_point_with_a_clip_that_plays(page, tmp_path):
    show(page, quick_sweep(clip_seconds=0.5), tmp_path)
    page.wait_for_function("document.getElementById('clip').currentTime > 0")
    assert page.evaluate("document.getElementById('clip').duration") == pytest.approx(0.5, abs=0.05)


def test_a_benchmark_s_page_has_its_table_and_plots(page, tmp_path):
    show(page, wakelab.bench(only="tick/256,frame/720p", timing=QUICK, progress=False), tmp_path)
    assert page.locator("td:first-child").all_inner_texts() == [
        "tick/256",
        "copy/256",
        "frame/720p",
    ]
    assert page.locator(".plots img").count() == 2
