//! What the demo's agent asks for.

use interlock_core::Value;
use interlock_dag::{Actor, RunView, Status};
use interlock_runtime::{Engine, StartRequest};

use crate::failure::Failure;

pub const CUSTOMER: &str = "c-100";

pub async fn change_address(
    engine: &Engine,
    order: &str,
    street: &str,
) -> Result<RunView, Failure> {
    let input = format!(
        r#"{{"order_id": "{order}", "address": {{"recipient": "Front desk", "street": "{street}",
            "city": "Salem", "region": "OR", "postal_code": "97302", "country": "US"}}}}"#
    );
    start(engine, "address-update", &input).await
}

pub async fn start(engine: &Engine, workflow: &str, input: &str) -> Result<RunView, Failure> {
    let input = Value::parse(input.as_bytes()).map_err(|error| Failure::Demo(error.to_string()))?;
    let request = StartRequest::new(workflow, input, Actor::new("agent", &[]), CUSTOMER);
    Ok(engine.start(&request).await?)
}

pub fn expect(run: &RunView, told: Status) -> Result<(), Failure> {
    let why = run.reason.iter();
    let why: String = why.map(|reason| format!(": {}", reason.message)).collect();
    let problem = format!("the run is {}, and not {told}{why}", run.status);
    ensure(run.status == told, &problem)
}

pub fn ensure(holds: bool, problem: &str) -> Result<(), Failure> {
    holds
        .then_some(())
        .ok_or_else(|| Failure::Demo(problem.to_owned()))
}
