"""Makes docs/card.png, and a picture of every page, wide and narrow, in both languages."""

from collections.abc import Iterator
from typing import Any

from playwright.sync_api import Page
from service import ROOT, Service, card_of, running
from visitors import Visitors, chromium

PICTURES = ROOT / "target/pictures"
WIDE = {"viewport": {"width": 1280, "height": 800}}
NARROW = {"viewport": {"width": 360, "height": 740}}
LOOKS: dict[str, dict[str, Any]] = {
    "wide-en": {**WIDE, "locale": "en-GB"},
    "wide-zh": {**WIDE, "locale": "zh-CN", "color_scheme": "dark"},
    "narrow-en": {**NARROW, "locale": "en-GB", "color_scheme": "dark"},
    "narrow-zh": {**NARROW, "locale": "zh-CN"},
}


def furnish(service: Service, visitors: Visitors) -> dict[str, str]:
    """Gives the service some of everything, and names the pages on which that shows."""
    move, refund, pair = (
        service.move(),
        service.refund(),
        service.start("voucher", amount=150),
    )
    disguised = "c-1\u202e00     <b>" + "x" * 80 + "\u200b\u2060" * 12 + "end"
    hostile = service.start("voucher", subject=disguised, amount=500)
    cancel = service.start("cancel-order", order_id="o-1003")
    paid = service.refund(260)
    service.start("refund", order_id="o-1007")
    service.start("refund", order_id="o-2002")
    service.start("refund", order_id="o-1005", amount=12.5)
    service.vouchers.statuses["/post"] = 400
    service.start("voucher", amount=20)
    service.vouchers.statuses["/issue"] = 502
    doubt = service.start("voucher", subject="c-200", amount=35)
    colleague = visitors.signed_in("finance-2", "finance", "support")
    for run, button in ((pair, "Approve"), (paid, "Approve"), (cancel, "Claim")):
        colleague.goto(card_of(run))
        colleague.locator("textarea").fill(
            "The courier confirms that the parcel was damaged."
        )
        with colleague.expect_navigation():
            colleague.get_by_role("button", name=button).click()
    service.talk("tell me a joke " + "x" * 200, subject=disguised)
    trace = service.talk(
        "where is order o-1004",
        "查订单 o-2001",
        "tell me a joke",
        "I want a refund for o-1007",
        "10",
    )
    service.add_canary()
    service.command(
        "pause", "--tool", "order.set_invoice", "--comment", "The tax office is down."
    )
    return {
        "inbox": "/",
        "inbox-empty": "/?search=nothing",
        "card-address": card_of(move),
        "card-refund": card_of(refund),
        "card-pair": card_of(pair),
        "card-hostile": card_of(hostile),
        "card-cancel": card_of(cancel),
        "card-closed": card_of(paid),
        "edit": f"{card_of(move)}/edit",
        "attention": "/attention",
        "runs": "/runs",
        "run-waiting": f"/runs/{cancel['id']}",
        "run-doubt": f"/runs/{doubt['id']}",
        "explanation": f"/runs/{paid['id']}/explanation",
        "explanation-hostile": f"/runs/{hostile['id']}/explanation",
        "conversations": "/conversations",
        "trace": trace,
        "skills": "/skills",
        "overview": "/overview",
        "controls": "/controls",
        "missing": "/nowhere",
    }


def tour(page: Page, pages: dict[str, str]) -> Iterator[str]:
    """Stops at each page, and at states that have no address."""
    for name, address in pages.items():
        page.goto(address)
        yield name
    page.goto(pages["edit"])
    page.locator('[name="text:address.country"]').fill("usa")
    with page.expect_navigation():
        page.locator("main button.primary").click()
    yield "edit-refused"
    page.goto(pages["run-doubt"])
    page.locator(".choice summary").first.click()
    page.locator(".account summary").click()
    yield "settle"
    page.goto("/")
    page.keyboard.press("?")
    yield "keys"
    page.context.clear_cookies()
    page.goto("/")
    yield "sign-in"


def main() -> None:
    with running() as service, chromium() as browser:
        visitors = Visitors(browser, service)
        size = {"width": 1100, "height": 797}
        card = card_of(service.move("o-1002", street="48 Harbor Street"))
        visitors.signed_in("support-1", "support", at=card, viewport=size).screenshot(
            path=ROOT / "docs/card.png"
        )
        pages = furnish(service, visitors)
        for look, options in LOOKS.items():
            page = visitors.signed_in("finance-1", "finance", "support", **options)
            for name in tour(page, pages):
                # A window as tall as the page, or the banner at its foot would cross the picture.
                window = options["viewport"]
                page.set_viewport_size(
                    window | {"height": page.evaluate("document.body.scrollHeight")}
                )
                page.screenshot(path=PICTURES / f"{name}-{look}.png")
                page.set_viewport_size(window)


if __name__ == "__main__":
    main()
