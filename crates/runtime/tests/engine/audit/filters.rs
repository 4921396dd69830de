//! What a filtered export has, and what it does not give away.

use interlock_audit::{ExportReader, StreamName};
use interlock_runtime::{Pause, StartRequest};

use super::*;
use crate::rig::*;

#[tokio::test]
async fn each_filter_gives_just_its_runs_and_still_verifies_and_replays() {
    let rig = Rig::new().await;
    let for_customer = |subject: &str, request| StartRequest {
        subject: subject.into(),
        ..request
    };
    let mut runs = Vec::new();
    for request in [
        refund("o-1005", "5"),
        move_to("o-1001", ADDRESS),
        for_customer("C-100", refund("o-1005", "5")),
        for_customer("c-200", refund("c-100", "5")),
    ] {
        runs.push(rig.run(request).await);
        rig.move_clock(HOUR);
    }
    let engine = rig.engine().await;
    let pause = Pause::Caller("job".into());
    engine
        .pause(pause, person("ann", "ops"), None)
        .await
        .unwrap();
    let at = |run: usize| Some(runs[run].id.started_at());
    let filter = |since, until, workflow: Option<&str>, subject: Option<&str>| ExportFilter {
        since,
        until,
        workflow: workflow.map(Into::into),
        subject: subject.map(Into::into),
    };
    for (filter, wanted, actions) in [
        (filter(at(1), None, None, None), &[1, 2, 3][..], 1),
        (filter(at(1), at(3), None, None), &[1, 2], 0),
        (filter(None, None, Some("refund"), None), &[0, 2, 3], 0),
        (filter(None, None, None, Some("c-100")), &[0, 1], 0),
        (filter(at(1), None, Some("refund"), Some("c-100")), &[], 0),
    ] {
        let export = export_of(engine.journal(), filter).await;
        let key = engine.journal().public_key().await.unwrap();
        let verified = interlock_audit::verify(export.as_bytes(), key, None).unwrap();
        assert_eq!(verified.contents.actions, actions);
        assert!(interlock_audit::replay(export.as_bytes()).is_identical());
        let mut reader = ExportReader::open(export.as_bytes()).unwrap();
        let names = Vec::from_iter(std::iter::from_fn(|| {
            Some(reader.next_stream().unwrap()?.name)
        }));
        for (index, run) in runs.iter().enumerate() {
            assert_eq!(
                names.contains(&StreamName::Run(run.id)),
                wanted.contains(&index)
            );
            assert_eq!(
                export.contains(&run.id.to_string()),
                wanted.contains(&index)
            );
        }
    }
    let backwards = engine
        .journal()
        .export(filter(at(2), at(1), None, None))
        .await;
    assert_eq!(backwards.err().unwrap().code(), "bad_text");
}
