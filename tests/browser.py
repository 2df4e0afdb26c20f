"""Chromium, and the steps that the browser tests share."""

import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from wrapper.crawling.browser import installed_chromium

# The texts of a document whose contrast with the backgrounds behind them is under 4.5:1.
FAINT_TEXTS = """(body) => {
    const channels = (colour) => colour.match(/[\\d.]+/g).map(Number);
    const light = (rgb) => rgb.map((each) => each / 255).map((each) => each <= 0.04045 ? each / 12.92 : ((each + 0.055) / 1.055) ** 2.4)
        .reduce((sum, each, at) => sum + each * [0.2126, 0.7152, 0.0722][at], 0.05);
    const ground = (element) => {
        if (!element) return [255, 255, 255];
        const [r, g, b, alpha = 1] = channels(getComputedStyle(element).backgroundColor);
        return ground(element.parentElement).map((under, at) => under + ([r, g, b][at] - under) * alpha);
    };
    const hasText = (element) => [...element.childNodes].some((node) => node.data?.trim()) && element.checkVisibility();
    return [...body.querySelectorAll("*")].filter(hasText).filter((element) => {
        const both = [light(channels(getComputedStyle(element).color).slice(0, 3)), light(ground(element))];
        return Math.max(...both) / Math.min(...both) < 4.5;
    }).map((element) => element.textContent);
}"""


@contextmanager
def chromium():
    if not installed_chromium():
        pytest.skip("no browser: install Chromium, or set CHROMIUM to its path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed_chromium())


@contextmanager
def new_tab(browser):
    tab = browser.new_page(viewport={"width": 1280, "height": 720})
    faults = []
    tab.on("pageerror", lambda fault: faults.append(fault))
    yield tab
    tab.close()
    assert faults == []


def settle(tab):
    expect(tab.locator("body")).to_have_attribute("aria-busy", "false", timeout=60_000)


def press(tab, *keys):
    for key in keys:
        tab.keyboard.press(key)
        settle(tab)


def show_report(tab, run, *arguments):
    run("diff", *arguments, "-o", "report.html")
    tab.goto(Path("report.html").absolute().as_uri())
    settle(tab)
    return tab.frame_locator("#first")


@contextmanager
def highlighter(tab, *arguments):
    command = [sys.executable, "-m", "wrapper", "highlight", *arguments, "-o", "w.json", "--no-browser"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            tab.goto(next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line))))
            settle(tab)
            yield tab.frame_locator("#first")
        finally:
            process.kill()


def value(tab, name):
    """A field's cell in the panel."""
    return tab.locator(f"#values .fields tr:has(th > div:text-is('{name}')) td")


def table(tab, name):
    """The texts of a list's cells, row by row."""
    rows = tab.get_by_role("grid", name=name, exact=True).locator("tbody tr")
    return [row.locator("td").all_text_contents() for row in rows.all()]


def faint_texts(tab):
    return [text for frame in tab.frames for text in frame.locator("body").evaluate(FAINT_TEXTS)]
