"""The settings of the process that a job needs, for as long as it runs."""

import gc
import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import wraps
from typing import ParamSpec, TypeVar

Given = ParamSpec("Given")
Answer = TypeVar("Answer")

BETWEEN_COLLECTIONS = 100_000


def job(function: Callable[Given, Answer]) -> Callable[Given, Answer]:
    """BLAS gets one thread: the matrices are small, and its threads would fight the kernels' for the cores.

    The garbage collector looks less often, since millions of rules form no cycles.
    """

    @wraps(function)
    def with_settings(*arguments: Given.args, **keywords: Given.kwargs) -> Answer:
        with ExitStack() as stack:
            if os.environ.get("OPENBLAS_NUM_THREADS") != "1":
                from threadpoolctl import threadpool_limits

                stack.enter_context(threadpool_limits(1, "blas"))
            stack.callback(gc.set_threshold, *(usual := gc.get_threshold()))
            gc.set_threshold(usual[0] and max(usual[0], BETWEEN_COLLECTIONS))
            return function(*arguments, **keywords)

    return with_settings
