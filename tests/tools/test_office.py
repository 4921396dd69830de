"""examples/office."""

import json
import subprocess

import pytest


def log(office, hours, day="2024-11-11", subject="e-17", project="website"):
    return office.run("log-hours", subject, day=day, project=project, hours=hours)


def call(office, tool, **args):
    step = {"id": "it", "call": tool, "with": args, "refusal": "No."}
    workflow = {"name": "call", "version": "1.0.0", "steps": [step], "output": "${{ steps.it }}"}
    office.write("workflows/call.yaml", workflow)
    return office.run("call")


def test_it_passes_the_check(office):
    assert office.ask("check")["diagnostics"] == []


def test_hours_add_up_for_each_person_and_a_day_has_24(office):
    assert log(office, 7.5)["output"] == {"entry": 1, "hours_that_day": 7.5}
    assert log(office, 16.75)["reason"]["step"] == "fits"
    assert log(office, 16.5, project="官网")["output"] == {"entry": 2, "hours_that_day": 24}
    assert log(office, 1, day="2024-11-12")["status"] == "completed"
    assert log(office, 2, subject="../e-18")["output"] == {"entry": 1, "hours_that_day": 2}
    week = call(office, "hours.sum", person="e-17", day="2024-11-11", last_day="2024-11-17")["output"]
    assert week == {"total": 25, "projects": [{"project": "website", "hours": 8.5}, {"project": "官网", "hours": 16.5}]}


@pytest.mark.parametrize(
    ("hours", "day", "step"), [(1.1, "2024-11-11", "quarters"), (1, "2024-02-30", "logged"), (1, "2999-01-01", "begun")]
)
def test_a_bad_entry_is_refused(office, hours, day, step):
    run = log(office, hours, day)
    assert (run["status"], run["reason"]["step"]) == ("refused", step)
    assert not (office.folder / "data").exists()


def test_an_entry_whose_reply_was_lost_is_made_once(office):
    script = office.folder / "skills/log-hours/scripts/log_hours.py"
    crash = '    if not (DATA / "crashed").exists():\n        (DATA / "crashed").touch()\n        sys.exit(1)\n'
    script.write_text(script.read_text() + crash)
    assert log(office, 3)["output"] == {"entry": 1, "hours_that_day": 3}
    [timesheet] = (office.folder / "data/hours").glob("*.json")
    assert (timesheet.parent / "crashed").exists()
    assert len(json.loads(timesheet.read_text())) == 1


def test_each_listed_meeting_can_be_read_and_nothing_else(office):
    meetings = call(office, "meetings.list")["output"]["meetings"]
    assert len(meetings) == 2
    for meeting in meetings:
        assert call(office, "meetings.read", id=meeting["id"])["output"]["transcript"].startswith(meeting["title"])
    assert call(office, "meetings.read", id="../SKILL")["status"] == "refused"


def test_hours_are_logged_and_summed_in_a_chat_with_no_model(office):
    office.env["INTERLOCK_EMBEDDING"] = "none"
    lines = ["log my hours", "2024-11-11", "7.5", "website", "y", "how many hours did I log?", "2024-11-11"]
    with office.start("chat", "--subject", "e-17", stdin=subprocess.PIPE) as chat:
        turns = [json.loads(line) for line in chat.communicate("\n".join(lines))[0].splitlines()]
    assert turns[-3]["news"][0]["data"]["standing"] == "completed", turns
    assert turns[-1]["answer"]["data"]["total"] == 7.5
