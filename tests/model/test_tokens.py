"""Prompt tokens, beside one prompt that holds every skill. The replies are scripted, and llama.cpp counts."""

import re
import subprocess
import sys
from statistics import mean

from project import ROOT
from turns import TYPICAL

LOADERS = {"load_skill", "read_reference"}


def record(project, relay):
    """By skill: the requests of one whole turn."""
    project.use_model(relay.url, kind="openai")
    api, turns = project.serve(), {}
    for skill, (message, steps) in TYPICAL.items():
        relay.script, relay.exchanges = list(steps), []
        turn = api.say(message)
        assert turn["skills"][0] == skill
        assert turn["answer"]["kind"] in ("model", "run")
        assert len(relay.exchanges) == len(steps)
        turns[skill] = [exchange.request for exchange in relay.exchanges]
    return turns


def sections(request):
    """The system prompt's parts, by their headings."""
    parts = re.split(r"\n\n(?=# |Loaded skills: )", request["messages"][0]["content"])
    return {part.partition("\n")[0]: part for part in parts}


class Everything:
    """Every skill's text and each tool once, with no index and nothing that loads a skill or a file."""

    def __init__(self, project, turns):
        parts, self.tools = {}, {}
        for first, *_ in turns.values():
            parts |= sections(first)
            for tool in first["tools"]:
                self.tools.setdefault(tool["function"]["name"], tool)
        files = re.compile(r"\n\nFiles for `read_reference`:.*", re.DOTALL)
        texts = [files.sub("", text) for title, text in parts.items() if title.startswith("# Skill: ")]
        assert len(texts) == len(TYPICAL)
        for file in sorted(project.folder.rglob("SKILL.md")):
            if file.parent.name not in TYPICAL:
                body = file.read_text(encoding="utf-8").split("---\n", 2)[2]
                texts.append(f"# Skill: {file.parent.name}\n{body.strip()}")
        texts += [file.read_text().strip() for file in project.folder.glob("skills/**/references/*")]
        last_line = next(reversed(parts.values()))
        self.system = "\n\n".join([*texts, parts["# Always"], last_line[last_line.index("Tier: ") :]])

    def in_place_of(self, request):
        messages = [{"role": "system", "content": self.system}, *request["messages"][1:]]
        tools = [tool for name, tool in self.tools.items() if name not in LOADERS]
        return {"messages": messages, "tools": tools}


def shares(llama, request):
    """Where a request's tokens go."""
    whole = llama.prompt_tokens(request)
    found = {"tools": whole - llama.prompt_tokens(request | {"tools": []})}
    for name, heading in (("index", "# Skills"), ("loaded skills", "# Skill: "), ("rules", "# Always")):
        texts = [text for title, text in sections(request).items() if title.startswith(heading)]
        found[name] = sum(map(llama.count, texts))
    return found | {"the rest": whole - sum(found.values())}


def compare(llama, project, relay, capsys):
    """Prints the table, and gives the mean share of a turn's tokens that is saved."""
    turns = record(project, relay)
    everything = Everything(project, turns)
    rows = {}
    for skill, requests in turns.items():
        ours = [llama.prompt_tokens(request) for request in requests]
        theirs = [llama.prompt_tokens(everything.in_place_of(request)) for request in requests]
        rows[skill] = (ours[0], theirs[0], sum(ours), sum(theirs))
    rows["mean"] = tuple(map(mean, zip(*rows.values(), strict=True)))
    spent = [shares(llama, first) for first, *_ in turns.values()]
    with capsys.disabled():
        print(f"\n\n{len(list(project.folder.rglob('SKILL.md')))} skills")
        print("| skill | first request | one prompt | fewer | whole turn | one prompt | fewer |")
        for skill, row in rows.items():
            cells = [f"{ours:,.0f} | {theirs:,.0f} | {1 - ours / theirs:.0%}" for ours, theirs in (row[:2], row[2:])]
            print(f"| {skill} | {' | '.join(cells)} |")
        print("A mean first request:", ", ".join(f"{name} {mean(it[name] for it in spent):,.0f}" for name in spent[0]))
    return 1 - rows["mean"][2] / rows["mean"][3]


def test_a_turn_takes_fewer_tokens_than_one_prompt_with_the_shipped_skills(llama, project, relay, capsys):
    assert compare(llama, project, relay, capsys) >= 0.6


def test_and_than_one_with_200_skills(llama, project, relay, capsys):
    """Less is saved: a generated skill has no tools, and its body is shorter than its description."""
    generator = ROOT / "tests/routing/many_skills.py"
    subprocess.run([sys.executable, generator, project.folder], check=True, stdout=subprocess.DEVNULL)
    assert compare(llama, project, relay, capsys) >= 0.2
