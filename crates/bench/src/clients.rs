//! Clients in a closed loop: each asks for a run, checks the reply, and asks for the next.

use std::sync::Arc;
use std::time::Instant;

use tokio::task::JoinSet;

use crate::Outcome;
use crate::api::{Card, Client};
use crate::figures::Sample;
use crate::server::Server;
use crate::workload::{Change, Kind, Workload};

pub const MANY: usize = 64;

pub struct Clients {
    clients: Vec<Client>,
    workload: Arc<Workload>,
}

impl Clients {
    pub async fn connect(
        server: &Server,
        token: &str,
        count: usize,
        workload: &Arc<Workload>,
    ) -> Outcome<Self> {
        let mut clients = Vec::new();
        for _ in 0..count {
            clients.push(server.client(token).await?);
        }
        let workload = workload.clone();
        Ok(Self { clients, workload })
    }

    /// Runs that are under way at `end` are heard out.
    pub async fn run_until(self, kind: Kind, end: Instant) -> Outcome<Vec<Sample>> {
        let samples = self.each(|_, mut client, workload| async move {
            let mut samples = Vec::new();
            while Instant::now() < end {
                let (change, began) = (workload.next(kind), Instant::now());
                let run = client.start(&change).await?;
                samples.push(Sample::since(began));
                workload.accept(&change, &run)?;
            }
            Ok(samples)
        });
        Ok(samples.await?.concat())
    }

    pub async fn run_exactly(self, kind: Kind, runs: u64) -> Outcome {
        let count = self.clients.len();
        let all = self.each(|place, mut client, workload| async move {
            for _ in (place as u64..runs).step_by(count) {
                let change = workload.next(kind);
                workload.accept(&change, &client.start(&change).await?)?;
            }
            Ok(())
        });
        all.await.map(drop)
    }

    /// Gives the requests that got no reply.
    pub async fn run_until_cut_off(self) -> Outcome<Vec<Change>> {
        let unanswered = self.each(|_, mut client, workload| async move {
            loop {
                let change = workload.next(Kind::Plain);
                match client.start(&change).await {
                    Ok(run) => workload.accept(&change, &run)?,
                    Err(cause) if cause.is::<hyper::Error>() => return Ok(change),
                    Err(cause) => return Err(cause),
                }
            }
        });
        unanswered.await
    }

    pub async fn approve(self, cards: Vec<Card>) -> Outcome {
        let (count, cards) = (self.clients.len(), Arc::new(cards));
        let all = self.each(|place, mut client, workload| {
            let cards = cards.clone();
            async move {
                for card in cards.iter().skip(place).step_by(count) {
                    workload.accept_approved(&card.subject, &client.approve(card).await?)?;
                }
                Ok(())
            }
        });
        all.await.map(drop)
    }

    /// The first error stops them all.
    async fn each<T: Send + 'static, Work: Future<Output = Outcome<T>> + Send + 'static>(
        self,
        work: impl Fn(usize, Client, Arc<Workload>) -> Work,
    ) -> Outcome<Vec<T>> {
        let mut tasks: JoinSet<_> = (self.clients.into_iter().enumerate())
            .map(|(place, client)| work(place, client, self.workload.clone()))
            .collect();
        let mut results = Vec::new();
        while let Some(result) = tasks.join_next().await {
            results.push(result??);
        }
        Ok(results)
    }
}
