"""A saved scene leaves out its defaults, so those of each version of the format are fixed.

samples/defaults-N.json records them. Running this file adds what the newest record lacks.
"""

import json
from pathlib import Path
from typing import get_args

import pytest
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

import wakelab
from wakelab.formats import scene_file
from wakelab.schema.description import FORMAT_VERSION, Description

SAMPLES = Path(__file__).parents[1] / "samples"
NEWEST = SAMPLES / f"defaults-{FORMAT_VERSION}.json"

# A table of every kind, with only the keys that it must have.
BARE = {
    "flipbook": {"image": "waves-1.png"},
    "camera_path": {"keyframes": [{"camera_roll": 0}]},
    "current": {"strokes": [{"brush": "comb", "path": [[0, 0]]}]},
    "obstacles": {},
    "water": [{}],
    "terrain": [
        {
            "hills": [{"center": [0, 0], "size": [1, 1], "height": 1}],
            "channels": [{"path": [[0, 0, 0], [1, 1, 0]]}],
        }
    ],
    "shallows": [{"springs": [{"position": [0, 0], "discharge": 1}], "west": {"level": 0}}],
    "prop": [{"shape": "rock"}],
    "scatter": [{"shape": "rock", "count": 1}],
    "lamp": [{"position": [0, 0, 1]}],
    "lanterns": [{"count": 1}],
    "mover": [{"path": [[0, 0]]}],
    **{kind: [{}] for kind in ("debris", "silt", "fish", "plants", "spray")},
}


def models_in(value):
    if isinstance(value, BaseModel):
        yield value
        value = tuple(each for _, each in value)
    for each in value if isinstance(value, tuple) else ():
        yield from models_in(each)


def opened(version):
    return scene_file.parse({"version": version, **BARE}, "bare", SAMPLES)


def defaults_of(version):
    """What each parameter and key opens as, in a file of that version that does not give it."""
    description = opened(version)
    found = {name: row.default for name, row in wakelab.parameters().items()}
    found |= description.parameters
    for model in models_in(description):
        kind = type(model)
        for key, value in model:
            given = kind.model_fields[key].is_required() or any(models_in(value))
            if not given and key not in ("version", "parameters"):
                found[f"{kind.__name__}.{key}"] = value
    return to_jsonable_python(found)


def recorded(path):
    return json.loads(path.read_text()) if path.exists() else {}


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_what_a_stored_scene_leaves_out_opens_as_it_did(version):
    record, now = recorded(SAMPLES / f"defaults-{version}.json"), defaults_of(version)
    assert record
    assert {name: now.get(name) for name in record} == record, (
        "Saved scenes would change their look. Raise FORMAT_VERSION, and give older files the old "
        "value: in csrc/parameters/implied.c for a parameter, or in scene_file.parse for a key."
    )


def test_every_default_is_on_record():
    missing = defaults_of(FORMAT_VERSION).keys() - recorded(NEWEST).keys()
    assert not missing, "Run `python tests/python/test_stored_defaults.py` to add them."


def test_every_kind_of_table_is_covered():
    def kinds_in(annotation):
        inner = get_args(annotation)
        if not inner and isinstance(annotation, type) and issubclass(annotation, BaseModel):
            yield annotation
            inner = [field.annotation for field in annotation.model_fields.values()]
        for each in inner:
            yield from kinds_in(each)

    covered = set(map(type, models_in(opened(FORMAT_VERSION))))
    assert set(kinds_in(Description)) == covered, "Add a table of the new kind to BARE."


if __name__ == "__main__":
    record = defaults_of(FORMAT_VERSION) | recorded(NEWEST)
    rows = (f" {json.dumps(name)}: {json.dumps(value)}" for name, value in record.items())
    NEWEST.write_text("{\n" + ",\n".join(rows) + "\n}\n")
