"""A leaderboard process and a browser, for the benchmarks and the tests."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gradio_client import Client
from playwright.sync_api import Browser, Page, sync_playwright

SPACE = Path(__file__).parents[1] / "space"
_START_SECONDS = 600


class Server:
    """`python space/app.py` on a free loopback port, with its submissions and its log under `folder`."""

    def __init__(
        self, folder: Path, arguments: Sequence[object] = (), environment: Mapping[str, str] | None = None
    ) -> None:
        self.submissions, self.log = folder / "submissions", folder / "server.log"
        self._arguments = [str(argument) for argument in arguments]
        own = {"CCS_SUBMISSIONS_DIR": str(self.submissions), "GRADIO_TEMP_DIR": str(folder / "uploads")}
        self._environment = {**own, **(environment or {})}

    def start(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"
        command = [sys.executable, "-u", str(SPACE / "app.py"), "--port", str(self.port), *self._arguments]
        self.log.unlink(missing_ok=True)
        with self.log.open("wb") as log:
            self.process = subprocess.Popen(command, env=os.environ | self._environment, stdout=log, stderr=log)
        deadline = time.monotonic() + _START_SECONDS
        while b"Running on local URL" not in self.log.read_bytes():
            if self.process.poll() is not None or time.monotonic() > deadline:
                self.kill()
                raise RuntimeError(f"the leaderboard did not start:\n{self.log.read_text()}")
            time.sleep(0.2)

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def client(self, **options: Any) -> Client:
        return Client(self.url, verbose=False, analytics_enabled=False, httpx_kwargs={"timeout": 120}, **options)

    def __enter__(self) -> "Server":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()


@contextmanager
def chromium() -> Iterator[Browser]:
    """The system's Chromium, or else Playwright's own."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("chromium-browser")
        )
        yield browser
        browser.close()


def new_page(browser: Browser, width: int = 1360, height: int = 900, **options: Any) -> Page:
    """A page that can reach nothing but this machine's loopback."""
    page = browser.new_page(viewport={"width": width, "height": height}, **options)
    page.route(
        lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1:"), lambda route: route.abort()
    )
    return page
