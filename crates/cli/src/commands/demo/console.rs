//! `demo --console`: a morning's queue, left open to be worked.

use interlock_dag::{Actor, Status};
use interlock_runtime::{Engine, Grant, Project, Scope};
use interlock_shop::{Action, Fault, Risk, Shop};
use serde::Serialize;

use super::agent::{CUSTOMER, change_address, expect, start};
use crate::commands::serve::{self, StopSignals};
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::Page;

const NEW_ADDRESS_IN_CHINA: &str = r#"{"order_id": "o-1010", "address": {"recipient": "前台",
    "street": "云栖路 66 号", "city": "宁波市", "region": "浙江省", "postal_code": "315000", "country": "CN"}}"#;

#[derive(Serialize)]
struct Open {
    url: String,
    shop: String,
    operator_token: String,
    colleague_token: String,
    job_token: String,
}

pub async fn serve(
    context: &Context,
    engine: &Engine,
    project: &Project,
    shop: &Shop,
    address: &str,
) -> Outcome {
    let (mut signals, server) = (StopSignals::catch()?, serve::listen(engine, address).await?);
    super::talks::hold(engine).await?;
    fill_the_queue(engine, shop).await?;
    let roles = Vec::from_iter(serve::approving_roles(engine, project).await?);
    let open = Open {
        url: serve::url_of(server.address()),
        shop: shop.url(),
        operator_token: token(engine, "operator", Scope::Admin, roles.clone()).await?,
        colleague_token: token(engine, "colleague", Scope::Operate, roles).await?,
        job_token: token(engine, "agent", Scope::Start, Vec::new()).await?,
    };
    context.print(&open, || page(&open))?;
    let stop = async {
        signals.next().await;
        Ok(())
    };
    server.run(stop).await?;
    Ok(Exit::Done)
}

async fn fill_the_queue(engine: &Engine, shop: &Shop) -> Result<(), Failure> {
    for (order, street, told) in [
        ("o-1001", "3 Quay Road", Status::Completed),
        ("o-1004", "3 Quay Road", Status::Refused),
        ("o-1002", "PO Box 77", Status::Waiting),
    ] {
        expect(&change_address(engine, order, street).await?, told)?;
    }
    shop.set_risk("o-1010", Risk::High);
    // The shop pays the next refund, and answers without the refund's id.
    let garbled = Fault::Status {
        code: 200,
        applied: true,
    };
    shop.inject(Action::Refund, garbled);
    for (workflow, input, told) in [
        ("address-update", NEW_ADDRESS_IN_CHINA, Status::Waiting),
        ("cancel-order", r#"{"order_id": "o-1003"}"#, Status::Waiting),
        (
            "refund",
            r#"{"order_id": "o-1006", "amount": 250}"#,
            Status::Waiting,
        ),
        ("refund", r#"{"order_id": "o-1007"}"#, Status::Refused),
        (
            "refund",
            r#"{"order_id": "o-1005", "amount": 12.50}"#,
            Status::InDoubt,
        ),
    ] {
        expect(&start(engine, workflow, input).await?, told)?;
    }
    Ok(())
}

async fn token(
    engine: &Engine,
    name: &str,
    scope: Scope,
    roles: Vec<String>,
) -> Result<String, Failure> {
    let grant = Grant {
        name: name.to_owned(),
        scopes: [scope].into(),
        roles,
        workflows: None,
        customer: None,
        expires_at: None,
    };
    Ok(engine
        .create_token(grant, Actor::new("demo", &[]))
        .await?
        .token)
}

fn page(open: &Open) -> Page {
    let url = &open.url;
    let mut page = Page::of_line(format!(
        "The console is at {url} with four cards waiting, one refund in doubt, and a few conversations."
    ));
    page.command("Sign in with this token:", &open.operator_token);
    page.command(
        "A card that you edit needs somebody else, who signs in with this one:",
        &open.colleague_token,
    );
    let body = format!(
        r#"{{"workflow":"refund","subject":"{CUSTOMER}","input":{{"order_id":"o-1006","amount":300}}}}"#
    );
    page.command(
        "To ask for another refund, as a job would:",
        format!(
            "curl '{url}/v1/runs?wait=10' -H 'Authorization: Bearer {}' -d '{body}'",
            open.job_token
        ),
    );
    page.command(
        "What the shop has really done:",
        format!("curl {}/ledger", open.shop),
    );
    page.heading("Ctrl-C stops it, and it forgets everything.");
    page
}
