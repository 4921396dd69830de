//! Tests that span the rules. Each rule's own tests are in its file.

mod children;
mod damage;
mod generated;
mod http;
mod manual;
mod messages;
mod oracle;
mod plans;
mod saved_files;
mod settings;
mod skills;
mod transports;

use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::testing::file;
use crate::{Plan, Sources, StepKind};

/// A project that uses every key.
fn full_project() -> Sources {
    let workflow = file("workflows/return.yaml", include_str!("full/return.yaml"));
    Sources {
        settings: file("interlock.yaml", include_str!("full/interlock.yaml")),
        tools: Some(file("tools.yaml", include_str!("full/tools.yaml"))),
        workflows: vec![workflow],
    }
}

/// What two compilations of one workflow must agree on.
fn outline(plan: &Plan) -> String {
    let mut outline = [&*plan.source, &plan.catalogue.source, &plan.mermaid()].concat();
    for step in &plan.steps {
        outline += &format!("{} {}\n", step.ancestors, step.result_is_used);
        outline += &match &step.kind {
            StepKind::Call(call) => format!("{:?} {:?}", call.with, call.for_each),
            other => format!("{other:?}"),
        };
    }
    outline
}

fn seeded_runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })
}
