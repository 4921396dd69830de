//! One run's side of taking turns.

use interlock_core::RunId;
use interlock_dag::Event;
use interlock_dag::shared::Turn;

use crate::bench::*;

fn taken(stalled: bool) -> Turn {
    Turn {
        behind: Some(RunId::new(Default::default(), [2; 10])),
        stalled,
        longest_queue: 1,
        ..Turn::default()
    }
}

fn arriving(turn: Turn) -> Bench {
    let mut bench = Bench::new(TOOLS, &[ORDER, PAY], 1, false);
    bench.turn = turn;
    bench.begun()
}

#[test]
fn a_run_reads_nothing_before_its_turn() {
    for (stalled, status) in [(false, "running"), (true, "waiting")] {
        let mut bench = arriving(taken(stalled));
        assert_eq!(
            (bench.outcome(), bench.asking_for().len()),
            (status.into(), 0)
        );
        bench.turn = Turn::default();
        assert_eq!(bench.wake_after(seconds(1)).serve().outcome(), "completed");
    }
}

#[test]
fn a_turn_begins_only_when_the_last_write_is_visible() {
    let free_at = arriving(Turn::default()).now + seconds(4);
    let mut bench = arriving(Turn {
        free_at,
        ..Turn::default()
    });
    assert_eq!(bench.serve().sent[0].not_before, free_at);
}

#[test]
fn nobody_waits_for_ever_or_in_an_endless_queue() {
    let mut bench = arriving(taken(true));
    assert_eq!(
        (bench.wake_at_deadline().outcome(), bench.run.locks().len()),
        ("failed expired pay".into(), 0)
    );
    assert_eq!(
        arriving(Turn {
            longest_queue: 1_000,
            ..taken(false)
        })
        .outcome(),
        "failed limit pay"
    );
}

#[test]
fn a_cancelled_run_leaves_the_queue() {
    let mut bench = arriving(taken(true));
    bench.cancel().unwrap();
    assert_eq!(
        (bench.outcome(), bench.run.locks().len()),
        ("cancelled cancelled".into(), 0)
    );
}

#[test]
fn a_run_gives_up_what_it_holds_before_it_waits_for_more() {
    let second = "\n- { id: second, call: keyed, with: { id: '${{ steps.order.owner }}' } }";
    let mut bench = Bench::start(&[ORDER, PAY, second], 1);
    bench.turn = taken(false);
    bench.reply("order", answered(200, bench.order));
    let changes = bench.journal.iter().filter_map(|(_, event)| match event {
        Event::LocksTaken { locks }
        | Event::LocksReleased { locks, .. }
        | Event::LocksQueued { locks } => Some((event.kind(), locks.len())),
        _ => None,
    });
    assert_eq!(
        changes.collect::<Vec<_>>(),
        [
            ("locks_taken", 1),
            ("locks_released", 1),
            ("locks_queued", 2)
        ]
    );
}

#[test]
fn a_run_from_before_an_edit_takes_todays_lock_too() {
    let mut bench = Bench::start(&[ORDER, REVIEW, PAY], 1);
    bench.serve().edit_tools(
        "lock: order:${{ args.id }}",
        "lock: customer:${{ caller.subject }}",
    );
    assert_eq!(
        Vec::from_iter(bench.approve("review").run.locks()),
        ["customer:u1", "order:A1"]
    );
}
