"""Spreads tasks over the cores or over a dask cluster, through joblib."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

from satgrn.errors import InputError
from satgrn.runtime.run import Run
from satgrn.text import option

Task = TypeVar("Task")
Answer = TypeVar("Answer")

CONNECT_SECONDS = 3


def spread(
    work: Callable[[Task, Run], Answer], tasks: Sequence[Task], run: Run, parallel: bool
) -> Iterator[Answer]:
    """Yield each task's answer, in order. `work` must return at once when its run has expired."""
    if run.scheduler is not None:
        return _on_cluster(work, tasks, run)
    here = partial(_with_run, work, run)
    return run.map(here, tasks) if parallel and len(tasks) > 1 else map(here, tasks)


def _with_run(work: Callable[[Task, Run], Answer], run: Run, task: Task) -> Answer:
    return work(task, run)


def _remotely(work: Callable[[Task, Run], Answer], task: Task, seconds: float) -> Answer:
    return work(task, Run(time_limit=seconds))


def _on_cluster(work: Callable[[Task, Run], Answer], tasks: Sequence[Task], run: Run) -> Iterator[Answer]:
    from joblib import Parallel, delayed, parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            f'{option("scheduler")} needs dask. In a clone of satgrn, run: pip install ".[cluster]"'
        ) from None
    try:
        client = Client(run.scheduler, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(
            f"No dask scheduler answers at {run.scheduler}. Start one with `dask scheduler`, "
            f"or leave out {option('scheduler')} to use this machine."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except TimeoutError:
            raise InputError(
                f"The scheduler has no workers. Start some with `dask worker {run.scheduler}`."
            ) from None
        sent = (delayed(_remotely)(work, task, run.remaining) for task in tasks if not run.expired())
        with parallel_config(backend="dask", client=client):
            done = 0
            for answer in Parallel(-1, batch_size=1, return_as="generator")(sent):
                done += 1
                yield answer
    # Whatever was not sent because the run had expired ends at once, here.
    yield from map(partial(_with_run, work, run), tasks[done:])
