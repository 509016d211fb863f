"""The statistics, on simulated clocks, so that no test depends on this machine's speed."""

import itertools
import json
import random
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pynvml
import pytest
from stages import QUICK, quick_sweep

import wakelab
from wakelab.command.main import main
from wakelab.study import compare, suite, telemetry, timing
from wakelab.study.timing import Trial, estimate, measure, round_medians


class Machine:
    """Frame times whose noise is strongly correlated from one frame to the next."""

    def __init__(self, seed, noise=0.03):
        self.rng, self.noise, self.drift, self.log = np.random.default_rng(seed), noise, 0.0, []
        random.seed(seed)

    def trial(self, ms, name=""):
        def run(count):
            times = []
            for step, jitter in self.rng.standard_normal((count, 2)):
                self.drift = 0.9 * self.drift + 0.44 * step
                times.append(ms() * np.exp(self.noise * (self.drift + jitter / 2)))
            return np.array(times)[:, None]

        return Trial(lambda: self.log.append(name), run)

    def rounds(self, *costs, **options):
        trials = [self.trial(lambda ms=ms: ms) for ms in costs]
        protocol = wakelab.Timing(seconds=1000, **options)
        return [round_medians(samples[..., 0]) for samples in measure(trials, protocol).samples]


def test_the_interval_of_a_median_has_the_binomial_ranks():
    assert estimate(range(1, 6)) == (3, -np.inf, np.inf)
    assert estimate(range(1, 7)) == (3.5, 1, 6)
    assert estimate(range(1, 21)) == (10.5, 6, 15)


def test_within_a_run_a_against_a_is_seldom_different_and_a_tenth_is_found():
    different = found = 0
    for seed in range(200):
        a, b, slowed = Machine(seed).rounds(5, 5, 5.5)
        same = estimate(b / a)
        different += not same.low <= 1 <= same.high
        found += estimate(slowed / a).low > 1
    assert different <= 10
    assert found >= 195


def test_between_runs_a_against_a_is_seldom_different_and_a_tenth_is_found():
    runs = [Machine(seed).rounds(5, min_rounds=12, precision=0.01)[0] for seed in range(30)]
    pairs = list(itertools.combinations(runs, 2))
    same = [compare.verdict(compare.ratio(a, b)) for a, b in pairs]
    slowed = [compare.verdict(compare.ratio(a, 1.1 * b)) for a, b in pairs]
    assert same.count("slower") + same.count("faster") <= len(pairs) / 20
    assert slowed.count("slower") >= 0.95 * len(pairs)


def test_noisy_runs_are_inconclusive():
    a, b = (Machine(seed, noise=0.5).rounds(5)[0] for seed in range(2))
    assert compare.verdict(compare.ratio(a, b)) == "inconclusive"


@pytest.mark.parametrize(
    ("noise", "options", "reason"),
    [
        (0.001, {"seconds": 1000}, "precision"),
        (0.3, {"seconds": 0}, "time cap"),
    ],
)
def test_sampling_says_why_it_stopped(noise, options, reason):
    assert (
        measure([Machine(0, noise).trial(lambda: 5)], wakelab.Timing(**options)).stop_reason
        == reason
    )


def test_a_tiny_kernel_on_a_coarse_clock_stops_at_a_plateau():
    ticks = itertools.cycle([0.001, 0.002])
    trial = Trial(lambda: None, lambda count: np.full((count, 1), next(ticks)))
    assert measure([trial], wakelab.Timing(seconds=1000)).stop_reason == "plateau"


def test_warm_up_lasts_until_frames_stop_getting_faster():
    cooling = (5 + 40 * 0.7**frame for frame in itertools.count())
    (samples,) = measure([Machine(0, 0).trial(cooling.__next__)], QUICK).samples
    assert samples.max() < 5.1


def test_rounds_are_interleaved_shuffled_and_restored():
    machine = Machine(0)
    measured = measure(
        [machine.trial(lambda: 5, name) for name in "abc"], wakelab.Timing(seconds=0)
    )
    rounds = np.reshape(machine.log[-3 * len(measured.samples[0]) :], (-1, 3))
    assert all(sorted(names) == list("abc") for names in rounds)
    assert len(set(map(tuple, rounds))) > 2


def test_outliers_are_flagged():
    assert timing.outliers(np.array([5, 5.1, 4.9, 5, 5.2, 50])).tolist() == [False] * 5 + [True]


def test_a_gpu_s_energy_is_divided_among_its_frames(monkeypatch):
    board = SimpleNamespace(millijoules=7000, open=0)

    def run(count):
        board.millijoules += 250 * count
        return np.ones((count, 1))

    for name, function in {
        "nvmlInit": lambda: setattr(board, "open", 1),
        "nvmlShutdown": lambda: setattr(board, "open", 0),
        "nvmlDeviceGetHandleByUUID": {"GPU-1": board}.get,
        "nvmlDeviceGetTotalEnergyConsumption": lambda gpu: gpu.millijoules,
        "nvmlDeviceGetClockInfo": lambda gpu, kind: 1980 if kind == pynvml.NVML_CLOCK_SM else 2619,
        "nvmlDeviceGetCurrentClocksEventReasons": lambda gpu: 0x4 | 0x1,
    }.items():
        monkeypatch.setattr(pynvml, name, function)
    monkeypatch.setattr(telemetry, "LOAD_SECONDS", 0.01)
    readings = telemetry.under_load(
        wakelab.Device("cuda:0", "", uuid="GPU-1"), Trial(lambda: None, run)
    )
    assert readings == {
        "joules_per_frame": 0.25,
        "gpu_clock_mhz": 1980,
        "memory_clock_mhz": 2619,
        "throttling": "power cap",
    }
    assert not board.open


@pytest.mark.gpu
def test_nvml_reads_a_real_gpu():
    figures = wakelab.bench("cuda", only="frame/720p", timing=QUICK, progress=False)["cases"][
        "frame/720p"
    ]
    assert figures["joules_per_frame"] > 0
    assert figures["gpu_clock_mhz"] > 0


@pytest.fixture(scope="module")
def benchmark():
    return wakelab.bench(only="tick/256,frame/720p", timing=QUICK, progress=False)


def test_a_benchmark_has_its_cases_and_the_share_of_a_copy(benchmark):
    tick, copied, frame = (
        benchmark["cases"][name] for name in ("tick/256", "copy/256", "frame/720p")
    )
    assert tick["share_of_copy"] == pytest.approx(tick["gb_per_s"] / copied["gb_per_s"])
    assert len(frame["stage_ms"]) == len(benchmark["stages"]) >= 8
    assert (benchmark["suite_version"], benchmark["timing"]) == (
        suite.SUITE_VERSION,
        "warm caches, plain launches",
    )


def test_the_suite_still_does_the_work_of_its_version():
    shared = suite.Bench("cpu", None, cold=False)
    checked = [case for case in suite.cases() if case.facts.get("size", 0) <= 2048]
    for case in checked:
        suite.check(case, case.prepare(shared))
    assert len(checked) == 23


def test_wrong_output_is_not_timed(monkeypatch):
    suite.dense_tile()  # Otherwise it could be cached with the wrong size, for later tests.
    monkeypatch.setattr(suite, "CELL_SIZE", 0.07)
    with pytest.raises(RuntimeError, match="tick/256 gives the wrong output"):
        wakelab.bench(only="tick/256", progress=False)


def run_of(benchmark, times, speed=1.0, **changes):
    """A benchmark with these round times for each case, on a processor that ran at `speed`."""
    cases = {
        case: {"samples_ms": np.repeat(np.resize(ms, 12)[:, None] / speed, 3, 1).tolist()}
        for case, ms in times.items()
    }
    return benchmark | {"cases": cases, "yardstick_ms": [1 / speed] * 12} | changes


@pytest.mark.parametrize(
    ("times", "words"),
    [
        ({"tick/256": 0.5, "frame/4K": 1.04, "copy/256": 2}, ""),
        ({"tick/256": 1.2, "frame/4K": 1, "copy/256": 1}, "slower by more than 5%: tick/256"),
        ({"tick/256": 1, "copy/256": 1}, "lacks frame/4K"),
        (
            {"tick/256": 1, "frame/4K": np.repeat([0.8, 1.3, 2], 4), "copy/256": 1},
            "too noisy to rule out 5% slower: frame/4K (up to",
        ),
    ],
)
def test_the_gate_passes_only_on_evidence(benchmark, tmp_path, capsys, times, words):
    base = dict.fromkeys(["tick/256", "frame/4K", "copy/256"], 1)
    paths = [tmp_path / "base.json", tmp_path / "new.json"]
    for path, each in zip(paths, (base, times), strict=True):
        path.write_text(json.dumps(run_of(benchmark, each)))
    assert main(["compare", *map(str, paths), "--json", "--fail-above", "5"]) == bool(words)
    printed = capsys.readouterr()
    assert [row["case"] for row in json.loads(printed.out)] == list(times)
    assert words in printed.err


def test_a_processor_that_has_slowed_is_not_taken_for_a_slower_build(benchmark):
    def run(speed, cost, host="here"):
        machine = benchmark["machine"] | {"host": host}
        return run_of(benchmark, {"tick/256": cost}, speed, machine=machine)

    others = run(0.8, 5), run(0.3, 5), run(0.97, 5.5), run(1.3, 6.5), run(0.8, 5, host="there")
    table = wakelab.compare(run(1, 5), *others)
    assert list(table.verdict) == [*["inconclusive"] * 2, "slower", "inconclusive", "slower"]
    np.testing.assert_allclose(table.ratio, table.ms / table.baseline_ms)
    # A faster machine hides that build's 30%, and the gate does not take that for a pass.
    assert compare.objections(wakelab.compare(run(1, 5), others[3]), 5)


def test_a_sweep_on_a_busy_machine_is_not_called_slower():
    calm = quick_sweep(timing=QUICK, device="cpu")
    for name in ("samples_ms", "yardstick_ms"):
        calm[name] = calm[name] * 0 + 1
    busy = calm.assign(samples_ms=calm.samples_ms * 4.7, yardstick_ms=calm.yardstick_ms * 3.5)
    slow = calm.assign(samples_ms=calm.samples_ms * 1.3)
    unknown = slow.drop_vars("yardstick_ms")
    verdicts = wakelab.compare(calm, calm, busy, slow, unknown).verdict
    assert list(verdicts) == ["same", "inconclusive", "slower", "inconclusive"]


def test_a_gpu_s_field_keeps_moving_while_its_energy_is_read():
    flow = wakelab.Flow(64, 64 * suite.CELL_SIZE, device="cpu", **suite.LASTING)
    flow.velocity = suite.dense_tile()[:64, :64]
    flow.step(1000)
    assert (flow.velocity != 0).any(-1).mean() > 0.8


def test_runs_that_alternated_are_compared_round_by_round(benchmark):
    def run(start, cost):
        starts = start + np.arange(20.0)
        samples = np.repeat(cost * (2 + np.sin(starts / 4))[:, None], 3, axis=1)
        return benchmark | {
            "cases": {"tick/256": {"samples_ms": samples}},
            "yardstick_ms": [],
            "round_starts": starts,
        }

    table = wakelab.compare(run(0, 5), run(0.5, 5), run(0.5, 5.5), run(50, 5.5))
    assert list(table.verdict) == ["same", "slower", "inconclusive"]
    np.testing.assert_allclose(table.ratio, table.ms / table.baseline_ms)


def test_two_benchmarks_at_once_take_turns():
    protocol = wakelab.Timing(seconds=0, min_rounds=30)
    with ThreadPoolExecutor(2) as pool:
        runs = list(
            pool.map(
                lambda _: wakelab.bench(only="copy/256", timing=protocol, progress=False), "ab"
            )
        )
    assert (
        len(compare._alternating(*(compare.read_run(run, 0) for run in runs))[0])
        >= compare.LEAST_PAIRS
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"suite_version": 0}, "differ in their suite version"),
        ({"timing": "cold caches, plain launches"}, "differ in their timing"),
        ({"cases": {}}, "share no case"),
    ],
)
def test_unlike_results_are_not_compared(benchmark, change, message):
    with pytest.raises(ValueError, match=message):
        wakelab.compare(benchmark, benchmark | change)


def test_sweeps_are_compared_by_their_shared_points():
    a, b = (quick_sweep(timing=QUICK, choppiness=values) for values in ([0, 1], [1, 2]))
    (case,) = wakelab.compare(a, b).case
    assert "choppiness 1.0" in case


def test_the_bench_command_writes_its_result_and_a_report(tmp_path, capsys):
    out = tmp_path / "a.json"
    assert main(["bench", "--only", "copy/256", "--cold", "--out", str(out)]) == 0
    assert "cold caches" in capsys.readouterr().out
    assert "copy/256" in out.with_suffix(".html").read_text()
    assert main(["bench", "--out", str(out)]) == main(["bench", "--only", "tock"]) == 1
