"""TOML laid out as a person would write it. tomli-w gives each number of an array its own line."""

import math
from collections.abc import Iterator
from typing import Any

import tomli_w

WIDTH = 100
INDENT = "    "


def _number(value: float) -> float | int:
    """The value without the error of double arithmetic, as in 0.1 + 0.2, and without a ".0"."""
    short = float(f"{value:.9g}")
    value = short if math.isclose(short, value, rel_tol=1e-13) else value
    return int(value) if value.is_integer() and abs(value) < 1e9 else value


def inline(value: Any) -> str:
    """A value on one line."""
    if isinstance(value, dict):
        pairs = ", ".join(f"{key} = {inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(inline, value))}]"
    scalar = _number(value) if isinstance(value, float) else value
    return tomli_w.dumps({"key": scalar}).removeprefix("key = ").rstrip()


def _holds_tables(value: Any) -> bool:
    return isinstance(value, list) and any(isinstance(each, dict) for each in value)


def assignment(key: str, value: Any) -> list[str]:
    """The lines of `key = value`. A long array is wrapped, and each table in one has a line."""
    line = f"{key} = {inline(value)}"
    if len(line) <= WIDTH or not isinstance(value, list):
        return [line]
    rows: list[str] = []
    for item in (f"{inline(each)}," for each in value):
        if rows and not _holds_tables(value) and len(rows[-1]) + len(item) < WIDTH:
            rows[-1] += f" {item}"
        else:
            rows.append(INDENT + item)
    return [f"{key} = [", *rows, "]"]


def tables(name: str, value: dict[str, Any] | list[dict[str, Any]]) -> Iterator[str]:
    """The lines of a table, or of an array of tables, each after a blank line."""
    for table in value if isinstance(value, list) else [value]:
        yield from ("", f"[[{name}]]" if isinstance(value, list) else f"[{name}]")
        # An inline table cannot be wrapped, so those that are too long get headers of their own.
        nested = {
            key: each
            for key, each in table.items()
            if _holds_tables(each) and max(map(len, assignment(key, each))) > WIDTH
        }
        for key, each in table.items():
            yield from () if key in nested else assignment(key, each)
        for key, each in nested.items():
            yield from tables(f"{name}.{key}", each)


def is_table(value: Any) -> bool:
    return isinstance(value, dict) or _holds_tables(value)
