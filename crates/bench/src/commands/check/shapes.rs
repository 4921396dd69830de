//! Generated workflows that pass the check. A step is its keys but for `id`, which is its place.

use std::ops::Range;

const LAYER_WIDTH: usize = 25;
const GUARD_STEPS: usize = 4;
const THE_ORDER: &str = "${{ input.order_id }}";

pub fn all(steps: usize) -> [(&'static str, Vec<String>); 6] {
    [
        ("one read, for comparison", chain(1)),
        ("a chain of reads", chain(steps)),
        ("a fan of reads, joined", fan(steps)),
        (
            "layers, each read after the whole layer above",
            layers(steps),
        ),
        ("writes behind one guard", one_guard(steps)),
        (
            "writes, each with its own reads and gates",
            many_guards(steps),
        ),
    ]
}

pub fn workflow(steps: &[String]) -> String {
    let head = "name: generated\nversion: 1.0.0\ninput:\n  order_id: { type: string }\nsteps:\n";
    let steps = steps.iter().enumerate();
    let lines = steps.map(|(place, keys)| format!("  - {{ id: s{place}, {keys} }}\n"));
    head.to_owned() + &String::from_iter(lines)
}

fn chain(steps: usize) -> Vec<String> {
    Vec::from_iter((0..steps).map(|place| read_after(place.saturating_sub(1)..place)))
}

fn fan(steps: usize) -> Vec<String> {
    let mut all = vec![read_after(0..0)];
    all.resize(steps - 1, read_after(0..1));
    all.push(read_after(1..steps - 1));
    all
}

fn layers(steps: usize) -> Vec<String> {
    Vec::from_iter((0..steps).map(|place| {
        let first = place - place % LAYER_WIDTH;
        read_after(first.saturating_sub(LAYER_WIDTH)..first)
    }))
}

fn one_guard(steps: usize) -> Vec<String> {
    let mut all = Vec::from(guard(0, THE_ORDER));
    all.resize(steps, write(THE_ORDER));
    all
}

fn many_guards(steps: usize) -> Vec<String> {
    let mut all = Vec::new();
    while all.len() + GUARD_STEPS < steps {
        let order = format!("{THE_ORDER}-{}", all.len());
        all.extend(guard(all.len(), &order));
        all.push(write(&order));
    }
    all
}

/// It uses its last parent's result, so that the checker has a name to resolve.
fn read_after(parents: Range<usize>) -> String {
    let order = match parents.clone().next_back() {
        Some(last) => format!("${{{{ steps.s{last}.customer_id }}}}"),
        None => THE_ORDER.to_owned(),
    };
    let needs = Vec::from_iter(parents.map(|parent| format!("s{parent}"))).join(", ");
    format!("needs: [{needs}], {}", read("order.query", &order))
}

fn guard(place: usize, order: &str) -> [String; GUARD_STEPS] {
    let risk = place + 1;
    [
        read("order.query", order),
        read("risk.query", order),
        format!("gate: steps.s{place}.customer_id == caller.subject"),
        format!("gate: steps.s{risk}.level == 'low'"),
    ]
}

fn read(tool: &str, order: &str) -> String {
    format!(r#"call: {tool}, with: {{ order_id: "{order}" }}"#)
}

fn write(order: &str) -> String {
    format!(r#"call: order.set_address, with: {{ order_id: "{order}", address: 1 Mill Lane }}"#)
}
