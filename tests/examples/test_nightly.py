import csv
import os
import sys
from decimal import Decimal

import pytest
from example import PATIENCE, eventually, kill
from oauth import Provider
from web import fetch

ROWS = int(os.environ.get("NIGHTLY_ROWS", "5000"))
RUN = ("run", "refund", "--batch", "refunds.csv", "--key", "refund-{order_id}")
REVIEW = ("approvals", "review", "refunds")


class Night:
    """The example with its shop, behind a proxy. With `count`, the sheet has that many rows, and each tenth needs finance."""

    def __init__(self, copy_of, proxy_to, count=None):
        self.project = copy_of("nightly")
        if count:
            self.rows = [self.row(number) for number in range(1, count + 1)]
            self.save(self.rows)
            orders = (f"{row['Order ID']},{row['Subject']},{row['ZIP']},{row['Currency']},2000\n" for row in self.rows)
            (self.project.folder / "orders.csv").write_text("order_id,customer_id,zip,currency,paid\n" + "".join(orders))
        self.shop = self.project.listen(sys.executable, "shop.py", "--port", "0")
        self.proxy = proxy_to(self.shop.url)
        self.project.edit("interlock.yaml", "http://127.0.0.1:7431", self.proxy.url)

    @staticmethod
    def row(number):
        cents = 100_001 + number % 9_000 if number % 10 == 0 else 1 + number * 37 % 19_999
        return {
            "Subject": f"c-{number}",
            "Order ID": f"{number:08}",
            "Amount": Decimal(cents).scaleb(-2),
            "Currency": "EUR" if number % 3 else "USD",
            # Apart from the orders' numbers: a ZIP code is sensitive, and would be masked within a key.
            "ZIP": f"0{6_000 + number % 4_000}",
        }

    def save(self, rows, in_german=False):
        """As Excel does."""
        with (self.project.folder / "refunds.csv").open("w", newline="", encoding="utf-8-sig") as file:
            writer = csv.DictWriter(file, rows[0].keys(), delimiter=";" if in_german else ",")
            writer.writeheader()
            marks = str.maketrans(",.", ".,") if in_german else {}
            writer.writerows({**row, "Amount": f"{row['Amount']:,}".translate(marks)} for row in rows)

    def sign_in(self):
        provider = Provider(self.proxy)
        oauth2 = f"oauth2: {{ token_url: '{provider.url}', client_id: {provider.client_id}, client_secret: '${{{{ env.SECRET }}}}' }}"
        self.project.edit("interlock.yaml", "    outage:", f"    {oauth2}\n    outage:")
        self.project.env["SECRET"] = provider.client_secret
        return provider

    def refunds(self):
        return fetch("GET", f"{self.shop.url}/refunds").json()

    def ledger(self):
        return sorted((it["order_id"], Decimal(str(it["amount"])), it["currency"]) for it in self.refunds())

    def results(self):
        lines = (self.project.folder / "results.csv").read_text(encoding="utf-8-sig").splitlines()
        return list(csv.DictReader(lines, delimiter=";" if ";" in lines[0] else ","))


def owed(rows):
    return sorted((row["Order ID"], row["Amount"], row["Currency"]) for row in rows)


def small(rows):
    return [row for row in rows if row["Amount"] <= 200]


@pytest.fixture
def night(copy_of, proxy_to):
    return lambda count=None: Night(copy_of, proxy_to, count)


def test_the_readme_pays_what_it_says(night):
    night = night()
    done = [night.project.shell(block) for block in night.project.readme_blocks()]
    assert [it.returncode for it in done] == [4, 4, 0, 4], [it.stderr for it in done]
    assert "1234.50 USD" in done[2].stdout and "250 EUR" in done[2].stdout
    assert [order[-4:] for order, _, _ in night.ledger()] == ["1001", "1002", "1003", "1005"]
    assert [it["status"] for it in night.results()] == ["completed"] * 3 + ["refused", "completed", "waiting"]


def test_a_whole_night_through_every_fault_pays_each_row_once(night):
    night = night(ROWS)
    project, proxy, provider = night.project, night.proxy, night.sign_in()
    lost = proxy.lose_reply("POST /orders/", skip=ROWS // 10, times=2)
    with proxy.hold_reply("POST /orders/", skip=ROWS // 2, times=ROWS) as held:
        job = project.start(*RUN, "--as", "cron")
        lost.wait()
        provider.expire()
        held.wait()
        kill(job)
    assert provider.turned_away and ROWS // 2 <= len(night.ledger()) < len(small(night.rows))

    # A colleague sorts the sheet, saves it in another locale, and runs it beside a server.
    rows = night.rows[::-1]
    night.save(rows, in_german=True)
    project.serve()
    with proxy.answer(503) as outage:
        job = project.start(*RUN, "--as", "colleague")
        outage.wait()
        eventually(lambda: any("outage" in str(run["waiting_for"]) for run in project.ask("runs", "list", "--newest", "--limit", "50")))
    job.communicate(timeout=PATIENCE)
    assert job.returncode == 4
    eventually(lambda: len(night.ledger()) >= len(small(rows)))
    assert night.ledger() == owed(small(rows))

    large = [row for row in rows if row["Amount"] > 200]
    eventually(lambda: len(project.ask(*REVIEW)["cards"]) == len(large))
    totals = project.ask(*REVIEW, "--save", "seen.json")["totals"]
    assert [(it["currency"], Decimal(str(it["sum"]))) for it in totals] == [
        (currency, sum(row["Amount"] for row in large if row["Currency"] == currency)) for currency in ("EUR", "USD")
    ]
    votes = project.ask(*REVIEW, "--approve", "--seen", "seen.json", "--as", "fin-1", "--role", "finance")["votes"]
    assert [vote["problem"] for vote in votes] == [None] * len(large)
    assert night.ledger() == owed(rows)

    # The next night's go finds nothing to do.
    calls = len(proxy.requests())
    done = project.command(*RUN, "--out", "results.csv")
    assert done.returncode == 0, done.stderr
    assert night.ledger() == owed(rows) and len(proxy.requests()) == calls
    ids = {it["order_id"]: it["refund_id"] for it in night.refunds()}
    assert [(it["key"], it["output.amount"], it["output.refund_id"]) for it in night.results()] == [
        (f"refund-{row['Order ID']}", str(row["Amount"]).replace(".", ","), ids[row["Order ID"]]) for row in rows
    ]


def test_without_a_server_an_outage_is_outlasted_by_running_it_again(night):
    night = night(9)
    with night.proxy.refusing():
        assert {it["status"] for it in night.project.ask(*RUN)} == {"waiting"}
    eventually(lambda: night.project.command(*RUN).returncode == 0)
    assert night.ledger() == owed(night.rows)


def test_a_server_that_is_killed_halfway_loses_no_row_and_repeats_none(night):
    night = night(40)
    server = night.project.serve()
    with night.proxy.hold_reply("POST /orders/", skip=15, times=40) as held:
        job = night.project.start(*RUN)
        held.wait()
        kill(server)
        kill(job)
    assert night.project.command(*RUN).returncode == 4
    assert night.ledger() == owed(small(night.rows))


def test_a_card_whose_order_has_changed_since_the_review_is_not_paid(night):
    night = night(20)
    night.project.ask(*RUN)
    night.project.ask(*REVIEW, "--save", "seen.json")
    by_hand = {"amount": 5, "currency": "EUR"}
    fetch("POST", f"{night.shop.url}/orders/00000020/refunds", by_hand, {"Idempotency-Key": "by-hand"})
    done = night.project.command(*REVIEW, "--approve", "--seen", "seen.json", "--as", "fin-1", "--role", "finance")
    assert done.returncode == 4, done.stderr
    assert night.ledger() == [*owed(night.rows[:19]), ("00000020", 5, "EUR")]


def test_a_sheet_that_has_lost_its_zeros_or_has_a_doubtful_amount_pays_nobody(night):
    night = night(9)
    night.rows[6]["ZIP"], night.rows[8]["Amount"] = "7", Decimal(1234)
    night.save(night.rows)
    done = night.project.command(*RUN)
    assert done.returncode == 2
    assert "row 8, column `ZIP`" in done.stderr and "row 10, column `Amount`: `1,234` could be" in done.stderr
    assert night.proxy.requests() == []
