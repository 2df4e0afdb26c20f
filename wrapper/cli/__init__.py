"""Thin commands over the library. Each imports what it needs when it runs, so that `--help` is quick."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from wrapper.cli.apply import apply
from wrapper.cli.build import build, decisions
from wrapper.cli.changes import changes
from wrapper.cli.check import check
from wrapper.cli.cluster import cluster
from wrapper.cli.crawl import crawl
from wrapper.cli.diff import diff
from wrapper.cli.edit import edit, show
from wrapper.cli.highlight import highlight
from wrapper.cli.learn import learn
from wrapper.cli.read import read
from wrapper.cli.scrape import scrape
from wrapper.errors import WrapperError
from wrapper.report.safe import printable


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except WrapperError as error:
        raise click.ClickException(printable(str(error), keep="\n")) from error
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again at exit
        if isinstance(error, BrokenPipeError):  # as after `| head`
            raise click.exceptions.Exit(0) from error
        if error.errno == errno.EBADF:
            raise click.ClickException("Standard output is closed. Send it to a file or a pipe.") from error
        raise click.ClickException(printable(f"{error.filename or 'Output'}: {error.strerror}.")) from error


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # Python gives None for a stream that was closed, as by `>&-`. Results must not vanish unnoticed,
        # so the stand-in for standard output refuses to be written to.
        for name, flags in (("stdin", os.O_RDONLY), ("stdout", os.O_RDONLY), ("stderr", os.O_WRONLY)):
            if getattr(sys, name) is None:
                descriptor = os.open(os.devnull, flags)
                os.set_inheritable(descriptor, True)
                setattr(sys, name, os.fdopen(descriptor, "r" if name == "stdin" else "w"))
        # A wildcard may be part of an address pattern or a regex. Those for files are expanded later.
        kwargs["windows_expand_args"] = False
        return super().main(*args, **kwargs)

    def make_context(self, *args: Any, **kwargs: Any) -> click.Context:
        with _plain_errors():  # --help and --version write here
            return super().make_context(*args, **kwargs)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors():
            return super().invoke(ctx)


@click.group(
    cls=_Commands,
    commands=[
        scrape,
        learn,
        apply,
        diff,
        show,
        edit,
        decisions,
        build,
        check,
        changes,
        highlight,
        cluster,
        read,
        crawl,
    ],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="wrapper-induction")
def main() -> None:
    """Learn a site's template from a few of its pages, then extract the data from all the others.

    \b
      wrapper scrape https://shop.example.test/tents/ -o tents.csv
      wrapper learn samples/ -o films.json
      wrapper apply films.json pages/ -o films.jsonl
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a legacy terminal can't show every page's text
