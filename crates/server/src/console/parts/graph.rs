//! A run's graph. Each step has a row of its own, and the lines run in lanes beside the names, so
//! that no line passes behind a step and the drawing fits a phone.

use interlock_dag::{Progress, StepView};
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::words::terms;

/// In sixteenths of a rem. The style sheet gives the list's rows the same height.
const ROW: usize = 48;
const LANE: usize = 28;

pub fn graph(language: Language, steps: &[StepView]) -> Markup {
    let lanes = lanes(steps);
    let width = lanes.iter().max().map_or(0, |lane| (lane + 1) * LANE);
    let height = steps.len() * ROW;
    let centre = |row: usize| (lanes[row] * LANE + LANE / 2, row * ROW + ROW / 2);
    let rem = |units: usize| format!("{}rem", units as f32 / 16.0);
    html! {
        div.graph {
            svg viewBox={ "0 0 " (width) " " (height) } width=(rem(width)) height=(rem(height)) aria-hidden="true" {
                @for (row, step) in steps.iter().enumerate() {
                    @for parent in parents(steps, step) {
                        path.edge.ahead[step.progress == Progress::NotReached] d=(edge(centre(parent), centre(row))) {}
                    }
                }
                @for (row, step) in steps.iter().enumerate() {
                    @let (x, y) = centre(row);
                    g.node.(step.progress) transform={ "translate(" (x) " " (y) ")" } {
                        @if step.kind == "write" {
                            rect x="-10" y="-10" width="20" height="20" rx="4" {}
                        } @else {
                            circle r="10" {}
                        }
                        path d=(glyph(step.progress)) {}
                    }
                }
            }
            ol {
                @for step in steps {
                    li.(step.progress) {
                        span.step {
                            b title=(step.id) { (step.id) }
                            small {
                                (terms::step_kind(language, &step.kind))
                                @if let Some(tool) = &step.tool { " · " (tool) }
                            }
                        }
                        span.state { (terms::progress(language, step.progress)) }
                    }
                }
            }
        }
    }
}

fn parents(steps: &[StepView], step: &StepView) -> impl Iterator<Item = usize> {
    (0..steps.len()).filter(|row| step.parents.contains(&steps[*row].id))
}

/// A step keeps its lane down to its last child, which may then take the lane over.
fn lanes(steps: &[StepView]) -> Vec<usize> {
    let (mut lanes, mut kept_until) = (Vec::<usize>::new(), Vec::<usize>::new());
    for (row, step) in steps.iter().enumerate() {
        let is_free = |lane: &usize| kept_until[*lane] <= row;
        let inherited = parents(steps, step)
            .map(|parent| lanes[parent])
            .filter(is_free)
            .min();
        let lane = inherited.or_else(|| (0..kept_until.len()).find(is_free));
        let lane = lane.unwrap_or(kept_until.len());
        kept_until.resize(kept_until.len().max(lane + 1), 0);
        let last_child = steps.iter().rposition(|it| it.parents.contains(&step.id));
        kept_until[lane] = last_child.unwrap_or(row);
        lanes.push(lane);
    }
    lanes
}

/// Down the parent's lane, and across in the last row.
fn edge((from_x, from_y): (usize, usize), (x, y): (usize, usize)) -> String {
    let (turn, middle) = (y - ROW, y - ROW / 2);
    format!("M{from_x} {from_y}V{turn}C{from_x} {middle} {x} {middle} {x} {y}")
}

fn glyph(progress: Progress) -> &'static str {
    match progress {
        Progress::NotReached => "M0 0",
        Progress::Running => "M-2 -4L4 0L-2 4Z",
        Progress::Waiting => "M0 -5V0L3.5 2",
        Progress::Done => "M-4.5 0.5L-1.5 3.5L4.5 -3",
        Progress::Skipped => "M-4 0H4",
        Progress::Stopped => "M-3.5 -3.5L3.5 3.5M3.5 -3.5L-3.5 3.5",
        Progress::InDoubt => "M0 -5V1M0 4.6V5",
        Progress::Undone => "M4.5 0H-4M-1 -3.5L-4.5 0L-1 3.5",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Every graph of five steps, each named by which of the ten possible edges it has.
    #[test]
    fn no_line_passes_through_another_step() {
        for edges in 0..1 << 10 {
            let step = |row: usize| StepView {
                id: row.to_string(),
                kind: "let".into(),
                tool: None,
                parents: (0..row)
                    .filter(|parent| edges >> (row * (row - 1) / 2 + parent) & 1 == 1)
                    .map(|parent| parent.to_string())
                    .collect(),
                progress: Progress::Done,
            };
            let steps = Vec::from_iter((0..5).map(step));
            let lanes = lanes(&steps);
            for (row, step) in steps.iter().enumerate() {
                for parent in parents(&steps, step) {
                    assert!(
                        !lanes[parent + 1..row].contains(&lanes[parent]),
                        "{edges:b}"
                    );
                }
            }
        }
    }
}
