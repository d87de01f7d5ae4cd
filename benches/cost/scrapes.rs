//! What a scrape costs the exporter, beside node_exporter with only its perf collector.

use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

use crate::measure::{Running, cpu_seconds, medians_of, peak_mebibytes, report};

/// Scrapes are as frequent as samples, so each pays for one sample and a new page.
const INTERVAL: Duration = Duration::from_millis(100);
const SCRAPES: u32 = 15;
const USUAL_INTERVAL: Duration = Duration::from_secs(15);
const NODE_EXPORTER: &str = "prometheus-node-exporter --collector.disable-defaults --collector.perf \
    --web.disable-exporter-metrics --web.listen-address ADDRESS";

/// Starts an exporter on a free port, and gives it time to listen.
fn start(line: &str) -> (Running, SocketAddr) {
    let address = TcpListener::bind("127.0.0.1:0")
        .and_then(|free| free.local_addr())
        .unwrap();
    let running = Running::start(&line.replace("ADDRESS", &address.to_string()));
    std::thread::sleep(Duration::from_secs(1));
    (running, address)
}

fn scrape(address: SocketAddr) -> std::io::Result<String> {
    let (mut stream, mut page) = (TcpStream::connect(address)?, String::new());
    stream.write_all(b"GET /metrics HTTP/1.0\r\n\r\n")?;
    stream.read_to_string(&mut page).map(|_| page)
}

/// Both run side by side with their defaults, and are scraped as Prometheus usually would.
pub fn at_the_usual_interval() {
    let contenders = [
        ("node_exporter", NODE_EXPORTER.to_owned()),
        ("serve", "pmctop serve --listen ADDRESS".to_owned()),
    ];
    let exporters = contenders.each_ref().map(|(_, line)| start(line));
    let costs = medians_of(&[()], 5, |()| {
        let used = |(running, _): &(Running, _)| cpu_seconds(running.0.id(), None);
        let before = exporters.each_ref().map(used);
        for (_, address) in &exporters {
            scrape(*address).unwrap();
            std::thread::sleep(USUAL_INTERVAL / 2);
        }
        [0, 1].map(|index| 1e6 * (used(&exporters[index]) - before[index]))
    });
    report("15 s with one scrape", "us", &contenders, &costs[0]);
}

pub fn by_size() {
    let lines = [
        NODE_EXPORTER,
        "pmctop serve -I 100 --by cpu -e faults,cs,migrations,minor-faults,major-faults --listen ADDRESS",
        "pmctop serve -I 100 --demo zen4:256 --listen ADDRESS",
        "pmctop serve -I 100 --demo zen4:256 --by cpu --listen ADDRESS",
    ];
    let measure = |line: &&str| {
        let (running, address) = start(line);
        let series = scrape(address)
            .unwrap()
            .lines()
            .filter(|line| line.contains("} "))
            .count();
        // A demo's main thread is mostly its simulator.
        let used = || cpu_seconds(running.0.id(), line.contains("--demo").then_some("pmctop"));
        let (before, mut waited) = (used(), Duration::ZERO);
        for _ in 0..SCRAPES {
            std::thread::sleep(INTERVAL);
            let start = Instant::now();
            scrape(address).unwrap();
            waited += start.elapsed();
        }
        let millis_each = |seconds: f64| 1e3 * seconds / f64::from(SCRAPES);
        [
            series as f64,
            millis_each(used() - before),
            millis_each(waited.as_secs_f64()),
            peak_mebibytes(running.0.id()),
        ]
    };
    for (line, [series, cpu, waited, peak]) in lines.iter().zip(medians_of(&lines, 7, measure)) {
        println!(
            "{line}: {series} series, {cpu:.2} ms of CPU, answered in {waited:.1} ms, {peak:.1} MiB"
        );
    }
}
