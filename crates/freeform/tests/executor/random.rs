//! A seeded model that calls anything with anything.

use interlock_freeform::*;
use interlock_skills::{Message, RouteDecision};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::bench::*;

const SKILLS: [&str; 9] = [
    "orders", "refund", "quiet", "help", "minutes", "a", "b", "c", "nonsense",
];
const NAMES: [&str; 10] = [
    "order_get",
    "order_get",
    "order_list",
    "team_tell",
    "order_pay",
    "propose_pay",
    "load_skill",
    "load_skill",
    "load_skill",
    "approve",
];

fn pick<T: Copy>(items: &[T], dice: &mut impl Iterator<Item = usize>) -> T {
    items[dice.next().unwrap_or_default() % items.len()]
}

fn step(bench: &mut Bench, dice: &mut impl Iterator<Item = usize>) {
    let skill = pick(&SKILLS, dice);
    match bench.effect() {
        None => bench.say(pick(&["yes", "1", "I approve"], dice)),
        Some(Effect::Route { .. }) => {
            let decisions = [
                RouteDecision::Match,
                RouteDecision::Ask,
                RouteDecision::None,
            ];
            bench.route(pick(&decisions, dice), &[skill, pick(&SKILLS, dice)])
        }
        Some(Effect::AskModel(request)) => {
            let count = |message: &Message| match message {
                Message::Assistant { calls, .. } => calls.len() as i64,
                Message::Result { .. } => -1,
                Message::Customer(_) => 0,
            };
            assert_eq!(request.messages.iter().map(count).sum::<i64>(), 0);
            let calls = (0..pick(&[0, 1, 1, 3], dice)).map(|_| match pick(&NAMES, dice) {
                name @ "load_skill" => {
                    call(name, &format!(r#"{{"name": "{}"}}"#, pick(&SKILLS, dice)))
                }
                name @ "order_get" => call(name, r#"{"order_id": "o-1"}"#),
                name => call(
                    name,
                    pick(
                        &[
                            "{}",
                            PAYMENT,
                            r#"{"customer": "other"}"#,
                            r#"{"about": "other"}"#,
                        ],
                        dice,
                    ),
                ),
            });
            bench.reply("It is approved.", calls.collect())
        }
        Some(Effect::Call { tool, args }) => {
            assert!(tool.tool().write_rules().is_none() && !args.to_string().contains("other"));
            let result = match tool.tool().name.as_str() {
                "order.get" => order_of(pick(&["me", "other"], dice)),
                _ => json("[]"),
            };
            bench.tool_gives(result)
        }
        Some(Effect::Propose(_)) => bench.hear(Input::RunSeen(news(1, Standing::Completed))),
        Some(Effect::ReadReference { .. }) => bench.hear(Input::Failed {
            cause: "gone".into(),
        }),
    };
}

proptest! {
    #![proptest_config(Config { cases: 48, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_hidden_field_reaches_it_and_the_rules_on_loading_hold(dice in prop::collection::vec(0..5040usize, 600)) {
        let mut bench = Bench::with(&[("a", "dependencies: [b, quiet]"), ("b", ""), ("c", "")]);
        let mut dice = dice.into_iter();
        while dice.len() > 0 {
            step(&mut bench, &mut dice);
            let loaded = Vec::from_iter(bench.state.loaded_skills());
            let has = |name| loaded.contains(&name);
            prop_assert!(loaded.len() <= 5 && !(has("refund") && has("quiet")), "{loaded:?}");
            prop_assert!(!has("a") || has("b") && has("quiet"), "{loaded:?}");
            prop_assert!(!has("minutes") || loaded.len() == 1, "{loaded:?}");
        }
        for hidden in [PHONE, "7.25", "UNDECLARED", "owner"] {
            prop_assert!(!bench.sent.contains(hidden), "{hidden}");
        }
        prop_assert!(bench.state.proposals.len() <= 1);
    }
}
