"""--scheduler, against a real dask scheduler and two workers on the loopback address."""

import os
import signal
import socket
import subprocess
import time

import pytest
from distributed import Client, LocalCluster

from satgrn.evaluation.generators import random_network, random_series
from satgrn.io import write_series


@pytest.fixture
def job(tmp_path):
    write_series(random_series(random_network(200, 3), 20, 6, noise=0.05), path := tmp_path / "series.csv")
    return "solve", str(path), "--noise", "0", "--json", "--time-limit", "250"


def test_a_cluster_gives_the_same_output_even_if_a_worker_dies(cli, job):
    expected = cli(*job, "--jobs", 1).stdout
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        assert cli(*job, "--scheduler", cluster.scheduler_address).stdout == expected
        noisy = "solve", "examples/yeast.csv", "--update", "async", "--json"
        assert cli(*noisy, "--scheduler", cluster.scheduler_address).stdout == cli(*noisy, "--jobs", 1).stdout
        workers = client.run(os.getpid)
        command = [cli.executable, *job, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            while not (busy := [address for address, tasks in client.processing().items() if tasks]):
                assert process.poll() is None
                time.sleep(0.005)
            os.kill(workers[busy[0]], signal.SIGKILL)
            assert process.communicate()[0] == expected


def test_an_unreachable_scheduler(cli, job):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        assert f"No dask scheduler answers at {address}" in cli(*job, "--scheduler", address, code=2).stderr
