//! What an erasure removes, keeps and refuses.

use super::*;

#[tokio::test]
async fn a_customers_data_goes_and_what_the_books_need_stays() {
    let office = Office::new();
    let engine = office.lab.engine().await;
    let asked = engine.start(&pay("mei/a", 500)).await.unwrap();
    let paid = vote(&engine, &asked, Verdict::Approve).await.unwrap();
    let refused = engine.start(&pay("mei/b", 9_000)).await.unwrap();
    let other = engine.start(&pay("omar/a", 5)).await.unwrap();
    let earlier = engine.journal().seal().await.unwrap();

    let order = ErasureOrder {
        dry_run: true,
        ..ErasureOrder::of("mei")
    };
    let before = stored(&*office.lab.store).await;
    assert_eq!(engine.erase(&order, ops()).await.unwrap().runs.len(), 2);
    assert_eq!(stored(&*office.lab.store).await, before);

    let erasure = erase(&engine, "mei").await.unwrap();
    assert!(!office.holds("mei").await && office.holds("omar/a").await);
    let erased = engine.journal().erasure_of(paid.id).await.unwrap();
    assert_eq!(
        (&erased.by, Some(erased.erasure)),
        (&ops(), erasure.erasure)
    );
    let kept = erased.run.unwrap();
    let ([vote], [write]) = (&kept.votes[..], &kept.writes[..]) else {
        panic!("{kept:?}");
    };
    assert_eq!(
        (kept.status, &*vote.by.name, &*vote.step),
        (Status::Completed, "ann", "review")
    );
    assert_eq!(
        (&*write.tool, &write.args),
        ("pay", &json(r#"{"amount": 500}"#))
    );
    assert_eq!(write.result, json(r#"{"receipt": "r1"}"#));
    let run = engine.journal().run(refused.id).await.unwrap();
    assert_eq!(crate::rig::outcome(&run), "refused limit daily");
    assert!(run.erased_at.is_some() && run.subject.is_empty());

    let export = engine
        .journal()
        .export(ExportFilter::default())
        .await
        .unwrap();
    let text = read_out(export).await.unwrap();
    let proved = verify(text.as_bytes(), earlier.key, Some(&earlier)).unwrap();
    assert_eq!((proved.contents.runs, proved.contents.erased), (3, 2));
    assert_eq!(verified(&engine, of_customer("mei")).await.contents.runs, 0);
    assert_eq!(code(engine.journal().history(paid.id).await), "erased");
    assert_eq!(
        code(engine.journal().erasure_of(other.id).await),
        "not_erased"
    );
    assert_eq!(code(erase(&engine, "mei").await), "unknown_customer");
    let auditor = engine.desk(Principal::administrator(ops()));
    let explained = serde_json::to_string(&auditor.explain(paid.id).await.unwrap()).unwrap();
    assert!(explained.contains("r1") && !explained.contains("mei"));
    for term in ["mei", "mei/a"] {
        assert_eq!(found(&engine, term).await, []);
    }
    let all = engine.journal().runs(&RunFilter::default()).await.unwrap();
    assert_eq!(all.items.len(), 3);
}

#[tokio::test]
async fn todays_marks_count_for_the_fields_that_are_still_there() {
    let mut office = Office::new();
    let run = office
        .lab
        .engine()
        .await
        .start(&pay("mei/a", 5))
        .await
        .unwrap();
    let lab = &mut office.lab;
    lab.edit(
        "tools.yaml",
        "amount: { type: number, keep: true }",
        "amount: { type: number }",
    );
    lab.edit("tools.yaml", "receipt: {", "receipt_id: {");
    lab.edit(
        "refund.yaml",
        "order_id: { type: string }",
        "order_id: { type: string, keep: true }",
    );
    let engine = lab.engine().await;
    erase(&engine, "mei").await.unwrap();
    let kept = engine
        .journal()
        .erasure_of(run.id)
        .await
        .unwrap()
        .run
        .unwrap();
    assert_eq!(kept.input, json(r#"{"order_id": "mei/a"}"#));
    assert_eq!(kept.writes[0].args, json("{}"));
    assert_eq!(kept.writes[0].result, json(r#"{"receipt": "r1"}"#));
    assert_eq!(found(&engine, "mei/a").await, [run.id]);
}

#[tokio::test]
async fn only_the_exact_subject_is_erased() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    // The second has an order named `mei`.
    let others = [
        engine.start(&pay("Mei/a", 5)).await,
        engine.start(&pay("mei", 5)).await,
    ];
    assert_eq!(code(erase(&engine, "mei").await), "unknown_customer");
    let own = engine.start(&pay("mei/a", 5)).await.unwrap();
    assert_eq!(erase(&engine, "mei").await.unwrap().runs, [own.id]);
    for run in others {
        engine.journal().history(run.unwrap().id).await.unwrap();
    }
}

#[tokio::test]
async fn it_names_the_open_runs_and_erases_nothing() {
    let mut lab = Lab::new();
    let last = "  - { id: mark, call: mark, with: { order_id: '${{ input.order_id }}' } }\n";
    lab.edit(
        "mark.yaml",
        last,
        &format!("{last}  - {{ id: late, gate: input.ask }}\n"),
    );
    let engine = lab.engine().await;
    engine.start(&pay("mei/a", 5)).await.unwrap();
    let waiting = engine.start(&pay("mei/b", 500)).await.unwrap().id;
    let standing = engine.start(&mark("mei/c", false)).await.unwrap().id;
    lab.lose_next_reply("mark");
    let doubted = engine.start(&mark("mei/d", false)).await.unwrap().id;

    let before = stored(&*lab.store).await;
    let refusal = erase(&engine, "mei").await.unwrap_err().to_string();
    for words in [
        format!("{waiting} of refund is waiting"),
        format!("{standing} of mark has standing writes"),
        format!("{doubted} of mark is in doubt"),
    ] {
        assert!(refusal.contains(&words), "{refusal}");
    }
    assert_eq!(stored(&*lab.store).await, before);

    engine.cancel(waiting, ops(), None).await.unwrap();
    let applied = Resolution::Applied {
        result: Value::Null,
    };
    engine
        .resolve(doubted, ops(), applied, "seen".into())
        .await
        .unwrap();
    for run in [standing, doubted] {
        engine.acknowledge(run, ops(), None).await.unwrap();
    }
    assert_eq!(erase(&engine, "mei").await.unwrap().runs.len(), 4);
    let run = engine.journal().run(standing).await.unwrap();
    assert_eq!(run.standing_writes[0].tool, "mark");
}

#[tokio::test]
async fn no_limit_or_request_key_is_reset_and_the_customer_can_come_back() {
    let lab = Lab::new();
    let engine = lab.engine().await;
    let request = keyed("k", pay("mei/a", 8_950));
    let asked = engine.start(&request).await.unwrap();
    vote(&engine, &asked, Verdict::Approve).await.unwrap();
    let broken = failed(&lab, &engine, "mei/b").await;
    erase(&engine, "mei").await.unwrap();

    let engine = lab.engine().await;
    for again in [engine.start(&request).await, engine.dry_run(&request).await] {
        let again = again.unwrap();
        assert_eq!((again.id, again.status), (asked.id, Status::Completed));
        assert!(again.erased_at.is_some());
    }
    assert_eq!(
        code(engine.start(&keyed("k", pay("mei/a", 5))).await),
        "key_reused"
    );
    assert_eq!(code(engine.retry(broken, ops()).await), "erased");
    let over = engine.start(&pay("mei/c", 51)).await.unwrap();
    assert_eq!(crate::rig::outcome(&over), "refused limit daily");
    assert_eq!(lab.calls_to("pay").len(), 1);
    let within = engine.start(&pay("mei/c", 50)).await.unwrap();
    assert_eq!(
        (within.status, &*within.subject),
        (Status::Completed, "mei")
    );
    assert_eq!(erase(&engine, "mei").await.unwrap().runs.len(), 2);
}

#[tokio::test]
async fn tokens_pauses_and_notices_lose_the_name_and_pauses_hold() {
    let lab = Lab::with_settings(
        "callbacks: { jobs: { url: 'https://jobs.example/in', secret: '${{ env.KEY }}' } }",
    );
    let engine = lab.engine().await;
    let mut tokens = Vec::new();
    for subject in ["mei", "mei", "omar"] {
        engine
            .start(&pay(&format!("{subject}/a"), 5))
            .await
            .unwrap();
        let grant = agent_of(subject, &format!("agent of {subject}"));
        tokens.push(engine.create_token(grant, ops()).await.unwrap());
    }
    engine.authenticate(&tokens[0].token).await.unwrap();
    engine
        .revoke(&Holder::Id(tokens[1].id), ops())
        .await
        .unwrap();
    for (pause, comment) in [
        (Pause::Caller("mei".into()), "abuse"),
        (Pause::Tool("mark".into()), "因为mei投诉"),
        (Pause::Tool("pay".into()), "for Meisner and Nameit"),
    ] {
        engine
            .pause(pause, ops(), Some(comment.into()))
            .await
            .unwrap();
    }

    let erasure = erase(&engine, "mei").await.unwrap();
    assert_eq!(
        (erasure.tokens, erasure.actions.len(), erasure.notices),
        (vec![tokens[0].id], 4, 2)
    );
    let all = stored(&*lab.store).await;
    assert!(all.contains("Nameit") && !all.replace("Nameit", "").contains("mei"));
    assert_eq!(keys(&*lab.store, "outbox/").await.len(), 1);
    assert_eq!(
        code(engine.authenticate(&tokens[0].token).await),
        "not_signed_in"
    );
    assert_eq!(engine.tokens().await.unwrap()[0].id, tokens[2].id);
    assert_eq!(engine.pauses().await.unwrap().len(), 3);
    assert_eq!(
        engine
            .journal()
            .actions(None, None)
            .await
            .unwrap()
            .items
            .len(),
        8
    );
    assert_eq!(
        verified(&engine, ExportFilter::default())
            .await
            .contents
            .erased,
        6
    );
    engine
        .unpause(Pause::Caller("mei".into()), ops(), None)
        .await
        .unwrap();
}

#[tokio::test]
async fn rebuilding_the_indexes_passes_over_what_is_gone() {
    let office = Office::new();
    let (engine, store) = (office.lab.engine().await, &*office.lab.store);
    for order in ["mei/a", "omar/a"] {
        engine.start(&pay(order, 5)).await.unwrap();
    }
    office.lab.move_clock(1);
    erase(&engine, "mei").await.unwrap();
    archive(&engine).await.unwrap();
    let meta = String::from_utf8(keys(store, "meta").await.remove(0).1).unwrap();
    let marked = meta.replacen('{', r#"{"must_reindex":true,"#, 1);
    let commit = interlock_store::Commit {
        stream: "meta".into(),
        set: vec![("meta".into(), Some(marked.into()))],
        ..Default::default()
    };
    store.append(commit).await.unwrap();
    let engine = office.lab.engine().await;
    assert_eq!(keys(store, "meta").await[0].1, meta.as_bytes());
    assert_eq!(found(&engine, "mei").await, []);
    assert_eq!(office.prove(&engine).await.contents.erased, 1);
}

#[tokio::test]
async fn the_books_keep_the_true_refusal_and_the_caller_is_not_told_it() {
    let rig = crate::rig::Rig::new().await;
    let told = rig.run(crate::rig::refund("o-2001", "5")).await;
    let engine = rig.engine().await;
    erase(&engine, "c-100").await.unwrap();
    let erased = engine.journal().erasure_of(told.id).await.unwrap();
    let reason = erased.run.unwrap().reason.unwrap();
    assert_eq!(
        (reason.kind, reason.step),
        (ReasonKind::Gate, Some("owner".into()))
    );
    let run = engine.journal().run(told.id).await.unwrap();
    assert_eq!(crate::rig::outcome(&run), "refused tool order");
}
