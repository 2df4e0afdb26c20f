"""Working through pages in order: here, in several processes, or on a Dask cluster."""

import os
import pickle
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import lru_cache, partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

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

Answer = TypeVar("Answer")
Pool = tuple[Callable[..., Any], Callable[[], int]]  # to submit a task, and to count the workers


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
    with _cluster(scheduler) if scheduler else _processes(jobs) as (submit, count_workers):
        while True:
            room = CHUNKS_AHEAD * max(1, count_workers()) - len(waiting)
            for chunk in islice(chunks, max(0, room)):
                waiting.append(submit(_each, work, chunk))
            if not waiting:
                return
            try:
                answers = waiting.popleft().result()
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

        try:
            yield submit, lambda: workers
        except BrokenExecutor as error:
            raise WrapperError("A worker died, perhaps for lack of memory.") from error
        finally:
            pool.shutdown(kill_workers=True)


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
        yield partial(client.submit, pure=False), lambda: sum(client.nthreads().values())


def _each(work: Callable[[PageLike], Answer], chunk: list[PageLike]) -> list[Answer]:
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
