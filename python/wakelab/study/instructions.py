"""Counts the GPU machine instructions of each material and lighting."""

from collections.abc import Sequence

import pandas as pd

from wakelab.bindings.devices import devices
from wakelab.bindings.parameters import parameter
from wakelab.study.machine_code import Kernel, architecture_number, architectures, read_kernels

DEFAULT_ARCHITECTURE = "sm_90"
FETCHES = ("TEX", "TLD", "TLD4", "TXD")
# The loop over lamps finds each one as the lowest bit of its tile's list.
FIND_BIT = "FLO"

# A multiprocessor has four partitions, each with this many registers, which it gives out to warps
# in units of 256. A block of four warps puts one on each.
PARTITION_REGISTERS, REGISTER_UNIT = 16384, 256
# The warps that a partition can hold, where that is not 12.
MOST_WARPS = {75: 8, 80: 16, 90: 16, 100: 16, 103: 16}

HEADINGS = {
    "material": "material",
    "lighting": "lighting",
    "instructions": "instructions",
    "lighting_instructions": "lighting adds",
    "lamp_instructions": "each lamp",
    "fetches": "fetches",
    "lighting_fetches": "lighting's fetches",
    "registers": "registers",
    "occupancy": "occupancy",
}
EXPLANATION = (
    "Instructions are scalar, and count every branch once, so a pixel runs fewer where a feature "
    "is off. The lighting is counted above the same material unlit, with one pass of its loop over "
    "lamps; each further lamp that reaches a pixel adds one more. Fetches are from texture units."
)


def occupancy(registers: int, architecture: str) -> float:
    """The share of a multiprocessor's warps that a water kernel's registers leave room for."""
    most = MOST_WARPS.get(architecture_number(architecture), 12)
    for_a_warp = -(-32 * registers // REGISTER_UNIT) * REGISTER_UNIT
    return min(PARTITION_REGISTERS // for_a_warp, most) / most


def _choose_architecture(given: str | None) -> str:
    built = architectures()
    if not built:
        raise RuntimeError(
            "this build has no CUDA machine code to count: install wakelab again with nvcc on the "
            "PATH"
        )
    if given is None:
        # A GPU runs the latest code of its own generation that is not newer than itself.
        own = [architecture_number(d.architecture) for d in devices() if d.architecture][:1]
        runs = [a for a in built for n in own if n // 10 * 10 <= architecture_number(a) <= n]
        return (runs or [a for a in built if a == DEFAULT_ARCHITECTURE] or built)[-1]
    name = "sm_" + str(given).lower().removeprefix("sm_").replace(".", "")
    if name not in built:
        raise ValueError(
            f"this build has machine code for {', '.join(built)}, not for {given!r:.60}: set "
            "CUDAARCHS and install it again to get another"
        )
    return name


def _choose(name: str, given: str | Sequence[str] | None) -> list[str]:
    row = parameter(name)
    listed = row.choices if given is None else [given] if isinstance(given, str) else given
    if len(listed) == 0:
        raise ValueError(f"{name} needs at least one value")
    return list(dict.fromkeys(str(row.validated(each)) for each in listed))


def _figures(kernel: Kernel, unlit: Kernel, architecture: str) -> dict[str, float]:
    return {
        "instructions": len(kernel.instructions),
        "lighting_instructions": len(kernel.instructions) - len(unlit.instructions),
        "lamp_instructions": kernel.loop_around(FIND_BIT),
        "fetches": kernel.count(*FETCHES),
        "lighting_fetches": kernel.count(*FETCHES) - unlit.count(*FETCHES),
        "registers": kernel.registers,
        "occupancy": occupancy(kernel.registers, architecture),
    }


def instructions(
    arch: str | None = None,
    *,
    material: str | Sequence[str] | None = None,
    lighting: str | Sequence[str] | None = None,
) -> pd.DataFrame:
    """A row for each water kernel of this build, from its machine code. It needs no GPU.

    `arch` is such as "sm_86". By default it is that of this machine's GPU, or else sm_90.
    """
    materials, lightings = _choose("material", material), _choose("lighting", lighting)
    architecture = _choose_architecture(arch)
    kernels = read_kernels(
        architecture, [f"water_{m}_{each}" for m in materials for each in (*lightings, "unlit")]
    )
    return pd.DataFrame(
        {"arch": architecture, "material": m, "lighting": each}
        | _figures(kernels[f"water_{m}_{each}"], kernels[f"water_{m}_unlit"], architecture)
        for m in materials
        for each in lightings
    )


def rows(counts: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """The counts as a table: its column headings, and its rows of text."""
    text = counts.assign(occupancy=counts["occupancy"].map("{:.0%}".format))
    return list(HEADINGS.values()), text[list(HEADINGS)].astype(str).to_numpy().tolist()
