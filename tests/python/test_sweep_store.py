"""Stopping, resuming, extending and sharing out a sweep."""

import errno
import functools
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
from distributed import Client, LocalCluster
from stages import QUICK, quick_sweep

import wakelab
from wakelab.bindings.devices import resolve
from wakelab.study import dispatch, provenance, store, worker
from wakelab.study.device_lock import holding

CHOPPINESS = np.linspace(0, 1, 12).tolist()


def finished(folder):
    return {path.name: path.stat().st_mtime_ns for path in folder.glob("points/*.json")}


def assert_resumes(folder, **study):
    before = finished(folder)
    assert 0 < len(before) < len(CHOPPINESS)
    with pytest.raises(FileNotFoundError, match="run it again to resume"):
        wakelab.load(folder)
    results = quick_sweep(out=folder, choppiness=CHOPPINESS, **study)
    assert (results.error == "").all()
    assert before.items() <= finished(folder).items()
    assert results.picture.equals(quick_sweep(choppiness=CHOPPINESS).picture)


@pytest.mark.parametrize("how", ["SIGKILL", "SIGINT"])
def test_a_killed_sweep_resumes_and_loses_no_finished_point(tmp_path, how):
    script = f"""
import os, signal
from stages import quick_sweep
from wakelab.study.store import Store

save, saved = Store.save, []
def save_and_die(self, outcome):
    save(self, outcome)
    saved.append(outcome)
    if len(saved) == 5:
        os.kill(os.getpid(), signal.{how})
Store.save = save_and_die
signal.signal(signal.SIGINT, signal.default_int_handler)
quick_sweep(out={str(tmp_path)!r}, choppiness={CHOPPINESS})
"""
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent, capture_output=True
    )
    assert run.returncode == -getattr(signal, how)
    assert len(finished(tmp_path)) == 5
    assert_resumes(tmp_path)


def test_a_full_disk_leaves_no_half_file_and_the_sweep_resumes(tmp_path, monkeypatch):
    write, room = Path.write_bytes, iter(range(14))

    def write_until_full(path, content):
        if next(room, None) is None:
            write(path, content[:10])
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return write(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", write_until_full)
        with pytest.raises(OSError, match="No space left"):
            quick_sweep(out=tmp_path, choppiness=CHOPPINESS)
    assert all(path.stat().st_size > 10 for path in tmp_path.rglob("*.*"))
    assert_resumes(tmp_path)


def test_more_values_and_more_samples_reuse_the_finished_points(tmp_path):
    study = {"out": tmp_path, "sobol": {"haze": (0, 5)}}
    quick_sweep(decay=[1, 2], samples=2, **study)
    before = finished(tmp_path)
    results = quick_sweep(decay=[0.5, 2, 1], samples=3, **study)
    assert before.items() <= finished(tmp_path).items()
    assert len(finished(tmp_path)) == results.error.size == 9
    assert wakelab.load(tmp_path).identical(results)


def scaled(scene, factor):
    return factor * scene.get("decay")


@pytest.mark.parametrize(
    ("change", "what"),
    [
        ({"blur": 0.3}, "fixed parameters"),
        ({"choppiness": [0, 1]}, "swept parameters"),
        ({"timing": QUICK}, "timing"),
        ({"threads": 3}, "device cpu"),
        ({"metrics": ["energy"]}, "metrics"),
        ("scene", "scene own"),
        ("texture", "scene own"),
        ("build", "build"),
    ],
)
def test_a_folder_that_holds_another_study_is_left_alone(tmp_path, monkeypatch, change, what):
    scene, texture, folder = tmp_path / "own.toml", tmp_path / "mask.png", tmp_path / "study"
    scene.write_text('[textures]\nmask = "mask.png"\n[[water]]\n')
    wakelab.Image(np.zeros((4, 4, 4), np.uint8)).save(texture)
    study = {
        "out": folder,
        "decay": [1, 2],
        "device": "cpu",
        "threads": 1,
        "metrics": [partial(scaled, factor=1)],
    }
    quick_sweep(scene, **study)
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    if change == "scene":
        scene.write_text(scene.read_text() + "level = 1")
    elif change == "texture":
        wakelab.Image(np.ones((4, 4, 4), np.uint8)).save(texture)
    elif change == "build":
        monkeypatch.setattr(provenance, "build", lambda: "another")
    else:
        study |= change
    with pytest.raises(ValueError, match=f"holds another study: its [a-z ]*{what}"):
        quick_sweep(scene, **study)
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_a_folder_of_other_files_or_a_running_sweep_is_refused(tmp_path):
    with (
        store.Store(tmp_path / "busy", {}),
        pytest.raises(ValueError, match="another sweep is running"),
    ):
        quick_sweep(out=tmp_path / "busy")
    with pytest.raises(ValueError, match="is not empty, and holds no study"):
        quick_sweep(out=tmp_path)


def test_a_damaged_or_failed_point_is_measured_again(tmp_path):
    quick_sweep(out=tmp_path, decay=[1, 2])
    damaged, failed = tmp_path.glob("points/*.json")
    damaged.write_bytes(b"")
    failed.write_text('{"error": "MemoryError"}')
    assert (quick_sweep(out=tmp_path, decay=[1, 2]).error == "").all()


def test_timed_work_has_its_device_to_itself():
    cpu, order = resolve("cpu"), []

    def other():
        with holding(cpu, alone=False):
            order.append("other")

    with holding(cpu, alone=True):
        thread = threading.Thread(target=other)
        thread.start()
        thread.join(0.2)
        order.append("timed")
    thread.join()
    assert order == ["timed", "other"]


def test_every_gpu_of_one_model_gets_a_worker(monkeypatch):
    gpus = [wakelab.Device(f"cuda:{i}", model, uuid=f"GPU-{i}") for i, model in enumerate("ABA")]
    monkeypatch.setattr(dispatch, "devices", lambda: [resolve("cpu"), *gpus])
    monkeypatch.setattr(dispatch, "resolve", lambda name: gpus[2] if name == "cuda:2" else gpus[0])
    assert dispatch.alike("cuda:2") == ["cuda:2"]
    both, seen = threading.Barrier(2, timeout=30), set()

    def run(batch):
        both.wait()
        seen.add((threading.get_ident(), batch.device))
        return [worker.Outcome(key, {}) for key in batch.points]

    monkeypatch.setattr(dispatch, "run_batch", run)
    batches = (worker.Batch(None, None, "", "auto", {str(i): {}}) for i in range(6))
    with dispatch.runner("auto") as run:
        keys = sorted(outcome.key for outcome in run(batches))
    assert keys == list("012345")
    assert sorted(device for _, device in seen) == ["cuda:0", "cuda:2"]


def test_times_from_an_unlike_device_are_never_mixed_in(monkeypatch):
    models = iter(["first", "second"])
    monkeypatch.setattr(provenance, "model", lambda device: next(models))
    with ThreadPoolExecutor(1) as pool:
        results = quick_sweep(decay=[1, 2], timing=QUICK, executor=pool)
    assert results.frame_ms.count() == 1
    assert "not 'second'" in max(results.error.values) or "not 'first'" in max(results.error.values)


def process_that_dies_once(scene, marker):
    if scene.get("decay") == 3 and not Path(marker).exists():
        Path(marker).touch()
        time.sleep(0.2)
        os.kill(os.getpid(), signal.SIGKILL)
    return os.getpid()


@pytest.mark.filterwarnings("ignore")
def test_a_dask_cluster_that_loses_a_worker_still_gives_every_point_once(tmp_path, monkeypatch):
    saved, save = [], store.Store.save
    monkeypatch.setattr(
        store.Store, "save", lambda self, outcome: saved.append(outcome.key) or save(self, outcome)
    )
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        LocalCluster(**options, scheduler_kwargs={"dashboard_address": "127.0.0.1:0"}) as cluster,
        Client(cluster) as client,
    ):
        results = quick_sweep(
            decay=[1, 2, 3, 4, 5, 6],
            choppiness=[0, 1],
            device="cpu",
            threads=1,
            metrics=["energy", partial(process_that_dies_once, marker=str(tmp_path / "died"))],
            executor=client.get_executor(),
        )
    assert (tmp_path / "died").exists()
    assert len(saved) == len(set(saved)) == 12
    assert os.getpid() not in results.process_that_dies_once
    assert (results.host != "").all()
    assert results.energy.equals(
        quick_sweep(
            decay=[1, 2, 3, 4, 5, 6], choppiness=[0, 1], device="cpu", metrics=["energy"]
        ).energy
    )


def test_a_change_to_a_mesh_s_material_file_makes_another_study(tmp_path):
    (tmp_path / "own.toml").write_text('[[prop]]\nshape = "flag.obj"')
    (tmp_path / "flag.obj").write_text(
        "mtllib flag.mtl\nusemtl cloth\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3"
    )
    (tmp_path / "flag.mtl").write_text("newmtl cloth\nKd 1 0 0")
    quick_sweep(tmp_path / "own.toml", out=tmp_path / "study")
    (tmp_path / "flag.mtl").write_text("newmtl cloth\nKd 0 1 0")
    with pytest.raises(ValueError, match="holds another study"):
        quick_sweep(tmp_path / "own.toml", out=tmp_path / "study")


def logged(function):
    @functools.wraps(function)
    def wrapper(scene):
        return function(scene)

    return wrapper


KNOWN = {
    "a dict": "SETTINGS = {{'k': {k}}}\ndef m(s): return SETTINGS['k']",
    "an array": "A = np.ones((50, 50)); A[20, 30] = {k}\ndef m(s): return np.max(A[20])",
    "a NumPy scalar": "N = np.int64({k})\ndef m(s): return N",
    "a generator's global": "K = {k}\ndef m(s): return sum(K for _ in [0])",
    "a keyword's default": "def m(s, *, k={k}): return k",
    "a decorated body": "@logged\ndef m(s): return {k}",
    "a helper": "def helper(): return {k}\ndef m(s): return helper()",
    "a partial": "def m(s, a): return a[1]\nm = functools.partial(m, a=np.array([0, {k}]))",
}
UNKNOWN = {
    "a method": "class C:\n    k = {k}\n    def m(self, s): return self.k\nm = C().m",
    "a file": "np.save(FILE, {k})\ndef m(s): return np.load(FILE)",
    "an opened file": "np.save(FILE, np.uint8({k}))\ndef m(s): return open(FILE, 'rb').read()[-1]",
    "a module": "import os; os.environ['K'] = '{k}'\ndef m(s): return int(os.environ['K'])",
}


@pytest.mark.filterwarnings("ignore::pytest.PytestUnraisableExceptionWarning")
@pytest.mark.parametrize("what", [*KNOWN, *UNKNOWN])
def test_a_metric_s_value_is_reused_only_if_the_metric_is_surely_the_same(
    tmp_path, monkeypatch, what
):
    monkeypatch.setenv("K", "0")

    def run(k):
        space = {
            "np": np,
            "logged": logged,
            "functools": functools,
            "FILE": str(tmp_path / "k.npy"),
        }
        exec((KNOWN | UNKNOWN)[what].format(k=k), space)
        results = quick_sweep(None, out=tmp_path / "study", metrics=[space["m"]], timing=QUICK)
        return results, finished(tmp_path / "study")

    (first, _), (changed, saved), (_, again) = run(1), run(2), run(2)
    assert (first.m, changed.m) == (1, 2)
    assert changed.samples_ms.equals(first.samples_ms)
    assert (saved == again) == (what in KNOWN)


def test_a_point_whose_picture_is_gone_or_damaged_is_measured_again(tmp_path):
    names = quick_sweep(out=tmp_path, exposure=[1, 2]).picture.values
    whole = [(tmp_path / name).read_bytes() for name in names]
    (tmp_path / names[0]).unlink()
    (tmp_path / names[1]).write_bytes(whole[1][:99])
    quick_sweep(out=tmp_path, exposure=[1, 2])
    assert [(tmp_path / name).read_bytes() for name in names] == whole


def test_a_run_that_leaves_points_out_keeps_the_results_that_had_them(tmp_path):
    quick_sweep(out=tmp_path, exposure=[1, 2])
    with pytest.warns(UserWarning, match=r"is now .*results-1\.nc"):
        quick_sweep(out=tmp_path, exposure=[2, 3])
    assert list(wakelab.load(tmp_path / "results-1.nc").exposure) == [1, 2]
    assert list(wakelab.load(tmp_path).exposure) == [2, 3]


def test_a_moved_project_resumes_and_an_edited_file_is_noticed(tmp_path):
    def paint(folder, seed):
        texels = np.random.default_rng(seed).integers(0, 255, (8, 8, 3), np.uint8)
        PIL.Image.fromarray(texels).save(folder / "normal.png")

    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    paint(old, 0)
    (old / "own.toml").write_text('[textures]\nnormal = "normal.png"\n[[water]]\n')
    results = quick_sweep(old / "own.toml", out=old / "study", exposure=[1, 2])
    expected, before = wakelab.scene_at(results, exposure=2).render(), finished(old / "study")
    old.rename(new)
    found = wakelab.scene_at(wakelab.load(new / "study"), exposure=2).render()
    np.testing.assert_array_equal(found, expected)
    results = quick_sweep(new / "own.toml", out=new / "study", exposure=[1, 2, 3])
    assert before.items() < finished(new / "study").items()
    paint(new, 1)
    with pytest.raises(ValueError, match=r"has changed since it was measured, among .*normal\.png"):
        wakelab.scene_at(results, exposure=2)
