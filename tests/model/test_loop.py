"""The real model, held to a JSON Schema.

Its words depend on the CPU and on today's date, which is in the prompt. So a test that needs a
sensible step offers a few messages, and one must lead to it.
"""

import json

import pytest
from turns import PHONE, TYPICAL


@pytest.fixture(autouse=True)
def by_schema(project, relay):
    project.use_model(relay.url, kind="openai", calls="schema", max_tokens=128)


def written(exchange):
    return exchange.reply["choices"][0]["message"]["content"]


@pytest.mark.parametrize("skill", TYPICAL)
def test_the_server_holds_the_model_to_each_skills_tools(project, relay, skill):
    message, (call, *_) = TYPICAL[skill]
    # A model this small may go round and round, so the script ends the turn after its first step.
    relay.script = [None, '{"say": "Done."}']
    turn = project.chat().say(message)

    print(message, written(relay.exchanges[0]))
    assert turn["skills"] == [skill]
    assert not any(PHONE in json.dumps(exchange.request) for exchange in relay.exchanges)
    # The start is enough, since a reply may be cut off.
    names = (call.name, "order_list", "load_skill", "read_reference")
    starts = ('{"say":"', *(f'{{"call":"{name}","with":{{' for name in names))
    assert "".join(written(relay.exchanges[0]).split()).removeprefix("```json").startswith(starts)
    assert {entry["action"] for entry in project.ledger()} <= {"transfer"}


def test_an_order_is_looked_up_and_put_into_words(project, relay):
    """As a guest, who gets only the status: over a whole order this model rambles until it is cut off."""
    for message in ("Where is my order o-1004?", "Has order o-1004 shipped?", "Track order o-1004"):
        relay.exchanges.clear()
        turn = project.chat("guest").say(message)
        print(message, *map(written, relay.exchanges), turn["answer"])
        if turn["answer"]["kind"] == "model" and len(relay.exchanges) > 1:
            break
    else:
        pytest.fail("no message led to a call and then an answer")

    first, second, *_ = relay.exchanges
    assert json.loads(written(first)) == {"call": "order_query", "with": {"order_id": "o-1004"}}
    assert '{"status":"shipped"}' in second.request["messages"][-1]["content"]
    assert turn["answer"]["text"] == json.loads(written(relay.exchanges[-1]))["say"].strip()


def test_a_refund_that_the_model_proposes_is_paid_once_the_customer_agrees(project):
    for message in (
        "I want a refund of $20 for order o-1005",
        "I want a refund for order o-1005. The amount is 20.",
        "Refund order_id o-1005, amount 20",
    ):
        chat = project.chat()
        turn = chat.say(message)
        print(message, turn["answer"])
        assert project.ledger() == []
        if turn["confirmations"]:
            break
    else:
        pytest.fail("no message led to a proposal")

    (asked,) = turn["confirmations"]
    assert asked["confirmation"]["input"] == {"order_id": "o-1005", "amount": 20}
    chat.say("yes")
    (entry,) = project.ledger()
    assert (entry["action"], entry["order_id"], entry["body"]) == ("refund", "o-1005", {"amount": 20})


def test_a_reply_that_is_cut_off_gives_the_fallback(project, relay):
    project.use_model(relay.url, kind="openai", calls="schema", max_tokens=3)
    turn = project.chat().say(TYPICAL["refund"].message)

    (exchange,) = relay.exchanges
    assert exchange.reply["usage"]["completion_tokens"] == 3
    assert (turn["answer"]["kind"], turn["confirmations"]) == ("fallback", [])
