//! What becomes of one attempt at a call, between a node and the shop.

use std::sync::Arc;

use interlock_dag::{Body, Reply, Request};
use interlock_runtime::Value;
use tokio::sync::{Notify, oneshot};

use crate::clock::{Millis, sleep, span};
use crate::evidence::Attempt;
use crate::process::Process;
use crate::rules::Tool;
use crate::shop::{Parcel, Write, receipt};
use crate::world::World;
use crate::{Allowance, Fault};

const OF_READS: [Fault; 5] = [
    Fault::ConnectionRefused,
    Fault::RequestLost,
    Fault::ReplyLate,
    Fault::Throttled,
    Fault::ErrorBeforeApplying,
];
const OF_WRITES: [Fault; 10] = [
    Fault::ConnectionRefused,
    Fault::RequestLost,
    Fault::RequestLate,
    Fault::ReplyLost,
    Fault::ReplyLate,
    Fault::ReplyGarbled,
    Fault::Throttled,
    Fault::ErrorBeforeApplying,
    Fault::ErrorAfterApplying,
    Fault::WriteDeclined,
];
/// How long past its timeout a write may land, if its tool has no probe and so states no `settle`.
const LATEST_WITHOUT_PROBE: Millis = 5_000;

#[derive(Default)]
pub struct Network {
    pub clock_stepped: Notify,
}

/// What the node hears, and how long after the request left.
struct Answer(Millis, Reply);

impl Network {
    pub async fn send(self: Arc<Self>, process: Arc<Process>, request: Request) -> Reply {
        let world = &process.world;
        let (name, timeout) = (&request.tool.name, request.tool.timeout);
        if process.is_dead() {
            return lost();
        }
        world.witness((name, request.call.0));
        let Some(terms) = request.write else {
            let reply = tokio::time::timeout(timeout, read(&process, name, &request.args)).await;
            return reply.unwrap_or_else(|_| lost());
        };
        let parcel = Parcel {
            write: Write::of(name, &request.args),
            key: terms.key,
            handed_at: world.clock.now(),
        };
        let log = AttemptLog::open(&process.world, &parcel);
        let (answer, answered) = oneshot::channel();
        // A socket's bytes leave whether or not anyone still waits for the reply.
        tokio::spawn(self.carry(process.clone(), parcel, log.clone(), answer));
        let reply = tokio::time::timeout(timeout, answered).await;
        let reply = reply.ok().and_then(Result::ok).unwrap_or_else(lost);
        if process.running().await.is_ok() && is_certain(&reply) {
            log.update(|attempt| attempt.is_answered = true);
        }
        reply
    }

    async fn carry(
        self: Arc<Self>,
        process: Arc<Process>,
        parcel: Parcel,
        log: AttemptLog,
        answer: oneshot::Sender<Reply>,
    ) {
        let world = &process.world;
        if world.strikes(Fault::NodeStalledBeforeSend) {
            process.stall();
        }
        let has_left =
            process.running().await.is_ok() && process.may_crash(Fault::CrashBeforeSend).is_ok();
        if let Some(tool) = world.rules.tool(&parcel.write.id.tool).filter(|_| has_left) {
            let (arrivals, Answer(delay, reply)) = fate_of_write(world, tool);
            let left_at = world.clock.now();
            drop(process.may_crash(Fault::CrashAfterSend));
            let arrive = async {
                for after in arrivals {
                    self.travel_until(world, tool, left_at + after).await;
                    world.shop().apply(world, &parcel);
                }
            };
            let reply = async {
                sleep(delay).await;
                drop(answer.send(reply));
            };
            tokio::join!(biased; arrive, reply);
        }
        log.update(|attempt| attempt.is_in_flight = false);
    }

    async fn travel_until(&self, world: &World, tool: &Tool, arrival: Millis) {
        while world.clock.now() < arrival {
            if tool.settle.is_some() && world.must_hurry(Allowance::WriteHurriedByClockStep) {
                return;
            }
            tokio::select! {
                biased;
                () = world.clock.sleep_until(arrival) => {}
                () = self.clock_stepped.notified() => {}
            }
        }
    }
}

async fn read(process: &Process, tool: &str, args: &Value) -> Reply {
    let world = &process.world;
    if process.running().await.is_err() {
        return lost();
    }
    let (way, fault) = (world.dice.within(1..=15), fault_among(world, &OF_READS));
    let Answer(delay, reply) = match fault.and_then(|fault| turned_away(world, fault, way)) {
        Some(answer) => answer,
        None => {
            sleep(way).await;
            let result = world.shop().read(world, tool, args);
            let delay = fault.map_or(0, |_| world.dice.within(100..=1_500));
            Answer(delay, answered(200, Body::Json(result)))
        }
    };
    sleep(delay).await;
    reply
}

fn fault_among(world: &World, faults: &[Fault]) -> Option<Fault> {
    let is_down = world.clock.now() < world.shop().down_until;
    match is_down {
        true => Some(
            world
                .dice
                .pick([Fault::ConnectionRefused, Fault::ErrorBeforeApplying]),
        ),
        false => world.first_to_strike(faults),
    }
}

/// For the faults by which the shop does nothing.
fn turned_away(world: &World, fault: Fault, way: Millis) -> Option<Answer> {
    let reply = match fault {
        Fault::ConnectionRefused => Reply::NotSent {
            cause: "connection refused".into(),
        },
        Fault::RequestLost => return Some(Answer(world.dice.pick([way, 3_000]), lost())),
        Fault::Throttled => Reply::Answered {
            status: 429,
            body: Body::Empty,
            retry_at: (world.dice.percent(50))
                .then(|| world.clock.wall() + span(world.dice.pick([1_000, 2_000, 40_000]))),
        },
        Fault::ErrorBeforeApplying => answered(world.dice.pick([500, 503]), Body::Empty),
        Fault::WriteDeclined => answered(world.dice.pick([422, 422, 401]), Body::Empty),
        _ => return None,
    };
    Some(Answer(way, reply))
}

/// How long after it left the shop applies it, each time that it does, and what the node hears.
fn fate_of_write(world: &World, tool: &Tool) -> (Vec<Millis>, Answer) {
    let (dice, way) = (&world.dice, world.dice.within(1..=30));
    let fault = fault_among(world, &OF_WRITES);
    if let Some(answer) = fault.and_then(|fault| turned_away(world, fault, way)) {
        return (Vec::new(), answer);
    }
    // The bound that `settle` states: by then a write that will ever land shows in reads.
    let latest = (tool.settle).map_or(LATEST_WITHOUT_PROBE, |settle| settle - tool.visible_after);
    let latest = tool.timeout + latest - 1;
    let (mut arrivals, soon) = (vec![way], way + dice.within(1..=30));
    let done = answered(200, Body::Json(receipt()));
    let answer = match fault {
        Some(Fault::RequestLate) => {
            arrivals[0] = dice.pick([dice.within(100..=latest), latest]);
            match dice.percent(50) {
                true => Answer(soon, answered(504, Body::Empty)),
                false => Answer(arrivals[0] + 1, done),
            }
        }
        Some(Fault::ReplyLost) => Answer(dice.pick([soon, tool.timeout + 1]), lost()),
        Some(Fault::ReplyLate) => Answer(dice.within(100..=tool.timeout * 2), done),
        Some(Fault::ReplyGarbled) => {
            let cause = "it is not JSON".into();
            Answer(soon, answered(200, Body::Unreadable { cause }))
        }
        Some(_) => Answer(soon, answered(dice.pick([500, 502, 409]), Body::Empty)),
        None => Answer(soon, done),
    };
    // As a proxy does that takes a request with a key for safe to repeat.
    if tool.key_lifetime.is_some() && world.strikes(Fault::RequestRepeated) {
        arrivals.push(dice.within(arrivals[0]..=latest));
    }
    (arrivals, answer)
}

fn answered(status: u16, body: Body) -> Reply {
    Reply::Answered {
        status,
        body,
        retry_at: None,
    }
}

fn lost() -> Reply {
    Reply::Lost {
        cause: "no reply came".into(),
    }
}

fn is_certain(reply: &Reply) -> bool {
    match reply {
        Reply::Answered { status, body, .. } => {
            matches!((status, body), (200, Body::Json(_)) | (401 | 422 | 429, _))
        }
        other => matches!(other, Reply::NotSent { .. }),
    }
}

/// Where an attempt is in the evidence.
#[derive(Clone)]
struct AttemptLog {
    world: Arc<World>,
    ticket: usize,
    place: usize,
}

impl AttemptLog {
    fn open(world: &Arc<World>, parcel: &Parcel) -> Self {
        let (ticket, mut place) = (parcel.write.id.ticket, 0);
        if let Some(ticket) = world.evidence().tickets.get_mut(ticket) {
            place = ticket.attempts.len();
            ticket.attempts.push(Attempt {
                write: parcel.write.clone(),
                handed_at: parcel.handed_at,
                is_in_flight: true,
                is_answered: false,
            });
        }
        Self {
            world: world.clone(),
            ticket,
            place,
        }
    }

    fn update(&self, change: impl FnOnce(&mut Attempt)) {
        if let Some(ticket) = self.world.evidence().tickets.get_mut(self.ticket) {
            change(&mut ticket.attempts[self.place]);
        }
    }
}
