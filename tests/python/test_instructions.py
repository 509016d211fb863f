"""The compiled CUDA kernels: their budgets, and the table that users get."""

import json

import pytest

import wakelab
from wakelab.command.main import main
from wakelab.study import instructions, machine_code

WATER = "water_stylized_sparkle"


@pytest.fixture(scope="module")
def kernels():
    names = WATER, "shade_backdrop", "raster_strips", "raster_queue", "flow_fused"
    return machine_code.read_kernels("sm_90", names)


def shortest_way(kernel, waypoints):
    """The fewest instructions from start to exit that pass each address, and make no call."""
    index_of = {each.address: i for i, each in enumerate(kernel.instructions)}
    reached, length, left = {0}, 0, [index_of[address] for address in waypoints]
    while reached:
        length += 1
        if left and left[0] in reached:
            reached = {left.pop(0)}
        following = set()
        for index in reached:
            each = kernel.instructions[index]
            if each.operation == "EXIT" and not left:
                return length
            if each.target is not None:
                following.add(index_of[each.target])
            if each.conditional or each.operation not in ("BRA", "EXIT", "CALL"):
                following.add(index + 1)
        reached = following
    raise AssertionError("there is no such way")


def test_water_is_within_its_budget_on_the_texture_units(kernels):
    assert len(kernels[WATER].instructions) <= 2200
    assert kernels[WATER].count("TEX") >= 15
    assert kernels[WATER].registers <= 64
    assert kernels[WATER].count("LDL", "STL") == 0
    assert len(kernels["shade_backdrop"].instructions) <= 750


def test_a_row_of_a_triangle_is_within_its_budget(kernels):
    assert 10 < kernels["raster_strips"].loop_around("REDG") <= 25
    assert max(kernels[name].registers for name in ("raster_strips", "raster_queue")) <= 48


def test_a_cell_of_an_inner_tile_is_within_its_budget(kernels):
    """By the longest way that a thread there takes: it blurs a patch, and advects four cells."""
    tick = kernels["flow_fused"]
    blurred = next(each.address for each in tick.instructions if each.operation == "STS")
    assert 80 < shortest_way(tick, [blurred]) / 4 <= 130
    assert tick.registers <= 48


def test_the_table_counts_each_lighting_above_unlit(capsys):
    assert main(["instructions", "--arch", "9.0", "--material", "stylized", "--json"]) == 0
    rows = {row["lighting"]: row for row in json.loads(capsys.readouterr().out)}
    assert list(rows) == list(wakelab.parameters()["lighting"].choices)
    for lighting, row in rows.items():
        assert row["arch"] == "sm_90"
        assert row["lighting_instructions"] == row["instructions"] - rows["unlit"]["instructions"]
        assert (row["lamp_instructions"] > 0) == (lighting == "forward")
    # The volume and the glint map have two planes each, and sparkle samples its texture twice.
    assert [row["lighting_fetches"] for row in rows.values()] == [2, 6, 0, 0, 0]
    sparkle, forward = rows["sparkle"], rows["forward"]
    assert 0 < forward["lighting_instructions"] <= 250
    with_three_lamps = forward["lighting_instructions"] + 2 * forward["lamp_instructions"]
    assert 0 < sparkle["lighting_instructions"] < with_three_lamps
    assert 60 < forward["lamp_instructions"] <= 120


@pytest.mark.parametrize(
    ("registers", "arch", "warps", "most"),
    [(32, "sm_90", 64, 64), (33, "sm_90", 48, 64), (72, "sm_86", 28, 48), (64, "sm_75", 32, 32)],
)
def test_occupancy_follows_the_registers(registers, arch, warps, most):
    assert instructions.occupancy(registers, arch) == warps / most


def test_the_default_is_the_code_that_this_machine_s_gpu_runs(monkeypatch):
    monkeypatch.setattr(
        instructions, "architectures", lambda: ["sm_80", "sm_86", "sm_90", "sm_100"]
    )
    for own, expected in (
        ("sm_89", "sm_86"),
        ("sm_103", "sm_100"),
        ("sm_120", "sm_90"),
        ("", "sm_90"),
    ):
        found = [wakelab.Device("cuda:0", "a GPU", architecture=own)]
        monkeypatch.setattr(instructions, "devices", lambda found=found: found)
        assert instructions._choose_architecture(None) == expected


def test_what_cannot_be_counted_is_refused_with_the_cause(monkeypatch):
    with pytest.raises(ValueError, match=r"has machine code for .*sm_90.*not for 'sm_61'"):
        wakelab.instructions("sm_61")
    with pytest.raises(ValueError, match="matte sparkle"):
        wakelab.instructions(lighting="shiny")
    monkeypatch.setattr(machine_code, "LIBRARY", wakelab._bindings.__file__)
    monkeypatch.setattr(machine_code, "_dump", machine_code._dump.__wrapped__)
    with pytest.raises(RuntimeError, match="no CUDA machine code"):
        wakelab.instructions()
