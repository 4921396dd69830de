//! The nodes: real engines, each started again whenever it dies.

use std::sync::{Arc, Mutex};

use interlock_runtime::{Engine, Error, Host, Project};

use crate::clock::sleep;
use crate::network::Network;
use crate::process::Process;
use crate::store::Storage;
use crate::world::{World, locked};
use crate::{Fault, Outcome};

pub struct Fleet {
    pub world: Arc<World>,
    pub network: Arc<Network>,
    pub storage: Storage,
    /// What a node reads when it starts.
    project: Mutex<Project>,
    processes: Mutex<Vec<Arc<Process>>>,
    serving: Mutex<Vec<(Arc<Process>, Engine)>>,
}

/// Why a call gave no result.
pub enum Miss {
    /// It changed nothing.
    Refused,
    /// It may or may not have been taken.
    Unanswered,
}

impl Fleet {
    pub fn new(world: &Arc<World>, project: Project) -> Arc<Self> {
        Arc::new(Self {
            world: world.clone(),
            network: Arc::default(),
            storage: Storage::new(world.rules.has_shared_store),
            project: Mutex::new(project),
            processes: Mutex::default(),
            serving: Mutex::default(),
        })
    }

    /// The first node always comes back. Without a restart, others must find what a dead one left.
    pub async fn supervise(self: Arc<Self>, node: usize) {
        let (world, dice) = (&self.world, &self.world.dice);
        loop {
            let process = Process::new(world);
            locked(&self.processes).retain(|other| !other.is_dead());
            locked(&self.processes).push(process.clone());
            world.count(Outcome::NodeStarted);
            let life = async {
                if let Err(error) = self.serve(&process).await {
                    note_unless_injected(&process, "a node stopped", &error);
                }
                // Its other tasks go on until the program has exited.
                sleep(dice.within(0..=1_500)).await;
            };
            tokio::select! {
                biased;
                () = process.death() => {}
                () = life => process.kill(),
            }
            locked(&self.serving).retain(|(other, _)| !other.is_dead());
            if node > 0 && world.strikes(Fault::NodeGoneForGood) {
                return;
            }
            sleep(dice.pick([20, 300, dice.within(500..=4_000)])).await;
        }
    }

    async fn serve(&self, process: &Arc<Process>) -> Result<(), Error> {
        let (store, project) = (self.storage.open(process)?, locked(&self.project).clone());
        let engine = Engine::open(store, project, self.host_of(process)).await?;
        locked(&self.serving).push((process.clone(), engine.clone()));
        engine.keep_going().await
    }

    fn host_of(&self, process: &Arc<Process>) -> Host {
        let (of_dice, of_clock) = (self.world.clone(), self.world.clone());
        let (network, process) = (self.network.clone(), process.clone());
        let host = Host::default()
            .with_env(|_| None)
            .with_randomness(move |bytes| of_dice.dice.fill(bytes))
            .with_network(move |request| network.clone().send(process.clone(), request));
        match self.world.rules.has_shared_store {
            true => host,
            false => host.with_clock(move || of_clock.clock.wall()),
        }
    }

    /// For the nodes that start from now on.
    pub fn deploy(&self, project: Project) {
        *locked(&self.project) = project;
    }

    pub fn processes(&self) -> Vec<Arc<Process>> {
        locked(&self.processes).clone()
    }

    pub fn any_node(&self) -> Option<(Arc<Process>, Engine)> {
        let serving = locked(&self.serving);
        serving.get(self.world.dice.below(serving.len())).cloned()
    }

    pub fn node_of(&self, process: &Arc<Process>) -> Option<(Arc<Process>, Engine)> {
        let serving = locked(&self.serving);
        serving
            .iter()
            .find(|it| Arc::ptr_eq(&it.0, process))
            .cloned()
    }

    /// As through a load balancer.
    pub async fn call<T, Work>(&self, work: impl FnOnce(Engine) -> Work) -> Result<T, Miss>
    where
        Work: Future<Output = Result<T, Error>>,
    {
        call_at(self.any_node(), work).await
    }
}

pub async fn call_at<T, Work>(
    node: Option<(Arc<Process>, Engine)>,
    work: impl FnOnce(Engine) -> Work,
) -> Result<T, Miss>
where
    Work: Future<Output = Result<T, Error>>,
{
    let (process, engine) = node.ok_or(Miss::Refused)?;
    process.running().await.map_err(|_| Miss::Refused)?;
    let outcome = tokio::select! {
        biased;
        () = process.death() => return Err(Miss::Unanswered),
        outcome = Box::pin(work(engine)) => outcome,
    };
    process.running().await.map_err(|_| Miss::Unanswered)?;
    outcome.map_err(|error| {
        process.world.witness(error.code());
        if error.is_the_callers() {
            process.world.count(Outcome::CommandDenied);
            return Miss::Refused;
        }
        note_unless_injected(&process, "a call failed", &error);
        Miss::Unanswered
    })
}

fn note_unless_injected(process: &Process, what: &str, error: &Error) {
    if !process.has_lost_store() {
        let breakdown = format!("{what}: {error}");
        process.world.evidence().breakdowns.push(breakdown);
    }
}
