"""Thin commands over the library. Each imports what it needs when it runs, so that `--help` is quick."""

import os
import sys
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
from wrapper.errors import WrapperError
from wrapper.report.safe import printable


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use, not of the alphabet

    def invoke(self, ctx: click.Context) -> Any:
        try:
            try:
                return super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except WrapperError as error:
            raise click.ClickException(printable(str(error), keep="\n")) from error
        except OSError as error:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python flushes again at exit
            if isinstance(error, BrokenPipeError):  # as after `| head`
                ctx.exit(0)
            raise click.ClickException(
                printable(f"{error.filename or 'Output'}: {error.strerror}.")
            ) from error


@click.group(
    cls=_Commands,
    commands=[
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
      wrapper learn samples/ -o films.json
      wrapper apply films.json pages/ -o films.jsonl
    """
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors="replace")  # a legacy terminal can't show every page's text
