"""Dispatches to a command, and turns a user's mistake into one line."""

import sys
import warnings

import typer

from wakelab.command import bench, engines, fit, listings, new, render, sweep, view
from wakelab.command.options import ANY_PARAMETER, with_parameters
from wakelab.shaders.shader import ShaderError

app = typer.Typer(
    help="A laboratory for real-time stylized water.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for command in (sweep.sweep, fit.fit, render.render, view.view, engines.bake, engines.export):
    app.command(epilog=ANY_PARAMETER)(with_parameters(command))
for plain in (
    bench.bench,
    bench.compare,
    listings.instructions,
    listings.devices,
    listings.params,
    new.new,
):
    app.command()(plain)


def _say(message: str) -> None:
    print("wakelab:", *message.split(), file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *where: _say(str(message))
            return app(arguments or ["--help"], prog_name="wakelab", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, status = error.format_message(), 2
        if "No such option" in message and any(
            each.endswith((".h", "-shaders")) for each in arguments
        ):
            message += "; a shader's parameter is given as --set NAME=VALUE"
    except ShaderError as error:  # A compiler's lines stay as they are, for editors to follow.
        print(error, file=sys.stderr)
        return 1
    except (ValueError, TypeError, RuntimeError, OSError, MemoryError) as error:
        message, status = str(error), 1
    _say(message)
    return status
