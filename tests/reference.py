"""Prints the command reference. `make reference` saves it."""

import click

from wrapper.cli import main


def reference():
    top = click.Context(main, info_name="wrapper", terminal_width=100, help_option_names=["-h", "--help"])
    parts = ["# Commands\n\nThis is what `wrapper COMMAND --help` prints.\n"]
    for name, command in main.commands.items():
        text = command.get_help(click.Context(command, top, name))
        parts.append(f"## {name}\n\n```text\n{text}\n```\n")
    return "\n".join(parts)


if __name__ == "__main__":
    print(reference(), end="")
