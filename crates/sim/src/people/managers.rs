//! What bears on many runs at once: pauses, new rules and seals.

use std::sync::Arc;

use interlock_runtime::{Engine, Pause};

use super::{People, supervisor};
use crate::Fault;
use crate::clock::sleep;
use crate::evidence::PauseSpan;
use crate::fleet::call_at;

impl People {
    /// Nobody else ends a pause meanwhile, so it is known how long each is in force.
    pub async fn manage_pauses(self: Arc<Self>) {
        let (world, dice) = (&self.world, &self.world.dice);
        while !self.have_left() {
            sleep(1_000).await;
            if world.strikes(Fault::WritesPaused) {
                let tool = &world.rules.tools[dice.below(world.rules.tools.len())];
                self.pause_for_a_while(match dice.percent(80) {
                    true => Pause::Tool(tool.name.clone()),
                    false => Pause::Everything,
                })
                .await;
            }
            if dice.percent(20) {
                self.end_pauses().await;
            }
        }
    }

    async fn pause_for_a_while(&self, pause: Pause) {
        let (world, comment) = (&self.world, self.new_comment());
        let (asked, said) = (pause.clone(), Some(comment.clone()));
        let ask = |engine: Engine| async move { engine.pause(asked, supervisor(), said).await };
        if self.fleet.call(ask).await.is_ok() {
            world.evidence().acknowledged_comments.push(comment);
            let since = world.clock.now();
            sleep(world.dice.within(1_000..=7_000)).await;
            let in_force = since..world.clock.now();
            world.evidence().pauses.push(PauseSpan { pause, in_force });
        }
        self.end_pauses().await;
    }

    /// Those that a limit made too.
    pub async fn end_pauses(&self) {
        let pauses = self
            .fleet
            .call(|engine| async move { engine.pauses().await });
        for it in pauses.await.unwrap_or_default() {
            let end =
                |engine: Engine| async move { engine.unpause(it.pause, supervisor(), None).await };
            drop(self.fleet.call(end).await);
        }
    }

    /// At most once. The nodes get the new files one by one.
    pub async fn tighten_rules(self: Arc<Self>) {
        let world = &self.world;
        while !world.strikes(Fault::RulesTightened) {
            if world.is_calm() {
                return;
            }
            sleep(1_000).await;
        }
        let files = &world.rules.files(true);
        match files.project() {
            Ok(project) => self.fleet.deploy(project),
            Err(error) => return world.evidence().breakdowns.push(error.to_string()),
        }
        for process in self.fleet.processes() {
            while !process.is_dead() {
                let load = |engine: Engine| async move { engine.load(files).await };
                if call_at(self.fleet.node_of(&process), load).await.is_ok() {
                    (world.evidence().tightened_at).get_or_insert(world.clock.now());
                    break;
                }
                sleep(200).await;
            }
            sleep(world.dice.within(0..=6_000)).await;
        }
    }

    /// Far more often than a server does, so that sealing meets faults.
    pub async fn seal_history(self: Arc<Self>) {
        while !self.have_left() {
            sleep(self.world.dice.within(2_000..=10_000)).await;
            let seal = self
                .fleet
                .call(|engine| async move { engine.journal().seal().await });
            if let Ok(seal) = seal.await {
                self.world.evidence().seal = Some(seal);
            }
        }
    }
}
