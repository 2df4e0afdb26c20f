"""Working through pages in order: here, in several processes, or on a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from itertools import islice
from operator import methodcaller
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

import msgspec

from wrapper.applying.extractor import Extractor, Extras
from wrapper.applying.route import Dispatcher
from wrapper.errors import PageError, WrapperError
from wrapper.extract.result import Result
from wrapper.model.rules import Model
from wrapper.page.source import Page, PageFile, PageLike, Unreadable, as_page, checked, name_of
from wrapper.sources.files import several

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

CHUNK_PAGES, CHUNK_BYTES = 64, 4 * 2**20  # enough work to hide the cost of sending it
CHUNKS_AHEAD = 8  # for each worker, so that none waits while another is at a slow chunk
CONNECT_SECONDS = 20
WATCH_SECONDS = 1  # between two looks at whether the workers are alive

Answer = TypeVar("Answer")


class Pool(NamedTuple):
    submit: Callable[..., Any]
    count_workers: Callable[[], int]
    result_of: Callable[[Any], Any]  # waits for what `submit` returned


def apply_all(
    reader: Extractor | Dispatcher,
    pages: Iterable[PageLike],
    jobs: int,
    scheduler: str | None,
    extras: Extras,
) -> Iterator[Result]:
    if jobs == 1 and not scheduler:
        return (reader.apply(checked(page), extras) for page in several(pages))
    packed = msgspec.msgpack.encode(reader.model if isinstance(reader, Extractor) else reader.models)
    answers = in_order(partial(_apply, packed, extras), pages, jobs, scheduler)
    return (pickle.loads(answer) for answer in answers)


def _apply(packed: bytes, extras: Extras, page: PageLike) -> bytes:
    """Results wait as bytes: as objects, the garbage collector would go through them again and again."""
    return pickle.dumps(_unpacked(packed).apply(page, extras))


@lru_cache(maxsize=4)
def _unpacked(packed: bytes) -> Extractor | Dispatcher:
    """Once a worker."""
    models = msgspec.msgpack.decode(packed, type=Model | list[Model])
    return Dispatcher(models) if isinstance(models, list) else Extractor(models)


def in_order(
    work: Callable[[PageLike], Answer], pages: Iterable[PageLike], jobs: int, scheduler: str | None = None
) -> Iterator[Answer]:
    if jobs == 0:
        raise WrapperError("The number of jobs is 1 or more, or -1 for one a core.")
    given = map(checked, several(pages))
    if jobs == 1 and not scheduler:
        return map(work, given)
    return _in_parallel(work, _chunks(map(_read_here, given) if scheduler else given), jobs, scheduler)


def _in_parallel(
    work: Callable[[PageLike], Answer], chunks: Iterator[list[PageLike]], jobs: int, scheduler: str | None
) -> Iterator[Answer]:
    waiting: deque[Future[list[Answer]]] = deque()
    with _cluster(scheduler) if scheduler else _processes(jobs) as pool:
        while True:
            room = CHUNKS_AHEAD * max(1, pool.count_workers()) - len(waiting)
            for chunk in islice(chunks, max(0, room)):
                waiting.append(pool.submit(_work_through, work, chunk))
            if not waiting:
                return
            try:
                answers = pool.result_of(waiting.popleft())
            except Exception as error:
                if not scheduler or isinstance(error, PageError | MemoryError):
                    raise
                raise WrapperError(f"The cluster failed: {error!r}.") from error
            yield from answers


@contextmanager
def _processes(jobs: int) -> Iterator[Pool]:
    """Unlike the standard library's, loky's processes don't run the caller's script again.

    loky is joblib's own pool, used here without `joblib.Parallel`. That starts a task whenever one ends,
    taken or not, so behind a slow writer the results would pile up in memory.
    """
    from multiprocessing import Pipe

    import loky

    workers = jobs if jobs > 0 else max(1, loky.cpu_count() + 1 + jobs)
    lifeline, held_end = Pipe(duplex=False)
    with lifeline, held_end:
        pool = loky.ProcessPoolExecutor(workers, initializer=_start_worker, initargs=(lifeline,))

        def submit(*task: Any) -> Any:
            with _ctrl_c_held_back():  # the first task starts the workers
                return pool.submit(*task)

        def result_of(future: Future[Answer]) -> Answer:
            while wait([future], WATCH_SECONDS).not_done:
                _break_if_a_worker_died(pool)
            return future.result()

        try:
            yield Pool(submit, lambda: workers, result_of)
        except BrokenExecutor as error:
            raise WrapperError("A worker died, perhaps for lack of memory.") from error
        finally:
            _shut_down(pool)


def _shut_down(pool: Any) -> None:
    """The thread that sends tasks frees a lock as it ends. If Python exits first, loky warns of a leak."""
    _break_if_a_worker_died(pool)
    sender = pool._call_queue._thread
    pool.shutdown(kill_workers=True)
    if sender:
        sender.join(WATCH_SECONDS)


def _break_if_a_worker_died(pool: Any) -> None:
    """A worker that is killed in the middle of a result leaves loky waiting for the rest of it for ever.

    loky notices once every writing end of that pipe is closed. It has no public way to close them.
    """
    processes = list(pool._processes.values())
    if all(process.exitcode in (None, 0) for process in processes):
        return
    for process in processes:
        process.terminate()
    pool._result_queue._writer.close()


@contextmanager
def _ctrl_c_held_back() -> Iterator[None]:
    """A process that is started meanwhile inherits this, so Ctrl-C can't hit it before it is set up."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            from multiprocessing import resource_tracker

            resource_tracker.ensure_running()  # its start would let the signal through again
            before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


def _start_worker(lifeline: "Connection") -> None:
    def end_with_parent() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()  # nothing is ever sent, so this lasts until the parent's end is closed
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles it
    threading.Thread(target=end_with_parent, daemon=True).start()


@contextmanager
def _cluster(address: str) -> Iterator[Pool]:
    try:
        from distributed import Client
    except ImportError as error:
        raise WrapperError("A scheduler needs Dask: pip install 'wrapper-induction[dask]'.") from error
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS))  # type: ignore[no-untyped-call]
            client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        except (OSError, ValueError) as error:
            raise WrapperError(f"No Dask scheduler with workers answers at {address}: {error}.") from error
        submit = partial(client.submit, pure=False)
        yield Pool(submit, lambda: sum(client.nthreads().values()), methodcaller("result"))


def _work_through(work: Callable[[PageLike], Answer], chunk: list[PageLike]) -> list[Answer]:
    return [work(page) for page in chunk]


def _read_here(page: PageLike) -> PageLike:
    """Another machine can't be assumed to see this one's files."""
    try:
        return as_page(page)
    except PageError as error:
        return Unreadable(name_of(page) or "", str(error))


def _chunks(pages: Iterator[PageLike]) -> Iterator[list[PageLike]]:
    chunk: list[PageLike] = []
    size = 0
    for page in pages:
        # The caller may change folder midway, and a worker stays where it started.
        chunk.append(PageFile.anchored(page) if isinstance(page, os.PathLike) else page)
        size += len(page.html) if isinstance(page, Page) else 0
        if len(chunk) >= CHUNK_PAGES or size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
