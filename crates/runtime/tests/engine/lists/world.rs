//! Ninety seeded runs in every state, and what is known of each without asking a list.

use interlock_runtime::*;
use rand::prelude::*;

use super::{CALLERS, CUSTOMERS};
use crate::cards::edit;
use crate::lab::*;
use crate::rig::{person, vote};

const STAFF: [&str; 2] = ["bo", "cy"];

pub struct Known {
    pub run: RunView,
    pub began: Time,
    orders: Vec<String>,
}

pub struct World {
    pub desk: Desk,
    pub held_desk: Desk,
    pub now: Time,
    /// Oldest first.
    pub known: Vec<Known>,
    pub dice: StdRng,
}

impl World {
    pub async fn new(seed: u64) -> Self {
        let (mut lab, mut dice) = (Lab::new(), StdRng::seed_from_u64(seed));
        let (engine, mut known) = (lab.engine().await, Vec::new());
        for number in 0..90 {
            lab.move_clock(dice.random_range(1..5 * MINUTE));
            if number == 45 {
                lab.edit("refund.yaml", "1.0.0", "1.1.0");
                engine.load(&lab.files()).await.unwrap();
            }
            // The last cards pass their time with no timer fired.
            if number < 70 {
                engine.fire_timers().await.unwrap();
            }
            known.push(add_run(&lab, &engine, &mut dice).await);
        }
        engine.idle().await;
        for it in &mut known {
            it.run = engine.journal().run(it.run.id).await.unwrap();
        }
        let everyone = Principal::administrator(ops());
        Self {
            held_desk: engine.desk(Principal {
                workflows: Some(["mark".into()].into()),
                ..everyone.clone()
            }),
            desk: engine.desk(everyone),
            now: engine.journal().now(),
            known,
            dice,
        }
    }

    pub fn sometimes<T: Clone>(&mut self, choices: &[T]) -> Option<T> {
        let choice = choices.choose(&mut self.dice).cloned();
        choice.filter(|_| self.dice.random_ratio(1, 4))
    }

    pub fn some_text(&mut self, choices: &[&str]) -> Option<String> {
        self.sometimes(choices).map(str::to_owned)
    }

    pub fn some_term(&mut self) -> Option<String> {
        let it = self.known.choose(&mut self.dice).unwrap();
        let (id, order) = (it.run.id.to_string(), it.orders[0].to_uppercase());
        self.sometimes(&[id, order, " c-2 ".into(), "nothing".into()])
    }

    pub fn some_time(&mut self) -> Option<Time> {
        self.sometimes(&Vec::from_iter(self.known.iter().map(|it| it.began)))
    }

    pub fn seen_by(&self, is_held: bool) -> (&Desk, impl Iterator<Item = &Known>) {
        let desk = if is_held { &self.held_desk } else { &self.desk };
        let known = self.known.iter();
        (
            desk,
            known.filter(move |it| !is_held || it.run.workflow == "mark"),
        )
    }
}

async fn add_run(lab: &Lab, engine: &Engine, dice: &mut StdRng) -> Known {
    let customer = CUSTOMERS.choose(dice).unwrap();
    let mut orders =
        Vec::from([(); 2].map(|()| format!("{customer}/o-{}", dice.random_range(0..25))));
    let mut request = match dice.random_range(0..10) {
        0..=3 => pay(&orders[0], 150),
        4..=5 => mark(&orders[0], true),
        6 => pay(&orders[0], 5),
        7 => pay(&orders[0], 10_000),
        8 => StartRequest {
            subject: "c-9".into(),
            ..pay(&orders[0], 5)
        },
        _ => {
            lab.lose_next_reply("mark");
            mark(&orders[0], false)
        }
    };
    request.by.name = (*CALLERS.choose(dice).unwrap()).into();
    let run = engine.start(&request).await.unwrap();
    let mut was_edited = false;
    if let Some(card) = run.approvals.first() {
        let by = person(STAFF.choose(dice).unwrap(), &card.role);
        match dice.random_range(0..8) {
            0 => _ = vote(engine, &run, Verdict::Reject).await.unwrap(),
            1..=3 => _ = engine.claim(card.id, by).await.unwrap(),
            4 => was_edited = edit(engine, &run, pay(&orders[1], 160), by).await.is_ok(),
            _ => {}
        }
    }
    orders.truncate(1 + usize::from(was_edited));
    let began = engine.journal().now();
    Known { run, began, orders }
}

impl Known {
    pub fn is_found_by(&self, term: &Option<String>) -> bool {
        let names = [self.run.id.to_string(), self.run.subject.clone()];
        term.iter().all(|term| {
            let term = term.trim().to_lowercase();
            names.contains(&term) || self.orders.contains(&term)
        })
    }
}
