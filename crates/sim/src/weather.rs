//! The faults that come with time, and not with a call.

use std::sync::Arc;

use crate::Fault;
use crate::clock::sleep;
use crate::fleet::Fleet;

pub async fn blow(fleet: Arc<Fleet>) {
    let (world, dice) = (&fleet.world, &fleet.world.dice);
    while !world.is_calm() {
        sleep(dice.within(500..=1_500)).await;
        for process in fleet.processes() {
            if world.strikes(Fault::NodeStalled) {
                process.stall();
            }
        }
        if world.strikes(Fault::BackendDown) {
            world.shop().down_until = world.clock.now() + dice.within(300..=4_000);
        }
        let step = dice.within(50..=dice.pick([1_000, 20_000]));
        for (fault, by) in [
            (Fault::ClockSteppedBack, -step),
            (Fault::ClockSteppedForward, step),
        ] {
            if world.strikes(fault) {
                world.clock.step(by);
                fleet.network.clock_stepped.notify_waiters();
            }
        }
    }
}
