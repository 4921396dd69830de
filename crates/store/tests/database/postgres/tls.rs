//! Each `sslmode` against a server with no certificate, and one with a certificate for 127.0.0.1.

use interlock_store::{DatabaseProblem, PostgresAddress, PostgresStore, Store};

use crate::helpers::{record, refusal};
use crate::server::Server;

const MAKE_CERTIFICATES: &str = "
    new() { openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 \"$@\"; }
    new -subj /CN=ours -keyout ours.key -out ours.pem
    new -subj /CN=theirs -keyout theirs.key -out theirs.pem
    new -subj /CN=server -keyout data/server.key -out data/server.crt -CA ours.pem -CAkey ours.key \
        -addext basicConstraints=CA:FALSE -addext subjectAltName=IP:127.0.0.1
    chown --reference data data/server.*
    echo 'hostssl all all all scram-sha-256' >data/pg_hba.conf";

#[tokio::test]
#[ignore = "needs PostgreSQL: tests/postgres/run"]
async fn a_server_that_cannot_prove_itself_is_refused() {
    let server = Server::start();
    let open = async |host: &str, query: &str| {
        let database = server.place.database.replace("127.0.0.1", host);
        let query = query.replace("DIR/", &server.path("").to_string_lossy());
        PostgresStore::open(&PostgresAddress::parse(&format!("{database}?{query}")).unwrap()).await
    };
    let is_insecure = |opened| matches!(refusal(opened), DatabaseProblem::Insecure(_));
    assert!(is_insecure(open("127.0.0.1", "sslmode=require").await));
    assert!(is_insecure(open("127.0.0.1", "sslmode=verify-full").await));

    server.shell(MAKE_CERTIFICATES);
    server.restart_with("ssl = on");
    let good = [
        ("127.0.0.1", ""),
        ("localhost", "sslmode=require&channel_binding=require"),
        ("localhost", "sslmode=verify-ca&sslrootcert=DIR/ours.pem"),
        ("127.0.0.1", "sslmode=verify-full&sslrootcert=DIR/ours.pem"),
    ];
    for (length, (host, query)) in (0..).zip(good) {
        let store = open(host, query).await.unwrap();
        store.append(record("run", length)).await.unwrap();
    }
    for (host, query) in [
        ("localhost", "sslmode=verify-full&sslrootcert=DIR/ours.pem"),
        ("127.0.0.1", "sslmode=verify-full"),
        ("127.0.0.1", "sslrootcert=DIR/theirs.pem"),
        ("127.0.0.1", "sslmode=verify-ca&sslrootcert=DIR/theirs.pem"),
        ("127.0.0.1", "sslmode=require&sslrootcert=DIR/theirs.pem"),
        ("127.0.0.1", "sslmode=require&sslrootcert=DIR/missing.pem"),
    ] {
        assert!(is_insecure(open(host, query).await), "{host} {query}");
    }
    let plain = open("127.0.0.1", "sslmode=disable").await;
    assert!(matches!(refusal(plain), DatabaseProblem::TurnedAway(_)));
}
