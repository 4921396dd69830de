"""Chromium, and people who use the console in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from playwright.sync_api import (
    Browser,
    BrowserContext,
    ConsoleMessage,
    Page,
    sync_playwright,
)
from service import Service

WATCH_POLICY = """
addEventListener("securitypolicyviolation", (event) => reportError(new Error(event.violatedDirective)));
"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


class Visitors:
    """Each has a browser of their own. `faults` gathers script errors and breaches of the policy."""

    def __init__(self, browser: Browser, service: Service) -> None:
        self.browser, self.service = browser, service
        self.contexts: list[BrowserContext] = []
        self.faults: list[str] = []

    def stranger(self, **options: Any) -> Page:
        context = self.browser.new_context(base_url=self.service.url, **options)
        self.contexts.append(context)
        context.add_init_script(WATCH_POLICY)
        page = context.new_page()
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("console", self.note)
        return page

    def signed_in(self, name: str, *roles: str, at: str = "/", **options: Any) -> Page:
        page = self.stranger(**options)
        page.goto(at)
        page.locator("[name=token]").fill(self.service.token(name, *roles))
        page.locator("[name=token]").press("Enter")
        page.wait_for_url(at)
        return page

    def note(self, message: ConsoleMessage) -> None:
        # A refused form has a 4xx status, which Chromium logs. The tests look at those themselves.
        if (
            message.type == "error"
            and "responded with a status of 4" not in message.text
        ):
            self.faults.append(message.text)

    def close(self) -> None:
        for context in self.contexts:
            context.close()
