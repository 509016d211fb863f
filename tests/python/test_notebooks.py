"""Every notebook runs from top to bottom, with its settings made small."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

SMALL = {
    "IMAGE_SIZE": "(96, 54)",
    "TIMING": "wakelab.Timing(seconds=0, min_rounds=6)",
    "FLOW_RESOLUTION": "96",
    "FLIPBOOK_RESOLUTION": "64",
    "SAMPLES": "16",
    "CASES": '"tick/1024"',
}
NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_notebook_runs(path, tmp_path):
    notebook = nbformat.read(path, as_version=4)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for name, value in SMALL.items():
        code[0].source = re.sub(rf"^{name} = .*$", f"{name} = {value}", code[0].source, flags=re.M)
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    assert sum(bool(cell.outputs) for cell in code) >= len(code) / 2
