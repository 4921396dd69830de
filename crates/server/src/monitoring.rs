//! Health, Prometheus metrics, and the log of requests.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

use axum::Extension;
use axum::extract::{MatchedPath, Request, State};
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use interlock_runtime::{Desk, Engine, Error, Principal};
use metrics::{counter, gauge, histogram};
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use tokio::sync::Mutex;

use crate::Problem;

const BUCKET_SECONDS: [f64; 11] = [
    0.001, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1.0, 5.0, 30.0, 300.0,
];
const UPKEEP_EVERY: Duration = Duration::from_secs(5);
/// Counting a long queue takes time, so scrapes share a count and take a twentieth of a core at most.
const COUNT_LASTS_TIMES_ITS_COST: u32 = 20;
const SLOW_COUNT: Duration = Duration::from_millis(50);

/// What any token may scrape. Refusals are by the true step, and would tell a caller what
/// `refuse_as` hides. Denials would tell a host which orders exist.
const OPEN_SERIES: [&str; 10] = [
    "interlock_approval",
    "interlock_files_",
    "interlock_http_",
    "interlock_loads_",
    "interlock_notices_",
    "interlock_outage_",
    "interlock_pauses",
    "interlock_runs_",
    "interlock_tool_call_",
    "interlock_writes_",
];

/// None in a program that has set a recorder of its own, which then gets the counters.
static RECORDER: LazyLock<Option<PrometheusHandle>> = LazyLock::new(|| {
    let builder = PrometheusBuilder::new().set_buckets(&BUCKET_SECONDS).ok()?;
    builder.install_recorder().ok()
});

pub(crate) struct Metrics {
    engine: Engine,
    counters: Option<PrometheusHandle>,
    last_count: Mutex<Option<(Instant, String)>>,
}

impl Metrics {
    pub fn new(engine: &Engine) -> Arc<Self> {
        Arc::new(Self {
            engine: engine.clone(),
            counters: RECORDER.clone(),
            last_count: Mutex::default(),
        })
    }

    /// Samples pile up until they are folded into their histograms. It never returns.
    pub async fn keep_up(&self) {
        loop {
            tokio::time::sleep(UPKEEP_EVERY).await;
            self.counters.iter().for_each(PrometheusHandle::run_upkeep);
        }
    }

    async fn gauges(&self) -> Result<String, Error> {
        let mut last_count = self.last_count.lock().await;
        let began = Instant::now();
        if let Some((_, text)) = last_count.as_ref().filter(|(until, _)| began < *until) {
            return Ok(text.clone());
        }
        let (text, cost) = (self.count().await?, began.elapsed());
        let until = began + cost * COUNT_LASTS_TIMES_ITS_COST;
        *last_count = (cost > SLOW_COUNT).then(|| (until, text.clone()));
        Ok(text)
    }

    /// Into a fresh recorder, so that a queue that has emptied leaves no stale gauge.
    async fn count(&self) -> Result<String, Error> {
        let (engine, journal) = (&self.engine, self.engine.journal());
        let queue = journal.queue(None).await?;
        let attention = journal.count_needing_attention(None).await?;
        let pauses = engine.pauses().await?.len();
        let outages = journal.outages().await?;
        let is_outdated = engine.has_old_catalogue().await?;
        let recorder = PrometheusBuilder::new().build_recorder();
        metrics::with_local_recorder(&recorder, || {
            for lane in queue {
                let labels = [("workflow", lane.workflow), ("role", lane.role)];
                gauge!("interlock_approvals_open", &labels).set(lane.open as f64);
                let age = journal.now().since(lane.oldest_asked_at);
                gauge!("interlock_approval_oldest_seconds", &labels).set(age);
            }
            for (workflow, runs) in engine.live_runs() {
                gauge!("interlock_runs_live", "workflow" => workflow).set(runs as f64);
            }
            for (backend, runs) in outages {
                let labels = [("backend", backend)];
                gauge!("interlock_outage_runs", &labels).set(runs.len() as f64);
                let since = runs.iter().map(|it| it.since).min().unwrap_or_default();
                gauge!("interlock_outage_seconds", &labels).set(journal.now().since(since));
                let until = runs.iter().map(|it| it.until).min().unwrap_or_default();
                gauge!("interlock_outage_seconds_left", &labels).set(until.since(journal.now()));
            }
            gauge!("interlock_runs_needing_attention").set(attention as f64);
            gauge!("interlock_pauses").set(pauses as f64);
            gauge!("interlock_files_refused").set(u8::from(!engine.load_findings().is_empty()));
            gauge!("interlock_files_outdated").set(u8::from(is_outdated));
            engine.set_skill_gauges();
        });
        Ok(recorder.handle().render())
    }
}

/// Say whether the server takes requests
#[utoipa::path(get, path = "/healthz", security(()), responses(
    (status = OK, body = String, description = "It does"),
    (status = SERVICE_UNAVAILABLE, body = Problem, content_type = "application/problem+json", description = "It is stopping, or cannot reach its store")))]
pub(crate) async fn health(State(engine): State<Engine>) -> Result<&'static str, Problem> {
    Ok(engine.health().map(|()| "ok\n")?)
}

/// Get the metrics, in Prometheus's text format
///
/// Refusals, and the figures on conversations and skills, are given only with `operate` or `audit`.
/// A token that is held to workflows or to a customer gets only the figures on HTTP.
#[utoipa::path(get, path = "/metrics", responses((status = OK, body = String, description = "The metrics")))]
pub(crate) async fn scrape(
    State(metrics): State<Arc<Metrics>>,
    Extension(desk): Extension<Desk>,
) -> Result<Response, Problem> {
    metrics.engine.declare_skill_counters();
    let counters = metrics.counters.as_ref().map(PrometheusHandle::render);
    let all = counters.unwrap_or_default() + &metrics.gauges().await?;
    let is_theirs = |line: &&str| may_see(desk.principal(), line.trim_start_matches("# TYPE "));
    let text: String = all.split_inclusive('\n').filter(is_theirs).collect();
    Ok((
        [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
        text,
    )
        .into_response())
}

fn may_see(principal: &Principal, series: &str) -> bool {
    match principal.workflows {
        _ if principal.customer.is_some() => series.starts_with("interlock_http_"),
        Some(_) => series.starts_with("interlock_http_"),
        None => principal.oversees() || OPEN_SERIES.iter().any(|open| series.starts_with(open)),
    }
}

/// By the route's pattern. A real path or query can hold a customer's id or a sign-in's code.
pub(crate) async fn observe(request: Request, next: Next) -> Response {
    let route = request.extensions().get::<MatchedPath>();
    let route = route.map_or("other", MatchedPath::as_str).to_owned();
    let method = match request.method().as_str() {
        "GET" => "GET",
        "POST" => "POST",
        _ => "other",
    };
    let began = Instant::now();
    let response = next.run(request).await;
    let (status, seconds) = (response.status(), began.elapsed().as_secs_f64());
    match response.extensions().get::<Problem>() {
        Some(problem) if status.is_server_error() => {
            tracing::error!(method, route, status = status.as_u16(), "{problem}");
        }
        _ => tracing::debug!(method, route, status = status.as_u16(), seconds, "answered"),
    }
    histogram!("interlock_http_request_seconds", "method" => method, "route" => route.clone())
        .record(seconds);
    counter!("interlock_http_requests_total", "method" => method, "route" => route, "status" => status.as_str().to_owned()).increment(1);
    response
}
