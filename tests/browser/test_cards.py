import pytest
from playwright.sync_api import expect
from service import ADDRESS, card_of


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@pytest.mark.parametrize("has_script", [True, False])
def test_an_operator_signs_in_and_approves(service, visitors, has_script):
    run, other = service.refund(250.5), service.refund(300)
    page = visitors.signed_in("ann", "finance", java_script_enabled=has_script)
    page.get_by_role("link", name="250.5").click()
    expect(page.locator(".changes")).to_contain_text("o-1006")
    assert service.written() == []

    press(page, "Approve")
    expect(page.locator(".headline")).to_have_text("Approved by ann")
    assert service.run(run)["status"] == "completed"
    assert service.written() == [{"amount": "250.5"}]
    page.get_by_role("link", name="Next card").click()
    expect(page).to_have_url(card_of(other))


def test_a_rejection_needs_its_reason(service, visitors):
    run = service.refund()
    page = visitors.signed_in("ann", "finance", at=card_of(run))
    press(page, "Reject")
    expect(page.locator("textarea:invalid")).to_be_focused()

    page.get_by_label("Reason").fill("The goods never came back.")
    press(page, "Reject")
    expect(page.locator(".headline")).to_have_text("Rejected by ann")
    expect(page.locator("main")).to_contain_text("The goods never came back.")
    assert service.run(run)["reason"]["kind"] == "rejected"
    assert service.written() == []


def test_an_edit_is_checked_again_and_approved_by_someone_else(service, visitors):
    run = service.refund()
    page = visitors.signed_in("ann", "finance", at=card_of(run))
    page.get_by_role("link", name="Edit the input").click()
    page.get_by_label("amount").fill("-60")
    page.get_by_label("Why").fill("Only the lid was broken.")
    press(page, "Save and check again")
    expect(page.get_by_role("alert")).to_contain_text("amount must be")
    expect(page.locator("[aria-invalid]")).to_have_value("-60")
    expect(page.get_by_label("Why")).to_have_value("Only the lid was broken.")

    page.get_by_label("amount").fill("60.10")
    press(page, "Save and check again")
    edit = page.locator("section", has_text="What was edited")
    expect(edit.locator(".differs td")).to_have_text(["250", "60.10"])
    expect(edit).to_contain_text("Only the lid was broken.")
    expect(page.locator(".write")).to_contain_text("60.10")
    expect(page.get_by_role("button", name="Approve")).to_be_disabled()
    assert service.written() == []

    bob = visitors.signed_in("bob", "finance", at=card_of(run))
    press(bob, "Approve")
    expect(bob.locator(".headline")).to_have_text("Approved by bob")
    assert service.run(run)["status"] == "completed"
    assert service.written() == [{"amount": "60.10"}]


def test_an_edited_postal_code_stays_text(service, visitors):
    run = service.move()
    page = visitors.signed_in("ann", "support", at=f"{card_of(run)}/edit")
    page.get_by_label("postal_code").fill("10001")
    press(page, "Save and check again")
    bob = visitors.signed_in("bob", "support", at=card_of(run))
    press(bob, "Approve")
    expect(bob.locator(".headline")).to_have_text("Approved by bob")
    assert service.run(run)["status"] == "completed"
    assert service.written() == [{"address": ADDRESS | {"postal_code": "10001"}}]


def test_markup_in_an_address_shows_as_text(service, visitors):
    markup = '"></textarea><img src=x onerror=alert(1)><b id=planted>7 Elm</b>'
    run = service.move(street=markup)
    page = visitors.signed_in("ann", "support", "finance")
    # The inbox masks an address, so there the markup is the name of a job.
    service.job = service.token(markup, scope="start")
    service.refund()
    for address in ("/", f"/runs/{run['id']}", f"{card_of(run)}/edit", card_of(run)):
        page.goto(address)
        expect(page.locator("main")).to_contain_text(markup)
        expect(page.locator("#planted, main img")).to_have_count(0)
    street = page.locator(".changes tr", has_text="street")
    expect(street.locator("td")).to_have_text(["12 Mill Lane", markup])


def test_an_open_card_hears_of_a_colleagues_claim(service, visitors):
    run = service.refund()
    ann, bob = (
        visitors.signed_in(name, "finance", at=card_of(run)) for name in ("ann", "bob")
    )
    press(bob, "Claim")
    expect(ann.get_by_text("This has changed since you opened it.")).to_be_visible()


def test_the_loser_of_a_race_is_told_what_happened(service, visitors):
    run = service.refund()
    ann, bob = (
        visitors.signed_in(name, "finance", at=card_of(run)) for name in ("ann", "bob")
    )
    bob.get_by_label("Reason").fill("A duplicate.")
    press(bob, "Reject")
    expect(ann.get_by_text("This has changed since you opened it.")).to_be_visible()

    press(ann, "Approve")
    expect(ann.get_by_role("alert")).to_contain_text("did not count")
    expect(ann.locator(".headline")).to_have_text("Rejected by bob")
    assert service.written() == []
