import json
import os
import shutil
import signal
import socket
import threading
import time
from pathlib import Path

import dask
import pytest
from distributed import LocalCluster

import mctui
from mctui.comparisons import cluster as dask_side
from mctui.comparisons.plan import make_plan
from mctui.comparisons.runner import ComparisonRunner

pytestmark = pytest.mark.xdist_group("cluster")


def local_cluster(workers, processes):
    return LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
        silence_logs=100,
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2, processes=True) as cluster:
        yield cluster


def until(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.01)
    return False


def test_a_cluster_gives_the_same_report(cli, cluster):
    command = [
        "compare",
        "blackjack",
        "--vary",
        "starts=random,focused",
        "--seeds",
        "3",
        "--seed",
        "1",
        "--episodes",
        "2000",
        "--json",
    ]
    status, printed, _ = cli(*command, "--scheduler", cluster.scheduler_address)
    assert status == 0
    assert json.loads(printed) == json.loads(cli(*command, "--jobs", 1)[1])


def test_stopping_frees_the_workers(cluster):
    stop, workers = threading.Event(), cluster.scheduler.workers

    def stop_once_busy(_):
        if all(worker.processing for worker in list(workers.values())) and cluster.scheduler.total_occupancy:
            threading.Timer(0.3, stop.set).start()

    endless = ComparisonRunner(make_plan(mctui.load("blackjack"), seeds=8, episodes=1e15))
    assert endless.run(stop, stop_once_busy, scheduler=cluster.scheduler_address).finished == 0
    assert mctui.compare(mctui.load("maze"), episodes=2, scheduler=cluster.scheduler_address).complete


def test_a_worker_killed_midway_loses_no_result(cluster):
    plan = make_plan(mctui.load("frozen-lake"), {"step_size": ["mean", "adaptive"]}, 20, 0, 30_000)
    victim, killed_at = cluster.workers[0].pid, []

    def kill_once(finished):
        if finished >= 4 and not killed_at:
            os.kill(victim, signal.SIGKILL)
            killed_at.append(finished)

    comparison = ComparisonRunner(plan).run(threading.Event(), kill_once, scheduler=cluster.scheduler_address)
    assert killed_at[0] < plan.runs
    assert comparison.as_dict() == ComparisonRunner(plan).run(threading.Event(), jobs=1).as_dict()
    assert until(lambda: cluster.workers[0].pid not in (victim, None))


def test_workers_with_another_version_are_refused(cluster, monkeypatch):
    monkeypatch.setattr(dask_side, "_installed", lambda: "0.0.0")
    with pytest.raises(mctui.InputError, match=f"a worker has mctui {mctui.__version__}"):
        mctui.compare(mctui.load("maze"), episodes=2, scheduler=cluster.scheduler_address)


def test_losing_the_scheduler_keeps_the_seeds_that_finished(monkeypatch):
    monkeypatch.setattr(dask_side, "CONNECT_SECONDS", 1)
    with local_cluster(1, processes=False) as cluster:
        race = ComparisonRunner(make_plan(mctui.load("frozen-lake"), seeds=100, seed=0, episodes=100_000))
        comparison = race.run(
            threading.Event(), lambda done: done and cluster.close(), scheduler=cluster.scheduler_address
        )
    assert 0 < comparison.finished < 100
    assert "went away" in comparison.failure


def test_a_scheduler_without_workers(cli, monkeypatch):
    monkeypatch.setattr(dask_side, "CONNECT_SECONDS", 1)
    with local_cluster(0, processes=False) as cluster:
        status, _, said = cli("compare", "maze", "--scheduler", cluster.scheduler_address)
    assert status == 2
    assert f"dask worker {cluster.scheduler_address}" in said


def test_an_unreachable_scheduler(cli, monkeypatch):
    monkeypatch.setattr(dask_side, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
    status, printed, said = cli("compare", "maze", "--scheduler", address)
    assert (status, printed) == (2, "")
    assert said.startswith(f"mctui: no Dask scheduler answers at '{address}'.")


def test_the_same_version_with_other_code_is_told_apart(tmp_path, monkeypatch):
    copy = shutil.copytree(Path(mctui.__file__).parent, tmp_path / "mctui", ignore=lambda *_: ["__pycache__"])
    ours, installed = dask_side._installed(), dask_side._installed.__wrapped__
    monkeypatch.setattr(dask_side, "__file__", str(copy / "comparisons" / "cluster.py"))
    source = (copy / "limits.py").read_bytes().replace(b"\r\n", b"\n")
    (copy / "limits.py").write_bytes(source.replace(b"\n", b"\r\n"))
    assert installed() == ours
    (copy / "limits.py").write_bytes(source + b"STATES = 1\n")
    assert installed() != ours


def test_a_large_world_brings_no_warning(cluster, recwarn):
    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1kB"}):
        mctui.compare(mctui.load("maze"), seeds=1, episodes=2, scheduler=cluster.scheduler_address)
    assert [str(warning.message) for warning in recwarn if warning.category is UserWarning] == []
