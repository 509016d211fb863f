"""What the commands share: an option for every parameter, and ways to print."""

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from wakelab.bindings.parameters import Parameter, parameters
from wakelab.formats.saving import as_json
from wakelab.shaders.shader import KINDS, Choice, Shader, names_a_file

if TYPE_CHECKING:
    from wakelab.scene.scene import Scene

SceneArgument = Annotated[str, typer.Argument(help="A built-in scene's name, or a scene file.")]
DeviceOption = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
OverwriteOption = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
TimeOption = Annotated[float | None, typer.Option(help="The scene's time, in seconds.")]
AllowShadersOption = Annotated[
    bool,
    typer.Option("--allow-shaders", help="Compile and run the shaders that the file names."),
]
_SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUES",
        help="A shader's parameter or a part's key, such as mover.0.speed=2. It can be repeated.",
    ),
]

ANY_PARAMETER = (
    "Every parameter that `wakelab params` lists is an option too, as in --wave-height 0.4."
)
_SWITCH_WORDS = {"on": 1, "true": 1, "off": 0, "false": 0}


def option_name(name: str) -> str:
    return "--" + name.replace("_", "-")


def parse_shaders(text: str) -> Iterator[Choice]:
    """Built-in names and files, as in "sparkle,toon.h". To name a file here is to allow it."""
    for piece in map(str.strip, re.split("[,;]", text.strip(" ,[]"))):
        yield from [Shader(piece)] if names_a_file(piece) else piece.split()


def parse_values(row: Parameter, text: str) -> list[Any]:
    """One value or several, as in "0.3,0.8", "640x360,1280x720" or "sparkle,forward"."""
    if row.name in KINDS:
        return list(parse_shaders(text))
    words = re.split(r"[\s,;x]+" if row.type == "size" else r"[\s,;]+", text.strip(" ,[]()"))
    if row.choices:
        return words
    try:
        switches = _SWITCH_WORDS if row.type == "switch" else {}
        values = [float(switches.get(word.lower(), word)) for word in words]
    except ValueError:
        raise ValueError(f"{option_name(row.name)} takes numbers, not {text!r}") from None
    if len(values) % row.components:
        raise ValueError(
            f"{option_name(row.name)} takes {row.components} numbers a value, not {text!r}"
        )
    size = row.components
    return values if size == 1 else [values[i : i + size] for i in range(0, len(values), size)]


def single_values(settings: dict[str, list[Any]]) -> dict[str, Any]:
    for name, values in settings.items():
        if len(values) != 1:
            raise ValueError(
                f"{option_name(name)} takes one value here; `wakelab sweep` takes several"
            )
    return {name: values[0] for name, values in settings.items()}


def with_parameters(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the table's options to a command, which gets those that were given as `settings`."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "settings"]
    hidden = Annotated[str | None, typer.Option(hidden=True)]
    options: dict[str, Any] = {"assignments": _SetOption} | dict.fromkeys(parameters(), hidden)
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for name, option in options.items()
    ]

    @functools.wraps(command)
    def run(**given: Any) -> None:
        texts = {row: given.pop(name) for name, row in parameters().items()}
        settings = {
            row.name: parse_values(row, text) for row, text in texts.items() if text is not None
        }
        if assignments := given.pop("assignments"):
            from wakelab.command.assignments import with_assignments

            allowed = given.get("allow_shaders", False)
            settings = with_assignments(settings, assignments, given["scene"], allowed)
        command(settings=settings, **given)

    run.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    run.__annotations__ = {p.name: p.annotation for p in (*own, *added)}
    return run


def open_scene(
    source: str,
    device: str,
    time: float | None,
    settings: dict[str, list[Any]],
    allow_shaders: bool,
) -> "Scene":
    from wakelab.study.variants import load_source, make_scene

    for key in settings.keys() & {"scene", "device"}:
        raise ValueError(f"--set cannot give the {key} here")
    name, description = load_source(source, allow_shaders)
    given = single_values(settings) | ({} if time is None else {"time": time})
    scene = make_scene(description, given, device=device)
    scene.name = name
    return scene


def print_json(value: Any) -> None:
    print(as_json(value))


def print_table(title: str, columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(
        *columns, box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=True, show_edge=False
    )
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*row)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 200
    console.print(title, style="bold", soft_wrap=True)
    console.print(table)
