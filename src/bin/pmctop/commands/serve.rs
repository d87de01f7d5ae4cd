//! `pmctop serve`

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::ops::ControlFlow;
use std::process::ExitCode;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result};
use hyper::body::Bytes;
use pmctop_core::derive::{Grouping, IntervalFrames};
use pmctop_core::output::prometheus::Exporter;
use pmctop_core::sample::Track;

use crate::options::{CountOptions, SourceOptions};
use crate::session::Session;
use crate::sink::tell;
use crate::with::WithOption;
use crate::{http, run, shutdown};

/// Prometheus usually scrapes this often, and a sample that no scrape sees only disturbs the CPUs.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(
    after_help = "Examples:
  sudo pmctop serve
  sudo pmctop serve --with cgroup
  sudo pmctop serve --view memory --by cpu --listen 0.0.0.0:9762
  pmctop serve --demo",
    mut_arg("by", |by| by.help("Series at this level too: cpu, core or node; or instead: process or cgroup")),
    mut_arg("interval", |interval| interval.help("The time between samples: 100 is milliseconds; also 250ms, 2s, 1m [default: 15s]")),
    mut_arg("rate", |rate| rate.hide(true))
)]
pub struct Serve {
    /// An address and a port; a port alone is on loopback
    #[arg(long, value_name = "ADDR", default_value = "127.0.0.1:9762", value_parser = parse_address)]
    listen: SocketAddr,
    /// On loopback, also answer requests for this host, such as a proxy's name
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = http::parse_host)]
    allow_host: Vec<String>,
    #[command(flatten)]
    count: CountOptions,
    #[command(flatten)]
    with: WithOption,
    #[command(flatten)]
    source: SourceOptions,
}

fn parse_address(text: &str) -> Result<SocketAddr, &'static str> {
    let on_loopback = text
        .strip_prefix("localhost:")
        .unwrap_or(text)
        .parse::<u16>();
    on_loopback
        .map(|port| (Ipv4Addr::LOCALHOST, port).into())
        .or_else(|_| text.parse())
        .map_err(|_| "write it as in 9762, 127.0.0.1:9762 or [::1]:9762; 0.0.0.0:9762 is every interface")
}

/// What the sampler and the server share. The page is written at most once a frame, and only if asked for.
struct Shared {
    exporter: Exporter,
    page: Option<Bytes>,
    /// The last page's, as the next is about as long.
    length: usize,
}

impl Shared {
    fn page(&mut self) -> Bytes {
        let write = || {
            let mut page = Vec::with_capacity(self.length + self.length / 8);
            self.exporter.write(&mut page);
            self.length = page.len();
            page.into()
        };
        self.page.get_or_insert_with(write).clone()
    }
}

impl Serve {
    pub fn run(mut self) -> Result<ExitCode> {
        if self.count.level().detail().is_some() {
            let why = "`serve` has no series for functions or lines; use `stat` or `record`";
            return Err(pmctop::Error::Usage(why.to_owned()).into());
        }
        self.count.interval.get_or_insert(DEFAULT_INTERVAL);
        let session = Session::open(&self.source)?;
        self.with.resolve(&session, &mut self.count)?;
        shutdown::end_on_signals()?;
        let listener = TcpListener::bind(self.listen).with_context(|| {
            format!(
                "cannot listen on {} (--listen chooses another address)",
                self.listen
            )
        })?;
        let mut sampler = self
            .with
            .sampler(&session, &self.count)?
            .with_first_interval(Duration::from_secs(1));

        let shared = Arc::new(Mutex::new(Shared {
            exporter: Exporter::new(self.count.by),
            page: None,
            length: 0,
        }));
        let mut frames = IntervalFrames::new(Grouping::Everywhere);
        let mut tasks_frames = IntervalFrames::new(Grouping::Everywhere);
        let mut listener = Some(listener);
        let outcome = run::consume(&mut sampler, &self.count, |sample| {
            let tasks = sample.on(Track::Tasks);
            let tasks_frame = tasks.and_then(|tasks| tasks_frames.frame_to(tasks));
            if let Some(frame) = frames.frame_to(sample) {
                let mut locked = shared.lock().unwrap_or_else(PoisonError::into_inner);
                locked.exporter.add(frame);
                if let Some(tasks_frame) = tasks_frame {
                    locked.exporter.add_tasks(tasks_frame);
                }
                locked.page = None;
                drop(locked);
                // Clients wait in the listener's queue until there is something to tell them.
                if let Some(listener) = listener.take() {
                    if let Some(tasks) = tasks {
                        tasks.plan.notes_beside(&sample.plan).for_each(tell);
                    }
                    start(listener, &self.allow_host, shared.clone())
                        .context("cannot start the server")?;
                }
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(outcome.status())
    }
}

fn start(
    listener: TcpListener,
    allowed_hosts: &[String],
    shared: Arc<Mutex<Shared>>,
) -> std::io::Result<()> {
    let address = listener.local_addr()?;
    http::serve(
        listener,
        allowed_hosts,
        Arc::new(move || shared.lock().unwrap_or_else(PoisonError::into_inner).page()),
    )?;
    tell(format_args!("serving http://{address}/metrics"));
    Ok(())
}
