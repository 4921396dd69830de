import pytest
from playwright.sync_api import expect
from service import card_of


def sign_on(service, page, account, at="/"):
    service.add_single_sign_on()
    page.goto(at)
    link = page.get_by_role("link", name="Use single sign-on")
    for _ in range(100):
        if link.count():
            break
        page.wait_for_timeout(200)
        page.reload()
    link.click()
    page.get_by_role("button", name=account).click()


def test_a_real_provider_gives_the_name_and_roles_that_approve(service, visitors):
    run, page = service.refund(), visitors.stranger()
    sign_on(service, page, "finance", at=card_of(run))
    expect(page).to_have_url(card_of(run))
    page.get_by_role("button", name="Approve").click()
    expect(page.locator(".headline")).to_have_text("Approved by finance@example.com")
    assert service.run(run)["status"] == "completed"


@pytest.mark.parametrize(
    ("account", "told"),
    [
        ("unverified", "not verified"),
        ("visitor", "does not allow"),
        ("decline", "did not sign you in"),
    ],
)
def test_a_real_provider_lets_nobody_else_in(service, visitors, account, told):
    page = visitors.stranger()
    sign_on(service, page, account)
    expect(page.get_by_role("alert")).to_contain_text(told)
    page.goto("/")
    expect(page).to_have_url("/sign-in")


def test_signing_out_ends_the_session_and_a_language_is_remembered(visitors):
    page = visitors.signed_in("ann", locale="zh-CN")
    expect(page.locator("h1")).to_have_text("待审批")
    assert page.evaluate("document.cookie") == ""
    page.get_by_role("button", name="English").click()
    expect(page.locator("h1")).to_have_text("Inbox")

    page.locator(".account summary").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("status")).to_have_text("You have signed out.")
    page.goto("/runs")
    expect(page.locator("h1")).to_have_text("Sign in")
