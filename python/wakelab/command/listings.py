"""`wakelab devices`, `wakelab params` and `wakelab instructions`."""

import textwrap
from dataclasses import asdict
from typing import Annotated

import typer

from wakelab.bindings.devices import devices as find_devices
from wakelab.bindings.devices import resolve
from wakelab.bindings.parameters import Parameter, parameters, unknown
from wakelab.command.options import JsonOption, parse_shaders, print_json, print_table
from wakelab.shaders.shader import Choice, Shader, names_a_file


def devices(
    device: Annotated[str | None, typer.Option(help="Show only what this name stands for.")] = None,
    as_json: JsonOption = False,
) -> None:
    """List the devices, and say why a GPU is missing."""
    found = [resolve(device)] if device else find_devices()
    if as_json:
        return print_json([asdict(each) for each in found])
    rows = [(d.name, "yes" if d.available else "no", d.description, d.uuid) for d in found]
    print_table("Devices", ("name", "available", "description", "UUID"), rows)


def params(
    word: Annotated[str, typer.Argument(help="A group, part of a name, or a shader's file.")] = "",
    as_json: JsonOption = False,
) -> None:
    """List the parameters, with their defaults and effects."""
    found: list[Parameter]
    if names_a_file(word):
        found = list(Shader(word).parameters.values())
    else:
        word = word.replace("-", "_")
        found = [row for row in parameters().values() if word in row.name or word == row.group]
        if not found:
            raise ValueError(unknown("parameter", word, parameters()))
    if as_json:
        return print_json([asdict(row) for row in found])
    rows = [(row.name, row.group, row.default_text, row.range_text, row.effect) for row in found]
    print_table("Parameters", ("name", "group", "default", "range", "effect"), rows)


def instructions(
    arch: Annotated[
        str | None, typer.Option(help="Such as sm_86. [default: this machine's GPU, or sm_90]")
    ] = None,
    material: Annotated[str | None, typer.Option(help="Such as stylized,ocean.")] = None,
    lighting: Annotated[str | None, typer.Option(help="Such as sparkle,forward,toon.h.")] = None,
    as_json: JsonOption = False,
) -> None:
    """Count the GPU instructions of each material and lighting. It needs no GPU."""
    from wakelab.study import instructions as counting

    def listed(text: str | None) -> list[Choice] | None:
        return None if text is None else list(parse_shaders(text))

    counts = counting.instructions(arch, material=listed(material), lighting=listed(lighting))
    if as_json:
        return print_json(counts.to_dict("records"))
    print_table(f"Water kernels for {counts['arch'][0]}", *counting.rows(counts))
    print(f"\n{textwrap.fill(counting.EXPLANATION, 80)}")
