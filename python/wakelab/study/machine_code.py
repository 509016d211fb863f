"""The CUDA kernels of the installed library or of a cubin, as NVIDIA's disassembler shows them."""

import os
import re
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

LIBRARY = Path(__file__).parents[1] / "libwakelab.so"


class Instruction(NamedTuple):
    address: int
    operation: str  # Without its modifiers: "LDG" for LDG.E.128.
    conditional: bool
    target: int | None  # The address that a branch jumps to.


@dataclass(frozen=True)
class Kernel:
    registers: int
    instructions: tuple[Instruction, ...]

    def count(self, *operations: str) -> int:
        return sum(each.operation in operations for each in self.instructions)

    def loop_around(self, operation: str) -> int:
        """Counts the instructions in the smallest loop that has an operation; 0 if none has."""
        loops = [
            [each.operation for each in self.instructions if start <= each.address <= end]
            for end, _, _, start in self.instructions
            if start is not None and start < end
        ]
        return min((len(loop) for loop in loops if operation in loop), default=0)


def _tool(name: str) -> Path:
    files = metadata.files(f"nvidia-cuda-{name}") or ()
    return next(Path(file.locate()) for file in files if file.name == name)


@cache
def _dump(file: Path, *options: str) -> str:
    """cuobjdump's listing. It is empty for a library that was built without CUDA."""
    done = subprocess.run(
        [_tool("cuobjdump"), *options, file],
        env=os.environ | {"NVDISASM_PATH": str(_tool("nvdisasm").parent)},
        capture_output=True,
        text=True,
    )
    if done.returncode and "does not contain device code" not in done.stderr:
        raise RuntimeError(f"cuobjdump could not read {file}: {done.stderr.strip()}")
    return done.stdout


def architecture_number(architecture: str) -> int:
    return int(re.sub(r"\D", "", architecture))


def architectures() -> list[str]:
    """The architectures that the library has machine code for, the oldest first."""
    found = set(re.findall(r"\.(sm_\w+)\.cubin", _dump(LIBRARY, "--list-elf")))
    return sorted(found, key=architecture_number)


def _instructions(listing: str) -> Iterable[Instruction]:
    pattern = r"/\*([0-9a-f]{4,})\*/\s+(@\S+ )?([A-Z0-9_]+)([^;]*);"
    for address, guard, operation, operands in re.findall(pattern, listing):
        target = int(operands.split()[-1], 16) if operation == "BRA" else None
        # A kernel is padded with a branch to itself and NOPs, which never run.
        if operation != "NOP" and target != int(address, 16):
            conditional = bool(guard) or (operation == "BRA" and "," in operands)
            yield Instruction(int(address, 16), operation, conditional, target)


def read_kernels(
    architecture: str, names: Iterable[str], file: Path = LIBRARY
) -> dict[str, Kernel]:
    """Kernels by their names in the source, such as "water_ocean_sparkle"."""
    usage = _dump(file, "--dump-resource-usage", "--gpu-architecture", architecture)
    registers = dict(re.findall(r"Function (\S+):\s+REG:(\d+)", usage))
    symbols = {
        name: next(symbol for symbol in registers if re.search(rf"(^|\d){name}_kernel", symbol))
        for name in names
    }
    listing = _dump(
        file,
        "--dump-sass",
        "--gpu-architecture",
        architecture,
        "--function",
        ",".join(symbols.values()),
    )
    listings = {part.split()[0]: part for part in listing.split("Function : ")[1:]}
    return {
        name: Kernel(int(registers[symbol]), tuple(_instructions(listings[symbol])))
        for name, symbol in symbols.items()
    }
