from playwright.sync_api import expect


def test_a_denial_is_followed_from_the_skills_to_its_rule(service, visitors):
    service.talk("where is order o-1004")
    service.talk("where is order o-2001 <img src=x onerror=alert(1)>")
    page = visitors.signed_in("ann", at="/runs")
    page.get_by_role("link", name="Skills").click()
    never = page.locator("section", has_text="Skills never triggered")
    expect(never).to_contain_text("refund")
    expect(never).not_to_contain_text("order-query")

    page.get_by_role("link", name="Conversations with a denial").click()
    expect(page.locator(".row")).to_have_count(1)
    page.locator(".row a").click()
    expect(page.locator(".said").first).to_contain_text("<img src=x")
    expect(page.locator("main img")).to_have_count(0)
    expect(page.locator(".trouble")).to_contain_text("caller.subject is false")
    owner = page.locator("details.data dd", has_text="c-200")
    expect(owner).to_be_hidden()
    page.locator("details.data summary").click()
    expect(owner).to_be_visible()
