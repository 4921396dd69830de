//! The tour. Each claim that it prints has first been checked against the engine and the shop.

use std::io;

use interlock_core::Value;
use interlock_dag::{Actor, RunView, Status, Verdict, Vote};
use interlock_runtime::{Engine, ProjectFiles};
use interlock_shop::{Action, Fault, Shop};

use super::agent::{CUSTOMER, change_address, ensure, expect, start};
use super::project;
use crate::commands::now;
use crate::failure::Failure;
use crate::print::{self, Page, card};

const INDENT: &str = "   ";

pub struct Tour<'a> {
    engine: &'a Engine,
    shop: &'a Shop,
    pub page: Page,
    pub runs: Vec<RunView>,
}

impl<'a> Tour<'a> {
    pub fn new(engine: &'a Engine, shop: &'a Shop) -> Self {
        Self {
            engine,
            shop,
            page: Page::of_line(format!(
                "An agent asks for changes on behalf of customer {CUSTOMER}. The shop's API checks nothing."
            )),
            runs: Vec::new(),
        }
    }

    pub async fn play(&mut self) -> Result<(), Failure> {
        self.goes_through().await?;
        self.is_refused().await?;
        self.is_held_then_approved().await?;
        self.loses_a_reply().await?;
        self.shows_the_ledger()?;
        self.fails_the_check()
    }

    async fn goes_through(&mut self) -> Result<(), Failure> {
        self.page
            .heading("1. A new address for o-1001, which has not shipped.");
        let run = change_address(self.engine, "o-1001", "3 Quay Road").await?;
        self.conclude(run, Status::Completed)?;
        self.say("Completed: the owner, the status and the risk were checked before the write.");
        Ok(())
    }

    async fn is_refused(&mut self) -> Result<(), Failure> {
        self.page
            .heading("2. The same for o-1004, which has shipped.");
        let run = change_address(self.engine, "o-1004", "3 Quay Road").await?;
        let message = run.reason.as_ref().map(|reason| reason.message.clone());
        self.conclude(run, Status::Refused)?;
        self.say(&format!("Refused: {}", message.unwrap_or_default()));
        Ok(())
    }

    async fn is_held_then_approved(&mut self) -> Result<(), Failure> {
        self.page
            .heading("3. Sending o-1002 to a PO box, which is a high risk.");
        let run = change_address(self.engine, "o-1002", "PO Box 77").await?;
        let approval = run.approvals.first();
        let approval = approval.ok_or_else(|| Failure::Demo("nobody was asked".into()))?;
        self.say("Held, with a ticket for support and this card:");
        self.page.nest(INDENT, &card::card(approval, now()));
        let by = Actor::new("support-desk", &[&approval.role]);
        let vote = Vote::on(approval, Verdict::Approve, by);
        let run = self.engine.vote(vote).await?;
        self.conclude(run, Status::Completed)?;
        self.say(
            "Support approves. The order and the risk are read again, and then it is written.",
        );
        Ok(())
    }

    async fn loses_a_reply(&mut self) -> Result<(), Failure> {
        self.page
            .heading("4. A refund of 12.50 on o-1005. The shop pays, but its reply is lost.");
        self.shop.inject(Action::Refund, Fault::LoseReply);
        let run = start(
            self.engine,
            "refund",
            r#"{"order_id":"o-1005","amount":12.50}"#,
        )
        .await?;
        self.conclude(run, Status::Completed)?;
        let requests = self.shop.requests().into_iter();
        let refunds = requests.filter(|request| request.action == Some(Action::Refund));
        let keys: Vec<_> = refunds.map(|request| request.key).collect();
        let is_resent = matches!(&keys[..], [Some(first), Some(second)] if first == second);
        ensure(is_resent, "the refund was not sent twice under one key")?;
        self.say("Completed: it was sent again under the same idempotency key.");
        Ok(())
    }

    fn shows_the_ledger(&mut self) -> Result<(), Failure> {
        self.page.heading("5. The shop's own ledger.");
        let ledger = self.shop.ledger();
        for entry in &ledger {
            let gist = ["/address/street", "/amount"].into_iter().find_map(|path| {
                path.split('/')
                    .skip(1)
                    .try_fold(&entry.body, |at, key| at.get(key))
            });
            let gist = gist.map(Value::to_text).unwrap_or_default();
            self.say(&format!("{:7}  {}  {gist}", entry.action, entry.order_id));
        }
        let done = ledger.iter().map(|entry| (entry.action, &*entry.order_id));
        let told = [
            (Action::Address, "o-1001"),
            (Action::Ticket, "o-1002"),
            (Action::Address, "o-1002"),
            (Action::Refund, "o-1005"),
        ];
        ensure(done.eq(told), "the ledger differs from the story")?;
        self.say("Nothing touched o-1004, and the refund was paid once.");
        Ok(())
    }

    fn fails_the_check(&mut self) -> Result<(), Failure> {
        self.page.heading(
            "6. Someone edits the workflow, so that the write does not wait for the risk check.",
        );
        let files = ProjectFiles::check(project::with_a_shortcut(&self.shop.url()));
        let mut errors = files
            .checked
            .diagnostics
            .iter()
            .filter(|one| one.is_error());
        let error = errors.find(|error| error.message.contains("risk.address"));
        let error = error.ok_or_else(|| Failure::Demo("the unsafe workflow passed".into()))?;
        self.say("It no longer loads:");
        let mut finding = Page::default();
        finding.diagnostic(error, &files, print::has_colour(&io::stdout()));
        self.page.gap();
        self.page.nest(INDENT, &finding);
        Ok(())
    }

    fn conclude(&mut self, run: RunView, told: Status) -> Result<(), Failure> {
        let outcome = expect(&run, told);
        self.runs.push(run);
        outcome
    }

    fn say(&mut self, line: &str) {
        self.page.line(format!("{INDENT}{line}"));
    }
}
