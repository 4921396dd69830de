import pytest
from pictures import NARROW, furnish, tour
from playwright.sync_api import expect


def test_a_doubt_is_settled_with_a_result(service, visitors):
    service.vouchers.statuses["/issue"] = 502
    run = service.start("voucher", amount=35)
    page = visitors.signed_in("ann", at="/attention")
    expect(page.locator("main")).to_contain_text("voucher.issue answered 502")
    # This tool sends no key, so a search for one would wrongly find nothing.
    expect(page.locator("main")).not_to_contain_text(run["in_doubt"]["key"])
    page.get_by_text("It is there", exact=True).click()
    page.get_by_role("textbox", name="How you know").fill(
        "It is in the voucher system."
    )
    page.get_by_role("button", name="Settle as landed").click()
    expect(page.get_by_role("alert")).to_contain_text("code is required")

    page.locator("[aria-invalid]").fill("0042")
    page.get_by_role("button", name="Settle as landed").click()
    expect(page.locator("h1")).to_contain_text("completed")
    expect(page.locator(".graph svg .node")).to_have_class(
        ["node skipped", "node done", "node done"]
    )
    assert [path for path, _ in service.vouchers.received] == ["/issue", "/post"]
    assert service.run(run)["output"] == {"code": "0042"}


def test_a_write_that_missed_leaves_an_earlier_one_to_acknowledge(service, visitors):
    service.vouchers.statuses["/post"] = 502
    run = service.start("voucher", amount=35)
    page = visitors.signed_in("ann", at="/attention")
    page.get_by_text("It is not there").click()
    page.get_by_role("textbox", name="How you know").fill("No letter was printed.")
    page.get_by_role("button", name="Settle as not landed").click()
    expect(page.locator("h1")).to_contain_text("failed")

    page.get_by_role("link", name="Attention").click()
    expect(page.locator("main")).to_contain_text("voucher.issue")
    page.get_by_role("button", name="Acknowledge").click()
    expect(page.get_by_text("They have been acknowledged.")).to_be_visible()
    assert not service.run(run)["needs_attention"]


def test_a_pause_holds_a_write_until_it_ends(service, visitors):
    page = visitors.signed_in("ann", at="/controls")
    page.get_by_text("Of a tool").click()
    page.get_by_role("combobox", name="Tool").select_option("voucher.issue")
    page.get_by_role("button", name="Pause", exact=True).click()
    expect(page.get_by_text("Writes are paused")).to_be_visible()
    run = service.start("voucher", amount=5)
    assert (run["status"], service.vouchers.received) == ("waiting", [])

    watcher = visitors.signed_in("bob", at=f"/runs/{run['id']}")
    page.get_by_role("button", name="Unpause").click()
    expect(watcher.get_by_text("This has changed")).to_be_visible()
    assert service.run(run)["status"] == "completed"


def test_an_explanation_is_downloaded_as_a_page_that_needs_nothing_else(
    service, visitors, tmp_path
):
    run = service.start("voucher", subject="<img src=x>\u202e", amount=500)
    page = visitors.signed_in("ann", at=f"/runs/{run['id']}")
    page.get_by_role("link", name="Explain").click()
    told = page.locator(".chapter").all_inner_texts()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download as one page").click()
    download.value.save_as(tmp_path / "why.html")

    reader, fetched = visitors.stranger(**NARROW), []
    reader.on("request", lambda request: fetched.append(request.url))
    reader.goto((tmp_path / "why.html").as_uri())
    assert reader.locator(".chapter").all_inner_texts() == told
    assert fetched == [reader.url]
    expect(reader.locator(".gist")).to_contain_text("<img src=x>U+202E")
    # The policy names the style sheet by its hash, so a wrong one would leave the page bare.
    expect(reader.locator(".gist")).to_have_css("border-top-width", "3px")
    width = reader.evaluate("document.documentElement.scrollWidth")
    assert width == NARROW["viewport"]["width"]


@pytest.mark.parametrize("locale", ["en-GB", "zh-CN"])
def test_every_page_fits_a_phone_and_labels_its_fields(service, visitors, locale):
    pages = furnish(service, visitors)
    page = visitors.signed_in("ann", "finance", "support", locale=locale, **NARROW)
    for name in tour(page, pages):
        assert (
            page.evaluate("document.documentElement.scrollWidth")
            == NARROW["viewport"]["width"]
        ), name
        fields = page.locator("input:not([type=hidden]), select, textarea")
        assert fields.evaluate_all(
            "all => all.every(field => field.labels.length === 1)"
        ), name
