//! HTTP: who may ask, how much, and how an answer streams back.

use std::convert::Infallible;
use std::io;
use std::net::TcpListener;
use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::handler::Handler;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::serve::ListenerExt;
use futures_util::stream::{self, StreamExt};
use tokio::sync::mpsc;

use super::calls::Service;
use super::connection::Caller;
use super::{CallError, assets};

/// The largest request body, and so the largest record or graph file that the page can open.
/// `page/api.js` has the same figure.
const MAX_REQUEST_BYTES: usize = 4 << 20;
/// These calls carry such a file as JSON, which is larger.
const WITH_RECORDS: ([&str; 5], usize) = (["tree", "write", "review", "pose", "answer"], 64 << 20);
/// The most calls that run at once. Further ones wait their turn.
const MAX_CALLS: usize = 64;
/// The page loads nothing from elsewhere, runs no inline script and cannot be framed.
const POLICY: &str = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Answers browsers on `listener` until the process ends.
pub fn serve(listener: TcpListener, service: Service) -> io::Result<()> {
    listener.set_nonblocking(true)?;
    let runtime =
        tokio::runtime::Builder::new_current_thread().enable_all().max_blocking_threads(MAX_CALLS).build()?;
    runtime.block_on(async {
        // Otherwise each short line of an answer waits for the one before it to be acknowledged.
        let listener =
            tokio::net::TcpListener::from_std(listener)?.tap_io(|link| drop(link.set_nodelay(true)));
        axum::serve(listener, respond.with_state(Arc::new(service))).await
    })
}

async fn respond(State(service): State<Arc<Service>>, request: Request) -> Response {
    let mut response = route(service, request).await;
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::CACHE_CONTROL, "no-cache"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

fn refuse(status: StatusCode, cause: impl Into<String>) -> Response {
    (status, cause.into()).into_response()
}

fn with_type(media_type: &'static str, body: Body) -> Response {
    let mut response = Response::new(body);
    response.headers_mut().insert(header::CONTENT_TYPE, HeaderValue::from_static(media_type));
    response
}

/// A foreign Host means that another site has pointed its name at this machine. Any port will do, so that a
/// forwarded one works, but the Origin must then be that very host and port.
fn is_local(headers: &HeaderMap) -> bool {
    let Some(host) = headers.get(header::HOST).and_then(|host| host.to_str().ok()) else { return false };
    let name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let is_own = |origin: &HeaderValue| origin.as_bytes().strip_prefix(b"http://") == Some(host.as_bytes());
    ["127.0.0.1", "localhost", "[::1]"].iter().any(|local| name.eq_ignore_ascii_case(local))
        && headers.get_all(header::ORIGIN).iter().all(is_own)
}

async fn route(service: Arc<Service>, request: Request) -> Response {
    let (head, body) = request.into_parts();
    if !is_local(&head.headers) {
        return refuse(StatusCode::FORBIDDEN, "kalpa answers only its own page, at 127.0.0.1 or localhost");
    }
    let path = head.uri.path();
    match (head.method, path.strip_prefix("/api/"), assets::find(path)) {
        (Method::GET | Method::HEAD, _, Some((media_type, text))) => with_type(media_type, text.into()),
        (Method::POST, Some(name), _) => call(service, name.to_owned(), body).await,
        (_, None, None) => refuse(StatusCode::NOT_FOUND, "no such page"),
        _ => refuse(StatusCode::METHOD_NOT_ALLOWED, "pages take GET, and calls take POST"),
    }
}

/// Runs a call on a thread of its own. When the browser disconnects, the receiver is dropped, which the call sees.
async fn call(service: Arc<Service>, name: String, body: Body) -> Response {
    let limit = if WITH_RECORDS.0.contains(&&*name) { WITH_RECORDS.1 } else { MAX_REQUEST_BYTES };
    let Ok(body) = to_bytes(body, limit).await else {
        let cause = format!("larger than the limit of {} MB", limit >> 20);
        return refuse(StatusCode::PAYLOAD_TOO_LARGE, cause);
    };
    let (sender, mut lines) = mpsc::channel(4);
    tokio::task::spawn_blocking(move || service.answer(&name, &body, &Caller(sender)));
    match lines.recv().await {
        Some(Ok(first)) => {
            let rest =
                stream::poll_fn(move |task| lines.poll_recv(task).map(|line| line.and_then(Result::ok)));
            let all = stream::iter([first]).chain(rest).map(Ok::<String, Infallible>);
            with_type("application/x-ndjson", Body::from_stream(all))
        }
        Some(Err(CallError(cause))) => refuse(StatusCode::BAD_REQUEST, cause),
        None => refuse(StatusCode::INTERNAL_SERVER_ERROR, "the engine failed; its log may say why"),
    }
}
