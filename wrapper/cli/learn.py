from pathlib import Path
from typing import Any

import click

from wrapper.cli import options


@click.command()
@options.pages_argument
@click.option("-o", "--output", type=options.FILE, help="Save the wrapper here.")
@click.option(
    "--examples", "examples_file", type=options.FILE, help="A JSON file with the values that you want."
)
@click.option(
    "-e",
    "--example",
    "values",
    multiple=True,
    metavar="NAME=VALUE",
    type=options.ASSIGNMENT,
    help="A value on the first page. Repeat a name for a list; give no value for an absent one.",
)
@click.option(
    "--update",
    type=options.FILE,
    metavar="WRAPPER",
    help="Take the pages into this wrapper and keep its names. With examples, only the fields that they "
    "name change. It is saved in place, unless -o is given.",
)
@options.schema_options
@click.option("--known", type=options.FILE, help="Rows that are mostly right, as CSV, .xlsx or JSON.")
@click.option("--key", metavar="COLUMN", help="The known rows' column with each page's address or file name.")
@click.option("--kind", metavar="KIND", help="Find the standard fields of an article, product or recipe.")
@click.option(
    "--like",
    multiple=True,
    type=options.FILE,
    metavar="WRAPPER",
    help="Find the fields that this wrapper was taught on another site. Repeatable.",
)
@options.choose_option
@click.option("--content", is_flag=True, help="With examples, read the main text too.")
@click.option("--name", help="The wrapper's name in results.  [default: the output's file name]")
@click.option("--json", "as_json", is_flag=True, help="Print what was learned as JSON, for programs.")
@options.only_option
@options.encoding_option
@options.credential_options
def learn(
    pages: tuple[str, ...],
    output: Path | None,
    examples_file: Path | None,
    values: tuple[tuple[str, str], ...],
    update: Path | None,
    schema: Path | None,
    fields: tuple[str, ...],
    known: Path | None,
    key: str | None,
    kind: str | None,
    like: tuple[Path, ...],
    choose: str | None,
    content: bool,
    name: str | None,
    as_json: bool,
    only: tuple[str, ...],
    encoding: str | None,
) -> None:
    """Learn a wrapper from pages of one template.

    One page is a start; five to twenty varied ones show more of what is optional. Without
    examples, all the data is found; with them, only the fields that they name.

    \b
      wrapper learn samples/ -o films.json
      wrapper learn samples/ -e title=Dune -e tags=sf -e tags=epic -o books.json
      wrapper learn samples/ --field title --field price -o shop.json
      wrapper learn samples/ --choose 'llm -m MODEL' -o shop.json
      wrapper learn samples/ --known export.csv --key url -o shop.json
      wrapper learn samples/ --like books.json -o other-books.json
      wrapper learn odd.html samples/ -e pages=128 --update books.json
    """
    from wrapper import api
    from wrapper.cli.pages import can_be_read_once, find_pages
    from wrapper.report.as_data import as_data
    from wrapper.report.tables import describe, describe_agreement

    if update and (kind or like):
        raise click.UsageError("--update keeps a wrapper's fields, so it can't take --kind or --like.")
    if update and any((schema, fields, known, key)):
        raise click.UsageError("--update keeps a wrapper's fields, so it can't take a schema or known rows.")
    if choose is not None and any((update, examples_file, values, schema, fields, known, kind, like)):
        raise click.UsageError(
            "--choose picks the columns of a new wrapper, so give no other way to say them."
        )
    if output:
        options.refuse_page_as_wrapper(output)
        options.refuse_overwriting(output, examples_file, schema, known, *like, *pages)
    found, examples = find_pages(pages, encoding, only), _examples(examples_file, values)
    if update:
        old, piped = api.load(update), list(found) if can_be_read_once(pages) else None
        learned, output = old.update(piped or found, examples), output or update
        for version in (learned._model, *learned._model.earlier):
            version.name = name or learned.name
        differences = list(old.diff(learned, piped or find_pages(pages, encoding, only)))
    else:
        learned = api.learn(
            found,
            examples,
            name=name or (output.stem if output else "wrapper"),
            content=content,
            kind=kind,
            like=like,
            schema=options.schema_of(schema, fields),
            known=known,
            key=key,
            choose=options.judge_of(choose),
        )
    if output:
        learned.save(output)
    if as_json:
        said = {
            "warnings": learned.warnings,
            "confidence": learned.confidence,
            "agreement": learned.agreement,
        }
        click.echo(
            options.as_json(as_data(learned._model) | said | ({"changes": differences} if update else {}))
        )
    else:
        options.display(describe(learned._model, None if update else learned.confidence))
        options.display(describe_agreement(learned.agreement))
        if update:
            options.show_differences(differences)
    options.warn(learned.warnings)
    options.say(f"Saved {output}." if output else "Nothing was saved. Add -o FILE.json to keep this wrapper.")


def _examples(file: Path | None, values: tuple[tuple[str, str], ...]) -> dict[Any, Any] | None:
    from wrapper.learning.from_examples.examples import read_examples

    examples: dict[Any, Any] = dict(read_examples(file)) if file else {}
    for name in dict(values):
        texts = [text for other, text in values if other == name]
        examples.setdefault(0, {})[name] = texts if len(texts) > 1 else texts[0] or None
    return examples if file or values else None
