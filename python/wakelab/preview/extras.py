"""Packages that only some features need."""

import importlib
from typing import Any


def need(module: str, extra: str) -> Any:
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise RuntimeError(f"this needs {error.name}: pip install 'wakelab[{extra}]'") from None
