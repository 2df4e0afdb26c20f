"""List the hand rules and word lists whose absence changes no output. usage: ablate.py CORPUS...

A rule is a function that answers yes or no, and is switched off by always answering no. A word list is a constant
that holds texts or a pattern, and is switched off by being empty.

Each site and each of tests/cases is read with all rules on, and then with every rule off that has not mattered yet.
If the outputs differ, the rules are halved until those that matter are found. The tests are then run in the same
way, since a rule may be there for input that the corpus lacks. The rules that are left are printed.

A constant that another was built from at import still lives on in that one, so read a rule before you delete it.
"""

import ast
import importlib
import inspect
import json
import os
import pkgutil
import re
import signal
import sys
from collections.abc import Callable, Iterator, MutableMapping
from concurrent.futures import ProcessPoolExecutor
from functools import cache, cached_property, partial
from multiprocessing import Manager, get_context
from pathlib import Path
from time import process_time
from types import ModuleType
from typing import NamedTuple

import lessons
import pytest
import regex
import sites
from _pytest.runner import runtestprotocol
from redesign import redesigned

import wrapper

CORE = ("page", "structure", "match", "content", "extract", "template", "slots", "judges", "learning")
TESTS = Path(__file__).parent.parent / "tests"
CASES = sorted(path.parent for path in TESTS.glob("cases/*/case.json"))
# These are slow, and have the product run in a browser or in other processes, where no rule is switched off.
PASSED_OVER = ("test_browser", "test_crawl", "test_batch")
TEST_SECONDS = 20
PAGES = 3  # new pages of a site; learning takes most of the time
PATIENCE = 4  # a rule matters too if a job takes this many times as long without it
MATCHES_NOTHING = re.compile("(?!)")
CACHED = type(cache(len))

Job = Callable[[], list]
Matter = Callable[[list[str]], bool]  # says whether switching these rules off makes a difference
Needed = MutableMapping[str, str]  # the rules that matter, each with the job that showed it


class Rule(NamedTuple):
    holders: list[tuple[object, str]]  # each module or class that has it, with its name there
    switched_off: object


def answer_no(*arguments: object, **options: object) -> bool:
    return False


@cache
def modules() -> list[ModuleType]:
    names = [found.name for found in pkgutil.walk_packages(wrapper.__path__, "wrapper.")]
    return [importlib.import_module(name) for name in names if not name.endswith("__main__")]


def emptied(constant: object) -> object | None:
    """Return a word list with no words, or None if the constant is no word list."""
    if isinstance(constant, re.Pattern | regex.Pattern):
        return MATCHES_NOTHING
    if type(constant) in (frozenset, set, tuple, list, dict) and all(isinstance(w, str) for w in constant):
        return type(constant)()
    return None


def is_question(statement: ast.stmt) -> bool:
    if not isinstance(statement, ast.FunctionDef) or statement.name.startswith("__"):
        return False
    return statement.returns is not None and ast.unparse(statement.returns) == "bool"


def importers(value: object, name: str) -> list[tuple[object, str]]:
    return [(module, name) for module in modules() if vars(module).get(name) is value]


def rules_in(module: ModuleType) -> Iterator[tuple[str, Rule]]:
    for statement in ast.parse(inspect.getsource(module)).body:
        if is_question(statement):
            yield statement.name, Rule(importers(getattr(module, statement.name), statement.name), answer_no)
        elif isinstance(statement, ast.ClassDef):
            owner = getattr(module, statement.name)
            for method in filter(is_question, statement.body):
                is_property = isinstance(vars(owner)[method.name], property | cached_property)
                switched_off = property(answer_no) if is_property else answer_no
                yield f"{statement.name}.{method.name}", Rule([(owner, method.name)], switched_off)
        elif isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name):
            name = statement.targets[0].id
            constant = getattr(module, name)
            if constant and (switched_off := emptied(constant)) is not None:
                yield name, Rule(importers(constant, name), switched_off)


@cache
def rules() -> dict[str, Rule]:
    core = [module for module in modules() if module.__name__.split(".")[1] in CORE]
    return {f"{module.__name__}.{name}": rule for module in core for name, rule in rules_in(module)}


def forget_answers() -> None:
    """Caches with no bound hold weights and tables, which no rule changes."""
    for module in modules():
        for value in vars(module).values():
            if isinstance(value, CACHED) and value.cache_parameters()["maxsize"]:
                value.cache_clear()


def goes_wrong(is_wrong: Callable[[], bool], seconds: float, names: list[str]) -> bool:
    """Return whether a trial goes wrong, fails or takes too long without these rules.

    It has a process of its own, so that no cache or fixture keeps what was found without a rule.
    """

    def run() -> None:
        forget_answers()
        for name in names:
            for holder, attribute in rules()[name].holders:
                setattr(holder, attribute, rules()[name].switched_off)
        signal.setitimer(signal.ITIMER_VIRTUAL, seconds)  # its signal ends the process
        try:
            sys.exit(is_wrong())
        except Exception:
            sys.exit(1)

    process = get_context("fork").Process(target=run)
    process.start()
    process.join()
    return process.exitcode != 0


def read_case(folder: Path) -> list:
    given = json.loads((folder / "case.json").read_bytes())
    learned = wrapper.learn(folder / "train", given.get("examples"))
    if update := given.get("update"):
        learned = learned.update(folder / update["dir"], update["examples"])
    return [learned.apply(page).to_dict() for page in sorted((folder / "test").iterdir())]


def read_site(site: sites.Site, lesson: lessons.Lesson) -> list:
    learned = wrapper.learn(site.train, **lesson(site))
    pages = [*site.test[:PAGES], redesigned(site.test[0])]
    return [learned.apply(page).to_dict() for page in pages]


def read_alone(site: sites.Site) -> list:
    return [wrapper.read(site.test[0], records=True).to_dict()]


def jobs_in(corpora: list[Path]) -> list[tuple[str, Job]]:
    """The cases come first, and then the sites from the smallest up, since most halving is done early."""
    jobs = [(folder.name, partial(read_case, folder)) for folder in CASES]
    everyone = [site for corpus in corpora for site in sites.load_all(corpus)]
    everyone.sort(key=lambda site: sum(page.stat().st_size for page in site.train))
    for site in everyone:
        jobs.append((f"{site.name}, alone", partial(read_alone, site)))
        for lesson in (lessons.untaught, lessons.examples, lessons.rows):
            if lesson(site) is not None:
                jobs.append((f"{site.name}, {lesson.__name__}", partial(read_site, site, lesson)))
    return jobs


def unproven(names: list[str], needed: Needed) -> list[str]:
    return sorted(set(names) - set(needed.keys()))


def search(names: list[str], matter: Matter, needed: Needed, title: str, surely_matter: bool = False) -> bool:
    """Add to `needed` the rules that matter, and return whether there are any."""
    names = unproven(names, needed)
    if not names:
        return False
    is_known_to_matter = surely_matter and len(names) > 1
    if not (is_known_to_matter or matter(names)):
        return False
    if len(names) == 1:
        needed[names[0]] = title
        print(f"needed: {names[0]} ({title})", file=sys.__stderr__, flush=True)
        return True
    middle = len(names) // 2
    first_half_matters = search(names[:middle], matter, needed, title)
    search(names[middle:], matter, needed, title, surely_matter=not first_half_matters)
    return True


def try_job(needed: Needed, title: str, job: Job) -> None:
    start = process_time()
    try:
        usual = job()
    except wrapper.WrapperError:
        return
    seconds = PATIENCE * (process_time() - start) + 1

    search(list(rules()), partial(goes_wrong, lambda: job() != usual, seconds), needed, title)


class TryTests:
    """A plugin for pytest, which runs each test with the rules off that have not mattered yet."""

    def __init__(self, needed: Needed) -> None:
        self.needed = needed

    def pytest_runtest_protocol(self, item: pytest.Item) -> bool:
        fail_it = partial(goes_wrong, partial(fails, item), TEST_SECONDS)
        if fail_it(unproven(list(rules()), self.needed)) and not fail_it([]):
            search(list(rules()), fail_it, self.needed, item.name, surely_matter=True)
        return True


def fails(test: pytest.Item) -> bool:
    return any(report.failed for report in runtestprotocol(test, log=False))


def try_tests(needed: Needed, files: list[Path]) -> None:
    pytest.main(
        [*map(str, files), "--capture=sys", "-p", "no:terminal", "-o", "addopts="], [TryTests(needed)]
    )


def try_all(needed: Needed, jobs: list[tuple[str, Job]]) -> None:
    files = [path for path in sorted(TESTS.glob("test_*.py")) if not path.name.startswith(PASSED_OVER)]
    workers = os.cpu_count() or 1
    with ProcessPoolExecutor(workers) as pool:
        for done in [pool.submit(try_job, needed, title, job) for title, job in jobs]:
            done.result()
        list(pool.map(partial(try_tests, needed), [files[start::workers] for start in range(workers)]))


def main() -> None:
    jobs = jobs_in(list(map(Path, sys.argv[1:])))
    print(f"{len(rules())} rules, {len(jobs)} jobs", file=sys.stderr, flush=True)
    with Manager() as manager:
        needed = manager.dict()
        try_all(needed, jobs)
        print(*unproven(list(rules()), needed), sep="\n")


if __name__ == "__main__":
    main()
