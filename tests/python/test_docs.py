import re
from pathlib import Path

import make_reference
import pytest
from own_shaders import shaders_of

import wakelab
from wakelab.shaders import kit

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_a_page_s_samples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in shaders_of(page).items():
        (tmp_path / name).write_text(text)
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["wakelab"] is wakelab
    for text in blocks(page, "toml"):
        (tmp_path / "sample.toml").write_text(text)
        assert (wakelab.read_study if "[study]" in text else wakelab.Scene)("sample.toml")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_parameter_reference_is_up_to_date():
    assert (ROOT / "docs/parameters.md").read_text() == make_reference.page()


def test_the_python_reference_has_every_public_name():
    page = (ROOT / "docs/python.md").read_text()
    sections = {part.split("\n")[0]: part for part in page.split("\n## ")}
    owners = {name: dir(getattr(wakelab, name)) for name in ("Flow", "ShallowWater", "Scene", "GL")}
    for title, names in (owners | {"The package": wakelab.__all__}).items():
        listed = re.findall(r"`(\w+)[`(]", sections[title])
        assert [name for name in names if name[0] != "_" and name not in listed] == []


def test_the_shader_manual_names_only_what_the_headers_have():
    page = (ROOT / "docs/shaders.md").read_text()
    tables = page[page.index("## Lane C") : page.index("## Shaders are code")]
    cells = re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE)
    named = set(re.findall(r"\w+", re.sub(r"\(.*?\)", "", " ".join(cells))))
    assert len(named) > 70
    assert named - set(re.findall(r"\w+", " ".join(kit.files().values()))) <= {"NAME"}
