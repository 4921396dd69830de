//! `shop`.

use std::io::ErrorKind;

use interlock_shop::{DEFAULT_PORT, Order, Shop};
use serde::Serialize;
use tokio::signal::unix::{SignalKind, signal};

use super::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print::Page;
use crate::print::hints::Hints;

/// These suit both the starter project and the shipped one.
const RUNS_TO_TRY: [(&str, &str); 3] = [
    (
        "A refund that is paid:",
        r#"{"order_id":"o-1005","amount":12.50}"#,
    ),
    (
        "One that is refused, as another customer's:",
        r#"{"order_id":"o-2002","amount":5}"#,
    ),
    (
        "One that waits for approval:",
        r#"{"order_id":"o-1006","amount":250}"#,
    ),
];

#[derive(Serialize)]
struct Listening {
    url: String,
    orders: Vec<Order>,
}

pub async fn shop(context: &Context, port: u16) -> Outcome {
    // Caught from before the address is told, so that it never finds the process unready.
    let mut interrupt = signal(SignalKind::interrupt()).map_err(Failure::io("wait for Ctrl-C"))?;
    let shop = start(port).await?;
    let listening = Listening {
        url: shop.url(),
        orders: shop.orders(),
    };
    context.print(&listening, || page(&listening, port, &context.hints))?;
    interrupt.recv().await;
    Ok(Exit::Done)
}

pub async fn start(port: u16) -> Result<Shop, Failure> {
    Shop::start(port).await.map_err(|cause| match cause.kind() {
        ErrorKind::AddrInUse => Failure::Usage(format!(
            "port {port} is in use, perhaps by another shop; stop that, or choose another with --port"
        )),
        _ => Failure::io(format!("listen on port {port}"))(cause),
    })
}

fn page(Listening { url, orders }: &Listening, port: u16, hints: &Hints) -> Page {
    let mut page = Page::of_line(format!(
        "The shop is at {url}. Ctrl-C stops it, and it forgets all changes."
    ));
    if port != DEFAULT_PORT {
        page.line("Give that as the shop's `url` in interlock.yaml.");
    }
    page.heading(row([
        "ORDER", "CUSTOMER", "STATUS", "PAID", "REFUNDED", "RISK",
    ]
    .map(String::from)));
    for order in orders {
        page.line(row([
            order.id.clone(),
            order.customer_id.clone(),
            format!("{:?}", order.status).to_lowercase(),
            format!("{:.2}", order.paid),
            format!("{:.2}", order.refunded),
            format!("{:?}", order.risk).to_lowercase(),
        ]));
    }
    page.heading("Try these in another terminal.");
    offer_runs(&mut page, hints);
    page.command(
        "What the shop has really done:",
        format!("curl {url}/ledger"),
    );
    page
}

fn row([id, customer, status, paid, refunded, risk]: [String; 6]) -> String {
    format!("{id:6}  {customer:8}  {status:9}  {paid:>6}  {refunded:>8}  {risk}")
}

pub fn offer_runs(page: &mut Page, hints: &Hints) {
    for (purpose, input) in RUNS_TO_TRY {
        let flags = [("--subject", "c-100"), ("--input", input)];
        page.command(purpose, hints.command(&["run", "refund"], &flags));
    }
}
