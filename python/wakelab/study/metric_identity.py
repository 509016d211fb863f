"""Tells whether a user's metric is still the one that gave a stored value.

That is known only for a function of plain data, NumPy's arithmetic and other such functions. One
that reaches anything else, such as a file or another library, has no identity, and is run again.
"""

import builtins
import dis
import hashlib
import math
from collections.abc import Callable, Iterator
from functools import partial
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from wakelab.formats.picture import Image
from wakelab.study.provenance import digest

_PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range)
_PURE_BUILTINS = (
    *(abs, all, any, bool, dict, divmod, enumerate, filter, float, int, len, list, map, max, min),
    *(pow, print, range, reversed, round, sorted, str, sum, tuple, zip),
)
# NumPy and Scene names that bring in outside data, such as files, randomness or the time.
_OUTSIDE = {
    *("load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "lib", "ctypeslib"),
    *("random", "datetime64", "set_texture", "set_flipbook"),
}


class _UnknownError(Exception):
    pass


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _looked_up(function: FunctionType) -> dict[str, Any]:
    """The globals that a function uses, in its own body or in one nested within it."""
    space, found = vars(builtins) | function.__globals__, {}
    for instruction in _instructions(function.__code__):
        if instruction.opname in ("IMPORT_NAME", "STORE_GLOBAL"):
            raise _UnknownError
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            found[instruction.argval] = space.get(instruction.argval)
    return found


def _facts(value: Any, within: tuple[Any, ...] = ()) -> Any:
    """A complete description of a value for hashing, in a form that JSON can hold."""
    if any(value is outer for outer in within):
        return "itself"
    kind, name = type(value), getattr(value, "__name__", None)

    def of(*parts: Any) -> list[Any]:
        return [kind.__name__, *(_facts(part, (*within, value)) for part in parts)]

    if kind in _PLAIN:
        return repr(value)
    if kind in (tuple, list):
        return of(*value)
    if kind in (set, frozenset):
        return sorted(map(digest, of(*value)))
    if kind is dict:
        return of(*value.items())
    if (kind is np.ndarray or isinstance(value, np.generic)) and not value.dtype.hasobject:
        return of(str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest())
    if kind is Image:
        return of(value.pixels)
    if kind is partial:
        return of(value.func, value.args, value.keywords)
    if kind is CodeType and not any(n in _OUTSIDE or n.startswith("__") for n in value.co_names):
        return of(value.co_code, value.co_names, value.co_varnames, value.co_consts)
    if value is np or value is math or any(value is each for each in _PURE_BUILTINS):
        return of(name, np.__version__)
    if isinstance(name, str) and name not in _OUTSIDE and callable(value):
        for module in (np, math):
            if vars(module).get(name) is value:
                return of(module, name)
    if kind is FunctionType:
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        defaults = value.__defaults__, value.__kwdefaults__
        return of(value.__code__, defaults, captured, _looked_up(value), vars(value))
    raise _UnknownError


def identity_of(function: Callable[..., Any]) -> str | None:
    try:
        return digest(_facts(function))
    except (_UnknownError, RecursionError, ValueError):  # An empty closure cell raises ValueError.
        return None
