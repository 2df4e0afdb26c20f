"""The Chromium that renders a crawl's pages. It is started anew if it dies or stops answering."""

import asyncio
import os
import shutil
from contextlib import suppress

import anyio
from playwright.async_api import Browser, Playwright, async_playwright

from wrapper.errors import CrawlError

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
MAX_HEAP_MB = 1024  # of one page's scripts; large applications take a few hundred
CLOSE_SECONDS = 10
# The browser has no network of its own: the crawler makes each request for it. What can't be handed
# over, such as a WebSocket or a prefetch, finds no host. The first rule holds for IP addresses too.
OFFLINE = (
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    # WebRTC asks no resolver. Chromium and its headless shell name this switch differently.
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)


def installed_chromium() -> str | None:
    """None stands for Playwright's own."""
    if chosen := os.environ.get("CHROMIUM"):
        return shutil.which(chosen) or chosen
    return next(filter(None, map(shutil.which, NAMES)), None)


class Chromium:
    def __init__(self) -> None:
        self._driver: Playwright | None = None
        self._browser: Browser | None = None
        self._starting = anyio.Lock()
        self._closing: list[asyncio.Task[None]] = []

    async def running(self) -> Browser:
        async with self._starting:
            if self._browser and not self._browser.is_connected():
                self.give_up(self._browser)
            if self._browser is None:
                self._driver = self._driver or await async_playwright().start()
                self._browser = await _launch(self._driver)
            return self._browser

    def give_up(self, browser: Browser) -> None:
        """Its driver goes with it, since either may be the one that failed. The crawl does not wait."""
        if browser is self._browser:
            self._stop()

    def has_lost(self, browser: Browser) -> bool:
        return browser is not self._browser or not browser.is_connected()

    def _stop(self) -> None:
        if self._driver:
            self._closing.append(asyncio.create_task(_stop(self._driver)))
        self._driver = self._browser = None

    async def aclose(self) -> None:
        self._stop()
        await asyncio.gather(*self._closing)


async def _launch(driver: Playwright) -> Browser:
    path = installed_chromium()
    try:
        return await driver.chromium.launch(
            executable_path=path,
            args=[*OFFLINE, "--disable-gpu", f"--js-flags=--max-old-space-size={MAX_HEAP_MB}"],
            chromium_sandbox=not (hasattr(os, "geteuid") and os.geteuid() == 0),  # it won't start as root
            handle_sigint=False,
        )
    except Exception as error:
        if path and os.path.exists(path):
            cause = "its sandbox is not available" if "sandboxing failed" in str(error) else first_line(error)
            problem = f"{path} did not start: {cause}."
        else:
            problem = f"There is no browser at {path}." if path else "Rendering needs a browser."
        raise CrawlError(
            f"{problem} Install Chromium, run 'playwright install chromium', or set CHROMIUM to the path "
            "of one that works."
        ) from error


async def _stop(driver: Playwright) -> None:
    """The driver closes its browser, and kills one that does not answer."""
    with suppress(Exception):
        await driver.stop()


def first_line(error: Exception) -> str:
    """Playwright puts the name of the call before a message, and its log after."""
    return str(error).partition("\n")[0].split(": ", 1)[-1].rstrip(". ")
