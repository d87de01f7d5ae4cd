//! A small HTTP server for one page, which no client can exhaust.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::Bytes;
use hyper::header::{ALLOW, CONTENT_TYPE, HeaderValue};
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use pmctop_core::output::prometheus;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

/// Past this the oldest is closed, so that idle connections cannot keep a scrape out.
const MAX_CONNECTIONS: usize = 128;
/// How long a client may take to send a request, or to read its last answer.
const PATIENCE: Duration = Duration::from_secs(10);
const LONGEST_CONNECTION: Duration = Duration::from_secs(60);
const LONGEST_REQUEST: usize = 16 << 10;

pub type Page = Arc<dyn Fn() -> Bytes + Send + Sync>;

/// Serves `page` at /metrics, on a thread of its own, until the process ends.
pub fn serve(listener: std::net::TcpListener, page: Page) -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    let run = move || runtime.block_on(accept(listener, page));
    std::thread::Builder::new()
        .name("http".to_owned())
        .spawn(run)
        .map(drop)
}

async fn accept(listener: TcpListener, page: Page) {
    let mut open: VecDeque<JoinHandle<()>> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely. Some will be closed soon.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        open.retain(|connection| !connection.is_finished());
        if let Some(oldest) = (open.len() >= MAX_CONNECTIONS)
            .then(|| open.pop_front())
            .flatten()
        {
            oldest.abort();
            let _ = oldest.await;
        }
        open.push_back(tokio::spawn(converse(stream, page.clone())));
    }
}

/// A connection's failure is its client's business, so it is not reported.
async fn converse(stream: TcpStream, page: Page) {
    let answer = service_fn(|request| {
        std::future::ready(Ok::<_, Infallible>(respond(
            request.method(),
            request.uri().path(),
            &page,
        )))
    });
    let mut options = http1::Builder::new();
    options
        .timer(TokioTimer::new())
        .header_read_timeout(PATIENCE)
        .max_buf_size(LONGEST_REQUEST);
    let mut connection = pin!(options.serve_connection(TokioIo::new(stream), answer));
    if timeout(LONGEST_CONNECTION, &mut connection).await.is_err() {
        connection.as_mut().graceful_shutdown();
        let _ = timeout(PATIENCE, connection).await;
    }
}

fn respond(method: &Method, path: &str, page: &Page) -> Response<Full<Bytes>> {
    let hint = || Bytes::from_static(b"pmctop serves GET /metrics\n");
    let (status, body) = match (method, path) {
        (&Method::GET | &Method::HEAD, "/metrics") => (StatusCode::OK, page()),
        (&Method::GET | &Method::HEAD, "/") => (StatusCode::OK, hint()),
        (_, "/" | "/metrics") => (StatusCode::METHOD_NOT_ALLOWED, hint()),
        _ => (StatusCode::NOT_FOUND, hint()),
    };
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = status;
    response.headers_mut().insert(
        CONTENT_TYPE,
        HeaderValue::from_static(prometheus::CONTENT_TYPE),
    );
    response
        .headers_mut()
        .insert(ALLOW, HeaderValue::from_static("GET, HEAD"));
    response
}
