import ast
from graphlib import TopologicalSorter

from pages import ROOT

LAYERS = """errors files majority notebook part similarity page values sources structure model match meaning content extract template slots
judges applying learning decisions batch crawling scraping report api highlight cli""".split()
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "wrapper").rglob("*.py")
}


def imported_by(module):
    """Imports inside functions count too."""
    for node in ast.walk(ast.parse(MODULES[module].read_text("utf-8"))):
        if isinstance(node, ast.ImportFrom) and node.module.split(".")[0] == "wrapper":
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


def test_a_package_imports_only_those_below_it():
    def layer(module):
        return LAYERS.index(module.split(".")[1])

    inner = [module for module in MODULES if module not in ("wrapper", "wrapper.__main__")]
    assert [(a, b) for a in inner for b in imported_by(a) if layer(b) > layer(a)] == []


def test_no_modules_import_each_other_in_a_circle():
    order = TopologicalSorter({module: set(imported_by(module)) for module in MODULES}).static_order()
    assert set(order) == set(MODULES)
