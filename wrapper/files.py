"""Writing a file so that a crash leaves the old one or the new one, never half of either."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from wrapper.errors import WrapperError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write; it takes the place of `path` when the block ends without an error."""
    if path.is_char_device() or path.is_fifo():  # /dev/null and pipes are written to, not replaced
        yield path
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise WrapperError(f"Can't write {path}: {error.strerror or error}.") from error


def write_atomically(path: Path, text: str) -> None:
    with replacing(path) as draft:
        draft.write_bytes(text.encode())
