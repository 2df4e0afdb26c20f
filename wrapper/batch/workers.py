"""Working through pages in order: here, in several processes, or on a Dask cluster."""

import os
import pickle
import signal
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack
from functools import lru_cache, partial
from itertools import chain, islice
from typing import TypeVar

import msgspec

from wrapper.errors import PageError, WrapperError
from wrapper.extraction.extractor import Extractor, Extras
from wrapper.extraction.result import Result
from wrapper.extraction.route import Dispatcher
from wrapper.model.rules import Model
from wrapper.page.source import Page, PageFile, PageLike, Unreadable, as_page, checked, name_of
from wrapper.sources.files import several

CHUNK_PAGES, CHUNK_BYTES = 64, 4 * 2**20  # enough work to hide the cost of sending it
# joblib runs ahead of a slow reader without bound, so it is given this many chunks a worker at a time.
WINDOW = 24
IDLE_SECONDS = 5  # after which a worker ends, as it must when its parent was killed
CONNECT_SECONDS = 20

Answer = TypeVar("Answer")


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
    import joblib

    with ExitStack() as stack:
        if scheduler:
            _connect(scheduler, stack)
            backend, jobs = joblib.parallel_config("dask", wait_for_workers_timeout=CONNECT_SECONDS), -1
        else:
            backend = joblib.parallel_config(
                "loky", idle_worker_timeout=IDLE_SECONDS, initializer=_leave_ctrl_c
            )
        with backend:
            parallel = joblib.Parallel(jobs, return_as="generator", batch_size=1)
            window = WINDOW * max(1, joblib.effective_n_jobs(jobs))
        stack.enter_context(parallel)
        for first in chunks:
            tasks = (
                joblib.delayed(_each)(work, chunk) for chunk in chain([first], islice(chunks, window - 1))
            )
            answers = parallel(tasks)
            try:
                for each in answers:
                    yield from each
            except (PageError, MemoryError):
                raise
            except Exception as error:
                if not (scheduler or isinstance(error, BrokenExecutor)):
                    raise
                cause = (
                    f"The cluster failed: {error!r}"
                    if scheduler
                    else "A worker died, perhaps for lack of memory"
                )
                raise WrapperError(f"{cause}.") from error
            finally:
                with warnings.catch_warnings(
                    action="ignore"
                ):  # that a reader who stops early leaves work undone
                    answers.close()


def _leave_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent handles it


def _connect(address: str, stack: ExitStack) -> None:
    try:
        from distributed import Client
    except ImportError as error:
        raise WrapperError("A scheduler needs Dask: pip install 'wrapper-induction[dask]'.") from error
    try:
        client = stack.enter_context(Client(address, timeout=CONNECT_SECONDS))  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise WrapperError(f"No Dask scheduler with workers answers at {address}: {error}.") from error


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
        # A worker that outlives one batch stays in the folder where it started.
        chunk.append(PageFile.anchored(page) if isinstance(page, os.PathLike) else page)
        size += len(page.html) if isinstance(page, Page) else 0
        if len(chunk) >= CHUNK_PAGES or size >= CHUNK_BYTES:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk
