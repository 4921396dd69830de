"""Native calls, in both formats. The model knows of no such calls, so the script makes them."""

import json

import pytest
from turns import PHONE, TYPICAL

MAX_TOKENS = 4
pytestmark = pytest.mark.parametrize("kind", ["openai", "anthropic"])


def test_the_server_takes_a_call_and_its_result_and_its_tokens_are_counted(llama, project, relay, kind):
    project.use_model(relay.url, kind=kind, max_tokens=MAX_TOKENS)
    message, (call, _) = TYPICAL["order-query"]
    relay.script = [call]
    api = project.serve()
    turn = api.say(message)

    _, (request, status, reply) = relay.exchanges
    assert status == 200, reply
    assert turn["answer"]["kind"] == "model"
    assert PHONE not in json.dumps(request)
    assert PHONE[-4:] in json.dumps(request["messages"][-1])
    tokens = api.call(f"conversations/{turn['conversation']}")["tally"]["tokens"]
    assert tokens == {"prompt": llama.prompt_tokens(request, kind), "completion": MAX_TOKENS}


def test_the_server_takes_each_skills_tools(project, relay, kind):
    project.use_model(relay.url, kind=kind, max_tokens=1)
    api = project.serve()
    for skill, (message, _) in TYPICAL.items():
        assert api.say(message)["skills"] == [skill]
        assert relay.exchanges[-1].status == 200, relay.exchanges[-1].reply
    assert len(relay.exchanges) == len(TYPICAL)
