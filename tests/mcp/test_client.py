import pytest
from mcp.types import ElicitResult

pytestmark = pytest.mark.anyio

REFUND = ("propose_refund", {"order_id": "o-1006", "amount": 300})


def customer(shown, **answer):
    async def elicit(_context, form):
        shown.append(form.message)
        return ElicitResult(**answer)

    return elicit


async def test_a_query_gives_the_customers_own_order_masked(shopfront):
    async with shopfront.connect() as client:
        assert "cannot change, confirm or approve" in client.instructions
        tools = {tool.name: tool for tool in (await client.list_tools()).tools}
        assert tools["order_query"].annotations.read_only_hint
        skill = await client.call_tool("load_skill", {"name": "order-query"})
        assert "# Skill: order-query" in skill.content[0].text
        order = (await client.call_tool("order_query", {"order_id": "o-1004"})).structured_content
        assert order["status"] == "shipped" and order["phone"].startswith("***")
        assert (await client.call_tool("order_query", {"order_id": "o-2001"})).is_error


async def test_a_refund_is_confirmed_by_the_customer_approved_by_finance_and_paid_once(shopfront):
    shown = []
    agrees = customer(shown, action="accept", content={"agree": True})
    async with shopfront.connect(elicitation_callback=agrees) as client:
        assert (await client.call_tool(*REFUND)).structured_content["standing"] == "awaits_approval"
        assert 'It will write payment.refund:\n- amount: 300\n- order_id: "o-1006"' in shown[0]
        assert shopfront.ledger() == []
        [card] = shopfront.ask("approvals", "list", "--role", "finance")
        approve = ["approvals", "approve", card["id"], "--digest", card["digest"]]
        assert shopfront.ask(*approve, "--as", "finance-1", "--role", "finance")["status"] == "completed"
        [proposal] = (await client.call_tool("list_proposals")).structured_content["proposals"]
        assert (proposal["standing"], proposal["output"]["amount"]) == ("completed", 300)
    async with shopfront.connect(elicitation_callback=agrees) as client:
        assert (await client.call_tool(*REFUND)).structured_content == proposal
    [paid] = shopfront.ledger()
    assert (paid["action"], paid["order_id"], paid["body"]["amount"], len(shown)) == ("refund", "o-1006", 300, 1)


async def test_without_elicitation_it_waits_for_a_client_that_can_ask(shopfront):
    async with shopfront.connect() as client:
        result = await client.call_tool(*REFUND)
        assert result.structured_content["standing"] == "awaits_confirmation"
        assert "must confirm this through" in result.content[1].text
    async with shopfront.connect(elicitation_callback=customer([], action="decline")) as client:
        declined = (await client.call_tool(*REFUND)).structured_content
    assert (declined["run"], declined["standing"]) == (result.structured_content["run"], "refused")
    assert shopfront.ledger() == []
