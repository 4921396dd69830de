//! A rotated refresh token, when its store moves.

use super::*;
use crate::copying::moved;

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_rotated_refresh_token_moves_to_postgres_or_the_store_does_not() {
    let client = "token_url: '${{ env.URL }}/token', client_id: id, client_secret: client-secret";
    let keys = format!("oauth2: {{ {client}, refresh_token: refresh-token-0 }}");
    let (folder, mut site) = (tempfile::tempdir().unwrap(), Site::with(&keys).await);
    site.store = Arc::new(EmbeddedStore::open(folder.path()).unwrap());
    site.state().rotates = true;
    let engine = site.engine().await;
    run(&engine, "look").await;
    engine.drain().await.unwrap();
    drop(engine);
    site.store = Arc::new(MemoryStore::new());

    let mut others = site.sources.clone();
    others.settings.text = others.settings.text.replace("token-0", "token-9");
    let refused = moved(folder.path(), &others, site.host())
        .await
        .err()
        .unwrap();
    assert!(refused.to_string().contains("follows from no backend"));

    site.store = moved(folder.path(), &site.sources, site.host())
        .await
        .unwrap();
    let later = run(&site.engine().await, "look").await;
    assert_eq!(
        (outcome(&later), site.state().issued),
        ("completed".into(), 2)
    );
}
