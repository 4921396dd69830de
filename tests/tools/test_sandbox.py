"""What a script can reach, and what is made of how it ends."""

import json
import socket
import time
import uuid
from pathlib import Path

import pytest

PRELUDE = """
import json, os, socket, subprocess, sys, time
args = json.load(sys.stdin)
def say(value): print(json.dumps(value), flush=True)
def works(attempt):
    try: attempt()
    except (OSError, MemoryError): return False
    return True
def fill(path, mebibytes=0):
    with open(path, "wb") as file:
        for _ in range(mebibytes): file.write(bytes(1 << 20))
"""


def add_script(project, code, effect="read", script=(), **keys):
    project.write("code/main.py", PRELUDE + code)
    script = {"folder": "code", "run": ["python3", "main.py"], "data": "state", **dict(script)}
    project.add_tool("it", effect, script=script, **keys)


def eventually(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_running(marker):
    def names_it(path):
        try:
            return marker.encode() in path.read_bytes()
        except OSError:
            return False

    return any(names_it(path) for path in Path("/proc").glob("[0-9]*/cmdline"))


def test_a_listener_on_loopback_cannot_be_reached(project):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        add_script(project, f"say(works(lambda: socket.create_connection({listener.getsockname()}, 5)))")
        assert project.output("it") is False
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize("effect", ["read", "notify", "write"])
def test_only_a_write_can_change_its_data_and_nothing_can_change_its_folder(project, effect):
    project.write("state/kept", "old")
    paths = ["main.py", "new", "/data/kept", "/data/new", "/new", "/dev/shm/new", "/tmp/new"]
    add_script(project, f"say([path for path in {paths} if works(lambda: fill(path))])", effect)
    in_data = ["/data/kept", "/data/new"] if effect == "write" else []
    assert project.output("it") == [*in_data, "/tmp/new"]
    assert (project.folder / "state/kept").read_text() == ("" if in_data else "old")


def test_the_project_the_store_and_the_environment_are_out_of_sight(project):
    project.write("state/kept", "")
    hidden = [str(project.folder / name) for name in ("interlock.yaml", ".interlock", "..")]
    paths = [*hidden, "../interlock.yaml", "link", "main.py", "/data/kept"]
    seen = f"[path for path in {paths} if os.path.exists(path)]"
    add_script(project, f"say([{seen}, sorted(os.environ), os.listdir('/etc'), os.listdir('/tmp')])")
    (project.folder / "code/link").symlink_to(project.folder / "interlock.yaml")
    seen, variables, etc, tmp = project.output("it")
    assert seen == ["main.py", "/data/kept"]
    assert set(variables) <= {"HOME", "LANG", "PATH", "PWD", "SHLVL"}
    assert set(etc) <= {"alternatives", "ld.so.cache"}
    assert tmp == []


def test_arguments_arrive_on_standard_input_alone(project):
    add_script(project, "say([args, sys.argv])", input={"note": {"type": "string"}})
    note = "two\nlines, $HOME and 工时 " * 4000
    project.write("input.json", {"note": note})
    run = project.ask("run", "it", "--subject", "e-17", "--input", project.folder / "input.json")
    assert run["output"] == [{"note": note}, ["main.py"]]


def test_one_process_cannot_take_more_memory_or_tmp_than_its_limit(project):
    attempts = "bytearray(8 << 20)", "bytearray(80 << 20)", "fill('/tmp/a', 8)", "fill('/tmp/a', 80)"
    code = f"say([works(lambda: eval(attempt)) for attempt in {attempts}])"
    add_script(project, code, script={"memory": "64MiB"})
    assert project.output("it") == [True, False, True, False]


SHARED_OUT = """
for _ in range(4):
    if os.fork() == 0:
        held = b"a" * (30 << 20)
        break
time.sleep(20)
"""
MANY = """
if all(works(lambda: subprocess.Popen(["sleep", "30"])) for _ in range(80)):
    time.sleep(20)
else:
    sys.exit("64 processes")
"""


@pytest.mark.parametrize(
    ("code", "timeout", "cause"),
    [
        ("time.sleep(20)", "2s", "timed out"),
        (SHARED_OUT, "60s", "64 MiB of `memory`"),
        (MANY, "60s", "64 processes"),
        ("print('1' * (2 << 20))", "60s", "1 MiB, and was stopped"),
        ("raise KeyError('oops')", "60s", "KeyError"),
        ("sys.exit(3)", "60s", "reported an error"),
        ("say({'declined': 'no'}); sys.exit(1)", "60s", "reported an error"),
        ("print('done')", "60s", "not valid JSON"),
    ],
    ids=["time", "memory", "processes", "output", "crash", "bare 3", "wrong code", "no json"],
)
def test_a_write_that_is_stopped_or_crashes_is_in_doubt_and_runs_once(project, code, timeout, cause):
    code = "with open('/data/runs', 'a') as file: file.write('.')\n" + code
    add_script(project, code, "write", script={"memory": "64MiB"}, timeout=timeout)
    assert project.run("it")["status"] == "in_doubt"
    assert cause in project.journal()
    assert (project.folder / "state/runs").read_text() == "."


def test_a_declined_write_is_refused(project):
    add_script(project, "say({'declined': 'closed'}); sys.exit(3)", "write")
    run = project.run("it")
    assert (run["status"], run["reason"]["message"]) == ("refused", "No.")


def test_a_program_that_is_not_there_leaves_no_doubt(project):
    add_script(project, "", "write", script={"run": ["no-such-interpreter"]})
    run = project.run("it")
    assert run["status"] == "failed"
    assert "no program `no-such-interpreter`" in run["reason"]["message"]


def test_a_resend_has_the_same_key_and_another_write_has_not(project):
    code = """
with open("/data/keys", "a") as file: print(os.environ["INTERLOCK_KEY"], file=file)
keys = open("/data/keys").read().split()
say(keys)
sys.exit(len(keys) == 1)
"""
    add_script(project, code, "write", idempotency={"lifetime": "1h"})
    project.output("it")
    first, again, other = project.output("it")
    assert first == again != other


@pytest.mark.parametrize("ending", ["exit", "timeout", "kill", "given up"])
def test_no_process_outlives_the_call(project, ending):
    marker = uuid.uuid4().hex
    code = f"""
child = subprocess.Popen(["sh", "-c", "echo; sleep 100; :", "{marker}"], start_new_session=True, stdout=subprocess.PIPE)
child.stdout.readline()
say("started")
time.sleep({0 if ending == "exit" else 100})
"""
    add_script(project, code, timeout="5s" if ending == "timeout" else "90s", retry={"attempts": 1})
    if ending == "exit":
        assert project.output("it") == "started"
    else:
        if ending == "given up":
            # The engine lives on, in a write, after the run that wanted the read was refused.
            add_refusal_with_slow_undo(project)
        with project.start("run", "it", "--subject", "e-17", "--input", "{}") as engine:
            try:
                eventually(lambda: is_running(marker))
                if ending == "kill":
                    engine.kill()
                if ending == "given up":
                    project.write("other/seen", "")
                    eventually(lambda: not is_running(marker))
                    assert engine.poll() is None
                    project.write("other/gone", "")
                engine.communicate(timeout=60)
            finally:
                engine.kill()
    eventually(lambda: not is_running(marker))


def add_refusal_with_slow_undo(project):
    for name in ("seen", "gone"):
        run = ["sh", "-c", f"until [ -e /data/{name} ]; do sleep 0.1; done"]
        project.add_tool(name, "write", script={"folder": "code", "run": run, "data": "other"}, timeout="90s")
    steps = [
        {"id": "write", "call": "seen", "undo": {"call": "gone"}},
        {"id": "stop", "gate": "caller.subject == 'nobody'"},
        {"id": "read", "call": "it", "needs": []},
    ]
    project.write("workflows/it.yaml", {"name": "it", "version": "1.0.0", "steps": steps})


def test_a_file_that_interlock_inherited_cannot_be_written(project):
    with open(project.folder.parent / "left-open", "w") as file:
        add_script(project, f"say(works(lambda: os.write({file.fileno()}, b'out')))")
        with project.start("run", "it", "--subject", "e-17", "--input", "{}", pass_fds=[file.fileno()]) as run:
            assert json.load(run.stdout)["output"] is False
