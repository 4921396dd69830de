import pytest
from example import ROOT

FOLDERS = sorted(path.parent.name for path in ROOT.glob("examples/*/interlock.yaml"))


@pytest.mark.parametrize("name", FOLDERS)
def test_an_example_passes_its_check_with_no_warning(copy_of, name):
    assert copy_of(name).ask("check")["diagnostics"] == []


@pytest.mark.parametrize("name", FOLDERS)
def test_its_scenarios_pass_and_reach_every_gate_and_branch(copy_of, name):
    done = copy_of(name).command("test", "--fail-on-gaps")
    assert done.returncode == 0, done.stdout + done.stderr
