//! A small HTTP server for one page, which no client can exhaust.

use std::collections::VecDeque;
use std::convert::Infallible;
use std::io;
use std::net::IpAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{ALLOW, CONTENT_TYPE, HOST, HeaderValue};
use hyper::http::uri::Authority;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::{Method, Request, Response, StatusCode};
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

/// What the server answers, and to whom.
struct Site {
    page: Page,
    /// On loopback, the hosts that a request may name besides loopback's own. Elsewhere it may name any.
    allowed_hosts: Option<Vec<String>>,
}

/// The host in text such as `Example.com:443` or `[::1]`, in the one spelling by which hosts are compared.
pub fn parse_host(text: &str) -> Result<String, &'static str> {
    let authority = match text.parse::<Authority>() {
        Ok(authority) if !text.contains(['@', '*']) && !authority.host().is_empty() => authority,
        _ => return Err("write a host alone, as in metrics.example.com"),
    };
    let host = authority
        .host()
        .trim_matches(['[', ']'])
        .trim_end_matches('.');
    Ok(host.to_ascii_lowercase())
}

impl Site {
    /// A web page can point its own name at 127.0.0.1, and so read from us through a browser on this machine.
    /// Only the name in the request gives that away. A browser always sends one, so a request with none is fine.
    fn admits(&self, request: &Request<Incoming>) -> bool {
        let Some(allowed_hosts) = &self.allowed_hosts else {
            return true;
        };
        let in_headers = request.headers().get_all(HOST).iter();
        let in_headers = in_headers.map(|value| value.to_str().unwrap_or_default());
        let in_target = request.uri().authority().map(Authority::as_str);
        in_headers.chain(in_target).all(|text| {
            parse_host(text).is_ok_and(|host| is_loopback(&host) || allowed_hosts.contains(&host))
        })
    }
}

fn is_loopback(host: &str) -> bool {
    match host.parse::<IpAddr>() {
        Ok(address) => address.to_canonical().is_loopback(),
        Err(_) => host == "localhost",
    }
}

/// Serves `page` at /metrics, on a thread of its own, until the process ends.
pub fn serve(
    listener: std::net::TcpListener,
    allowed_hosts: &[String],
    page: Page,
) -> io::Result<()> {
    let is_on_loopback = listener.local_addr()?.ip().to_canonical().is_loopback();
    let site = Arc::new(Site {
        page,
        allowed_hosts: is_on_loopback.then(|| allowed_hosts.to_vec()),
    });
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    let run = move || runtime.block_on(accept(listener, site));
    std::thread::Builder::new()
        .name("http".to_owned())
        .spawn(run)
        .map(drop)
}

async fn accept(listener: TcpListener, site: Arc<Site>) {
    let mut open: VecDeque<JoinHandle<()>> = VecDeque::new();
    loop {
        let Ok((stream, _)) = listener.accept().await else {
            // Out of descriptors, most likely. Some will be closed soon.
            sleep(Duration::from_millis(100)).await;
            continue;
        };
        open.retain(|connection| !connection.is_finished());
        if open.len() >= MAX_CONNECTIONS
            && let Some(oldest) = open.pop_front()
        {
            oldest.abort();
            let _ = oldest.await;
        }
        open.push_back(tokio::spawn(converse(stream, site.clone())));
    }
}

/// A connection's failure is its client's business, so it is not reported.
async fn converse(stream: TcpStream, site: Arc<Site>) {
    let answer =
        service_fn(|request| std::future::ready(Ok::<_, Infallible>(respond(&request, &site))));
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

fn respond(request: &Request<Incoming>, site: &Site) -> Response<Full<Bytes>> {
    const FOREIGN_HOST: &[u8] =
        b"pmctop answers only requests for localhost; admit another host with --allow-host NAME\n";
    let hint = || Bytes::from_static(b"pmctop serves GET /metrics\n");
    let (status, body) = match (request.method(), request.uri().path()) {
        _ if !site.admits(request) => (StatusCode::FORBIDDEN, Bytes::from_static(FOREIGN_HOST)),
        (&Method::GET | &Method::HEAD, "/metrics") => (StatusCode::OK, (site.page)()),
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
