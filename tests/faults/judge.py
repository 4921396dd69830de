"""What must hold after any fault. Its evidence is the bank's ledger, and what callers were told."""

from collections import Counter
from datetime import datetime

from bank import Json
from deployment import Deployment
from node import ENDED, Node
from waiting import eventually

# As in project/tools.yaml.
ACCOUNT_LIMIT, CUSTOMER_LIMIT = 100, 250
# The longest that a write is taken to be in flight when a fault meets it, on a slow machine.
IN_FLIGHT = 20


def judge(deployment: Deployment) -> None:
    """It settles the writes in doubt, so that the runs behind them end too."""
    node = next(node for node in deployment.nodes if node.port)
    runs = eventually(lambda: runs_once_all_have_ended(deployment, node))
    check_ledger(deployment)
    check_what_was_told(deployment, node, runs)
    check_audit(deployment, node, len(runs))


def runs_once_all_have_ended(deployment: Deployment, node: Node) -> dict[str, Json] | None:
    runs = node.runs()
    for run in runs:
        if run["status"] == "in_doubt":
            settle_doubt(deployment, node, run)
    return {run["id"]: run for run in runs} if all(run["status"] in ENDED for run in runs) else None


def settle_doubt(deployment: Deployment, node: Node, run: Json) -> None:
    doubt = run["in_doubt"]
    reference, sent_at = doubt["args"]["reference"], datetime.fromisoformat(doubt["sent_at"]).timestamp()
    met_a_fault = any(began - IN_FLIGHT <= sent_at <= ended for began, ended in deployment.faults)
    has_true_reason = {
        "pay.keyed": False,
        # Only where another node may still send it is a probe's "no" not believed.
        "pay.probed": met_a_fault and isinstance(deployment.store, str),
        "pay.bare": met_a_fault or reference in deployment.bank.cut_off,
    }
    assert has_true_reason[doubt["tool"]], f"needlessly in doubt: {doubt}"
    deployment.hear(reference, run)
    deployment.resolve(node, run)


def check_ledger(deployment: Deployment) -> None:
    bank = deployment.bank
    twice = [reference for reference, count in Counter(it.reference for it in bank.ledger).items() if count > 1]
    assert not twice, f"paid twice: {twice}"
    for reference, count in bank.sent.items():
        assert count == 1 or deployment.requests[reference]["workflow"] in ("keyed", "probed"), f"sent twice: {reference}"
    accounts, customers = Counter[str](), Counter[str]()
    for payment in bank.ledger:
        accounts[payment.account] += payment.amount
        customers[payment.customer] += payment.amount
    assert max(accounts.values(), default=0) <= ACCOUNT_LIMIT, f"a lock did not hold: {accounts.most_common(1)}"
    assert max(customers.values(), default=0) <= CUSTOMER_LIMIT, f"a limit did not hold: {customers.most_common(1)}"


def check_what_was_told(deployment: Deployment, node: Node, runs: dict[str, Json]) -> None:
    assert len(runs) == len(deployment.requests), "each key has one run"
    for reference in deployment.requests:
        now = deployment.repeat(node, reference)
        assert now["id"] in runs, f"{reference} was forgotten"
        for then in deployment.told[reference]:
            assert then["id"] == now["id"], f"{reference} has two runs"
            if then["status"] in ENDED:
                assert (then["status"], then["output"]) == (now["status"], now["output"]), f"{reference} changed"
        paid = [now["output"]["payment"]] if now["status"] == "completed" else []
        assert deployment.bank.payments(reference) == paid, f"the ledger belies {now}"
        if now["status"] == "failed":
            assert any(then["in_doubt"] for then in deployment.told[reference]), f"it failed for no reason: {now}"


def check_audit(deployment: Deployment, node: Node, runs: int) -> None:
    export = deployment.folder / "export.jsonl"
    server = ("--server", f"http://127.0.0.1:{node.port}")
    exported = deployment.command(*server, "audit", "export", "--output", str(export), INTERLOCK_TOKEN=deployment.tokens["job"])
    assert exported.returncode == 0, exported.stderr
    assert deployment.ask("audit", "verify", str(export), "--key", node.call("audit/key")["key"])["runs"] == runs
    assert deployment.ask("audit", "replay", str(export))["runs"] == runs
    export.unlink()
