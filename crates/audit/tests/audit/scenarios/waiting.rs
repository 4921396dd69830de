//! Cases of a workflow that has `until`.

use interlock_audit::scenario::Coverage;
use interlock_spec::Checked;

use super::{PAID, checked, run, sources, with_case};

/// The usual workflow, which first waits for the risk to be low.
pub fn project() -> Checked {
    let mut sources = sources();
    let keys =
        "until: result.level == 'low', every: 1h, expires: 9h, wake_on: 'risk:${{ input.id }}'";
    let text = &mut sources.workflows[0].text;
    *text = text.replace("call: risk,", &format!("call: risk, {keys},"));
    checked(&sources)
}

fn failure(decisions: &str, expect: &str) -> Option<String> {
    let replies =
        "replies: { risk: [{ result: { level: high }, times: 2 }, result: { level: low }] }";
    let text = with_case(&[replies, &format!("decisions: [{decisions}]"), expect]);
    let mut report = run(&text, &project(), &mut Coverage::default()).remove(0);
    (!report.passed).then(|| report.failures.remove(0).happened)
}

#[test]
fn time_and_events_bring_the_next_reply() {
    assert_eq!(failure("wait: 1h, wait: 1h", PAID), None);
    assert_eq!(failure("event: 'risk:A1', wake: risk", PAID), None);
    assert!(
        failure("wait: 1h, wait: 59m", PAID)
            .unwrap()
            .starts_with("waiting")
    );
    assert!(
        failure("wait: 9h", PAID)
            .unwrap()
            .starts_with("refused at `risk` (expired)")
    );
    let wrong = failure("event: 'risk:B2'", PAID).unwrap();
    assert!(wrong.starts_with("only `risk:A1` would wake it"), "{wrong}");
}
