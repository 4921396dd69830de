from playwright.sync_api import expect
from service import card_of


def row_of(page, run):
    return page.locator(f"#card-{run['approvals'][0]['id']}")


def test_the_keyboard_moves_claims_and_opens(service, visitors):
    first, second, third = (service.refund(amount) for amount in (210, 220, 230))
    page = visitors.signed_in("ann", "finance")
    for key in "cjjjk":
        page.keyboard.press(key)
    expect(row_of(page, second).locator(".main")).to_be_focused()

    page.keyboard.press("c")
    expect(row_of(page, second).get_by_role("button")).to_have_text("Release")
    claims = [
        service.run(run)["approvals"][0]["claim"] for run in (first, second, third)
    ]
    assert [claim and claim["by"] for claim in claims] == [None, "ann", None]

    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Claim or release")
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    expect(page).to_have_url(card_of(second))


def test_typing_in_the_search_is_not_taken_for_keys(service, visitors):
    service.refund()
    page = visitors.signed_in("ann", "finance")
    page.keyboard.type("/jkc")
    expect(page.get_by_role("searchbox")).to_have_value("jkc")


def test_cards_come_and_go_and_no_row_moves(service, visitors):
    gone, kept = service.refund(210), service.refund(220)
    page = visitors.signed_in("ann", "finance")
    page.keyboard.type("jj")
    place = row_of(page, kept).bounding_box()

    sooner = service.start("voucher", amount=150)
    service.command("pause", "--tool", "payment.refund")
    other = visitors.signed_in("bob", "finance", at=card_of(gone))
    other.get_by_role("button", name="Approve").click()
    expect(row_of(page, sooner)).to_be_visible()
    expect(row_of(page, gone)).to_have_attribute("data-gone", "No longer in this list")
    expect(page.get_by_text("Writes are paused")).to_be_visible()
    assert row_of(page, kept).bounding_box() == place
    expect(row_of(page, kept).locator(".main")).to_be_focused()

    page.keyboard.press("r")
    expect(page.locator(".row b")).to_have_text(["voucher", "refund"])
    expect(row_of(page, kept).locator(".main")).to_be_focused()


def test_a_first_card_arrives_in_an_empty_inbox(service, visitors):
    page = visitors.signed_in("ann", "finance")
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    expect(row_of(page, service.refund())).to_be_visible()
    expect(page.get_by_text("Nothing is waiting")).to_be_hidden()


def test_an_inbox_says_when_its_sign_in_has_ended(service, visitors):
    page = visitors.signed_in("ann", "finance")
    service.command("token", "revoke", "ann")
    expect(page.get_by_text("Your sign-in has ended.")).to_be_visible()
