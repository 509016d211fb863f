"""Counts the GPU machine instructions of each material and lighting."""

from collections.abc import Sequence
from itertools import product

import pandas as pd

from wakelab.bindings.devices import devices
from wakelab.bindings.parameters import parameter
from wakelab.shaders.compilers import Nvrtc
from wakelab.shaders.modules import SHADE, compiled
from wakelab.shaders.shader import Choice, shaders_among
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


def _choose(name: str, given: Choice | Sequence[Choice] | None) -> list[Choice]:
    row = parameter(name)
    listed = row.choices if given is None else [given] if isinstance(given, Choice) else given
    if len(listed) == 0:
        raise ValueError(f"{name} needs at least one value")
    return list(dict.fromkeys(map(row.validated, listed)))


def _from_nvrtc(material: Choice, lighting: Choice, architecture: str) -> Kernel:
    cubin = compiled(material, lighting, Nvrtc(architecture))
    return read_kernels(architecture, [SHADE], cubin)[SHADE]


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
    material: Choice | Sequence[Choice] | None = None,
    lighting: Choice | Sequence[Choice] | None = None,
) -> pd.DataFrame:
    """A row for each water kernel of this build, from its machine code. It needs no GPU.

    `arch` is such as "sm_86". By default it is that of this machine's GPU, or else sm_90. A
    `Shader` among the materials or lightings is compiled for it.
    """
    materials, lightings = _choose("material", material), _choose("lighting", lighting)
    architecture = _choose_architecture(arch)
    names = {
        (m, each): f"water_{m}_{each}"
        for m, each in product(materials, (*lightings, "unlit"))
        if not shaders_among((m, each))
    }
    built = read_kernels(architecture, names.values()) if names else {}

    def with_unlit(m: Choice, each: Choice) -> tuple[Kernel, Kernel]:
        """Both come from one compiler, so that their difference is the lighting's alone."""
        if (m, each) in names:
            return built[names[m, each]], built[names[m, "unlit"]]
        return _from_nvrtc(m, each, architecture), _from_nvrtc(m, "unlit", architecture)

    return pd.DataFrame(
        {"arch": architecture, "material": str(m), "lighting": str(each)}
        | _figures(*with_unlit(m, each), architecture)
        for m, each in product(materials, lightings)
    )


def rows(counts: pd.DataFrame) -> tuple[list[str], list[list[str]]]:
    """The counts as a table: its column headings, and its rows of text."""
    text = counts.assign(occupancy=counts["occupancy"].map("{:.0%}".format))
    return list(HEADINGS.values()), text[list(HEADINGS)].astype(str).to_numpy().tolist()
