"""The HTML templates, with everything in them escaped."""

from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup


@cache
def asset(name: str) -> Markup:
    return Markup(files("wrapper.report").joinpath("static", name).read_text("utf-8"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("wrapper.report"), autoescape=True, undefined=StrictUndefined
    )
    environment.globals["asset"] = asset
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    return environment


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(values)


def fetch_policy(remote: bool) -> str:
    """What a page may load: nothing, or with `remote` its styles, fonts and images."""
    hosts = " http: https:" * remote
    return (
        f"default-src 'none'; style-src 'unsafe-inline'{hosts}; img-src data:{hosts}; font-src data:{hosts}; "
        "form-action 'none'; base-uri 'none'"
    )
