"""Spreads a long run of work over the machine's cores, with the same results in the same order."""

import os
import pickle
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import cycle
from typing import BinaryIO, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
_MOST_PROCESSES = 8  # more would only wait for the caller
_BUFFER_BYTES = 2**16
_PIPE_BYTES = 2**20  # room to work ahead while the caller is busy


def parallel_map(work: Callable[[Item], Result], items: Sequence[Item], least_share: int = 1) -> Iterator[Result]:
    """Yield the result for each item. The caller does one share of the work, and child processes do the others.

    `least_share` is the number of items that repays a process. The children are plain forks, because a process pool's
    workers outlive a killed parent. These end at their next write.
    """
    count = min(_usable_cores(), len(items) // least_share, _MOST_PROCESSES)
    with ExitStack() as children, ExitStack() as pipes:
        streams = [_fork(children, pipes, map(work, items[start::count])) for start in range(1, count)]
        for item, stream in zip(items, cycle([None, *streams])):
            if stream is None:
                yield work(item)
                continue
            try:
                result = pickle.load(stream)
            except (EOFError, pickle.UnpicklingError):  # the child has died, or never started
                result = work(item)
            yield result


def _usable_cores() -> int:
    """Return how many processes to use. Forking is safe only on Linux, and only without threads."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 1
    return len(os.sched_getaffinity(0))


def _fork(children: ExitStack, pipes: ExitStack, results: Iterator[object]) -> BinaryIO:
    import fcntl

    reading, writing = os.pipe()
    stream = pipes.enter_context(os.fdopen(reading, "rb", _BUFFER_BYTES))
    with suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)
    with os.fdopen(writing, "wb", _BUFFER_BYTES) as pipe, suppress(OSError):
        child = os.fork()
        if not child:
            try:
                pipes.close()
                for result in results:
                    pickle.dump(result, pipe)
                    pipe.flush()
            finally:
                os._exit(0)
        children.callback(_wait_for, child)
    return stream


def _wait_for(child: int) -> None:
    with suppress(ChildProcessError):  # where SIGCHLD is ignored, a child leaves no status
        os.waitpid(child, 0)
