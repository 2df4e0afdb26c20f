"""Values and tables as Jupyter shows them."""

from collections.abc import Sequence
from typing import Any

TEMPLATE = """\
<div class="tex2jax_ignore mathjax_ignore">
<p><b>{{ title }}</b></p>
{% for note in notes %}<p>{{ note }}</p>{% endfor %}
{% for caption, header, rows in tables if rows %}
<table>
<caption style="text-align: left; caption-side: top">{{ caption }}</caption>
{% if header %}<tr>
{% for name in header %}<th style="text-align: left">{{ name }}</th>{% endfor %}
</tr>{% endif %}
{% for row in rows %}<tr>
{% for cell in row %}<td style="text-align: left">{{ cell | truncate(160) }}</td>{% endfor %}
</tr>{% endfor %}
</table>
{% endfor %}
</div>
"""

Table = tuple[str, list[str], list[list[str]]]  # a caption, a header and rows


def tables_html(title: str, notes: Sequence[str], tables: Sequence[Table]) -> str:
    from jinja2 import Template

    return str(Template(TEMPLATE, autoescape=True).render(title=title, notes=notes, tables=tables))


def in_words(value: Any) -> str:
    if value is None or value == []:
        return "(absent)"
    if isinstance(value, dict):
        return " ".join(in_words(inner) for inner in value.values() if inner is not None)
    return " | ".join(map(in_words, value)) if isinstance(value, list) else str(value)
