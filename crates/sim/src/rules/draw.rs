//! Drawing a world's rules from its seed.

use interlock_runtime::ProjectFiles;

use super::{Approval, Approvers, Deed, Gate, Limit, ROLES, Rules, Stage, Tool, Workflow};
use crate::dice::Dice;

const WRITES: usize = 4;
const UNDOS: usize = 2;
const WORKFLOWS: usize = 4;
const MOST_DRAWS: usize = 50;

impl Rules {
    /// Draws until the checker accepts. The error is what it last said.
    pub fn draw_checked(dice: &Dice) -> Result<(Self, ProjectFiles), String> {
        let mut objection = String::new();
        for _ in 0..MOST_DRAWS {
            let rules = Self::draw(dice);
            let files = rules.files(false);
            let error = files.diagnostics().find(|finding| finding.is_error());
            match error {
                Some(error) => objection = format!("{}: {}", error.file, error.message),
                None => return Ok((rules, files)),
            }
        }
        Err(objection)
    }

    fn draw(dice: &Dice) -> Self {
        let has_shared_store = dice.percent(50);
        let mut rules = Self {
            nodes: if has_shared_store {
                dice.pick([2, 3])
            } else {
                1
            },
            has_shared_store,
            lock_timeout: dice.pick([15_000, 3_600_000, 3_600_000]),
            outage: dice.percent(25).then(|| dice.within(5_000..=20_000)),
            tools: (0..WRITES + UNDOS).map(|it| tool(dice, it)).collect(),
            workflows: Vec::new(),
        };
        for number in 0..WORKFLOWS {
            rules.workflows.push(rules.draw_workflow(dice, number));
        }
        rules
    }

    /// The first is the one that the others may run as a child.
    fn draw_workflow(&self, dice: &Dice, number: usize) -> Workflow {
        let is_child = number == 0;
        let count = if is_child { 1 } else { dice.pick([1, 1, 2, 3]) };
        let mut stages = Vec::new();
        for place in 0..count {
            let deed = match !is_child && dice.percent(15) {
                true => Deed::Child(0),
                false => Deed::Write {
                    tool: dice.below(WRITES),
                    undo: dice.percent(70).then(|| WRITES + dice.below(UNDOS)),
                },
            };
            let id = format!("w{number}s{place}");
            stages.push(self.draw_stage(dice, id, place == 0, deed));
        }
        let excludes = !is_child && dice.percent(25);
        Workflow {
            name: format!("flow{number}"),
            excludes: excludes.then(|| format!("flow{}", 1 + dice.below(WORKFLOWS - 1))),
            stages,
        }
    }

    fn draw_stage(&self, dice: &Dice, id: String, is_first: bool, deed: Deed) -> Stage {
        let demanded = match deed {
            Deed::Write { tool, .. } => self.tools[tool].approval,
            Deed::Child(_) => None,
        };
        let by = match demanded {
            // It asks too seldom, which only the interlock can catch.
            Some(by) if by.above > 0 && dice.percent(30) => Some(Approvers {
                above: by.above + 25,
                ..by
            }),
            Some(by) => Some(by),
            None => dice.percent(12).then(|| approvers(dice)),
        };
        let is_gate_wrong = dice.percent(35);
        Stage {
            id,
            starts_branch: is_first || dice.percent(20),
            gate: match is_gate_wrong {
                true => dice.pick([Gate::ForgetsOwner, Gate::MisjudgesBalance]),
                false => Gate::Right,
            },
            limit: dice.percent(25).then(|| limit(dice)),
            notifies: dice.percent(10),
            approval: by.map(|by| Approval {
                by,
                expires: dice.within(6_000..=25_000),
            }),
            waits_for_packing: dice.percent(12),
            for_each_line: dice.percent(20),
            commits: dice.percent(10),
            deed,
        }
    }
}

fn tool(dice: &Dice, number: usize) -> Tool {
    let is_undo = number >= WRITES;
    let (is_keyed, is_probed) = (dice.percent(50), dice.percent(45));
    Tool {
        name: format!("{}{number}", if is_undo { "undo" } else { "write" }),
        is_undo,
        timeout: dice.pick([500, 1_000, 2_000]),
        attempts: dice.within(1..=4),
        key_lifetime: is_keyed.then(|| dice.pick([7_000, 12_000, 86_400_000, 86_400_000])),
        settle: is_probed.then(|| dice.within(1_000..=4_000)),
        visible_after: dice.pick([0, 0, 0, 400]),
        gives_receipt: dice.percent(50),
        locks_customer_too: dice.percent(10),
        requires_owner: dice.percent(if is_undo { 30 } else { 85 }),
        requires_balance: !is_undo && dice.percent(85),
        approval: (!is_undo && dice.percent(40)).then(|| approvers(dice)),
        limit: (!is_undo && dice.percent(35)).then(|| limit(dice)),
    }
}

fn approvers(dice: &Dice) -> Approvers {
    Approvers {
        role: dice.pick(ROLES),
        count: dice.pick([1, 1, 2]),
        above: dice.pick([0, 80, 100, 100]),
    }
}

fn limit(dice: &Dice) -> Limit {
    Limit {
        max: dice.within(150..=450),
        window: dice.percent(50).then(|| dice.within(4_000..=20_000)),
        pauses: dice.percent(5),
    }
}
