"""Worker processes that keep order, hold memory constant and never outlive their parent."""

import faulthandler
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import batched, chain, islice
from queue import SimpleQueue
from typing import Any

from scenetext.core.errors import ScenetextError

AHEAD = 2  # items in hand for each worker, besides the one being consumed

_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"], "1"
)
_job: Callable[[Any], Any]  # in a worker: the function it serves, sent once


def cores() -> int:
    """The cores this process may use, within any affinity mask or container quota."""
    import loky

    return int(loky.cpu_count())


def shared_out[Item](items: Iterable[Item], size: int) -> Iterator[Sequence[Item]]:
    """Batches of up to `size`. The last few are made alike, so that no core is left idle."""
    remaining = iter(items)
    first = list(islice(remaining, least := 1 + size // 8))
    workers = cores() if len(first) == least else 1
    for group in batched(chain(first, remaining), size * workers):
        yield from batched(group, max(least, -(-len(group) // workers)))


def thread_map[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item]
) -> Generator[Result]:
    """A lazy `map` on a thread for each core, for work that releases the GIL."""
    remaining = iter(items)
    first = list(islice(remaining, 2))
    if len(first) < 2:  # even counting the cores would slow a single answer down
        yield from map(job, first)
        return
    with ThreadPoolExecutor(workers := cores()) as pool:
        yield from _in_order(pool, job, chain(first, remaining), ahead=AHEAD * workers)


def process_map[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item], workers: int
) -> Generator[Result]:
    """A lazy `map` on processes. One worker means this process."""
    if workers == 1:
        yield from map(job, items)
        return
    pool = _start(job, workers)
    try:
        yield from _in_order(pool, _run, items, ahead=AHEAD * workers)
    except BrokenExecutor:
        raise ScenetextError(
            "A worker process died, perhaps for lack of memory. Try fewer --workers."
        ) from None
    finally:
        pool.shutdown(kill_workers=True)


def isolated_map[Item, Result](
    job: Callable[[Item], Result], items: Iterable[Item], workers: int, timeout: float
) -> Generator[Result | None]:
    """A `map` that gives None for each item that raises OSError, crashes or outlasts `timeout`."""
    # A process per pool, so that a death points at exactly one item.
    idle: SimpleQueue[Any] = SimpleQueue()
    for _ in range(workers):
        idle.put(_start(job, 1))

    def attempt(item: Item) -> Result | None:
        pool = idle.get()
        try:
            result: Result = pool.submit(_run_within, timeout, item).result()
        except OSError:  # a damaged font
            return None
        except BrokenExecutor:
            pool = _start(job, 1)
            return None
        finally:
            idle.put(pool)
        return result

    try:
        with ThreadPoolExecutor(workers) as threads:
            yield from _in_order(threads, attempt, items, ahead=16 * workers)
    finally:
        while not idle.empty():
            idle.get().shutdown(kill_workers=True)


def _in_order[Item, Result](
    pool: Executor, job: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Generator[Result]:
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(job, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        if isinstance(pool, ThreadPoolExecutor):  # processes are killed instead
            pool.shutdown(cancel_futures=True)


def _start(job: Callable[[Any], Any], workers: int) -> Any:
    # loky starts fresh interpreters, as `spawn` does, without re-running the caller's script.
    import loky

    return loky.ProcessPoolExecutor(
        workers, initializer=_serve, initargs=(job, os.getpid()), env=_ONE_THREAD
    )


def _serve(job: Callable[[Any], Any], parent: int) -> None:
    global _job
    _job = job
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    faulthandler.disable()  # the parent reports a crash, without a traceback
    threading.Thread(target=_exit_when_orphaned, args=(parent,), daemon=True).start()


def _exit_when_orphaned(parent: int) -> None:
    import psutil

    with suppress(psutil.NoSuchProcess):
        process = psutil.Process(parent)
        while process.status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.5)
    os._exit(1)


def _run(item: Any) -> Any:
    return _job(item)


def _run_within(timeout: float, item: Any) -> Any:
    # faulthandler's timer needs no GIL, so it also ends a hang inside C code.
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        faulthandler.dump_traceback_later(timeout, exit=True, file=nowhere)
        try:
            return _job(item)
        finally:
            faulthandler.cancel_dump_traceback_later()
