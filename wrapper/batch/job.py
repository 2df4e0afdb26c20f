"""One run of `apply`, from pages to an output that is whole or not there."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import msgspec

from wrapper.batch import outputs
from wrapper.batch.columns import Shape
from wrapper.batch.documents import OUTLINE, section_lines, with_outline, write_markdown
from wrapper.batch.journal import Journal
from wrapper.batch.tally import Tally
from wrapper.extract.result import Result
from wrapper.model.rules import Model
from wrapper.page.source import PageLike


@dataclass
class Job:
    models: Sequence[Model]
    apply_many: Callable[[Iterable[PageLike]], Iterable[Result]]
    shape: Shape
    sections: bool = False
    markdown: Path | None = None  # a folder for each page's content
    advance: Callable[[], None] = lambda: None
    max_chars: int | None = None  # of a section

    def __post_init__(self) -> None:
        self.tally = Tally(self.models)
        self._has_outlines = False

    def _count(self, result: dict[str, Any]) -> None:
        self._has_outlines |= OUTLINE in result
        self.tally.add(result)
        self.advance()

    def _results(self, pages: Iterable[PageLike]) -> Iterator[dict[str, Any]]:
        as_data = with_outline if self.sections else Result.to_dict
        for result in map(as_data, self.apply_many(pages)):
            self._count(result)
            if self.markdown:
                write_markdown(result, self.markdown)
            yield result

    def _shaped(self, lines: Iterable[bytes]) -> Iterable[bytes]:
        if self.sections:
            return section_lines(map(msgspec.json.decode, lines), self.max_chars)
        return map(_without_outline, lines) if self._has_outlines else lines

    def to_stream(self, pages: Iterable[PageLike], stream: IO[bytes]) -> None:
        lines = (msgspec.json.encode(result) + b"\n" for result in self._results(pages))
        for line in outputs.as_lines(self._shaped(lines), self.models, self.shape):
            stream.write(line)
            stream.flush()

    def to_file(self, pages: Iterable[PageLike], output: Path, resume: bool, identity: str) -> None:
        """A run that was stopped goes on only if it has the same `identity`."""
        with closing(Journal(output, identity)) as journal:
            if resume:
                pages = journal.resume(pages, self._count)
            else:
                journal.start()
            for result in self._results(journal.stamped(pages)):
                journal.add(result)
            outputs.write(output, lambda: self._shaped(journal.lines()), self.models, self.shape)
            journal.remove()


def _without_outline(line: bytes) -> bytes:
    """A run that was begun with --sections may be finished without."""
    result = msgspec.json.decode(line)
    result.pop(OUTLINE, None)
    return msgspec.json.encode(result) + b"\n"
