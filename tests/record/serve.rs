//! `serve`, by itself and with Prometheus, promtool, wrk and systemd. Every server is on loopback.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use pmctop_core::catalog::built_in;
use pmctop_core::plan::Selection;
use serde_json::Value;

use crate::commands::{assert_fails, eventually};
use crate::common::{PMCTOP, pmctop, stderr, stdout};
use crate::made::{Demo, of_cgroups};
use crate::page::{page_of, series};

/// Ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

struct Server {
    #[cfg_attr(
        not(target_os = "linux"),
        expect(dead_code, reason = "it is held for its end")
    )]
    process: Running,
    address: String,
}

impl Server {
    fn start(options: &str) -> Self {
        let mut process = Running(
            pmctop(&format!("serve --listen 0 {options}"))
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        let mut lines = BufReader::new(process.0.stderr.take().unwrap())
            .lines()
            .map(Result::unwrap);
        let address = lines
            .find_map(|line| Some(line.split_once("http://")?.1.replace("/metrics", "")))
            .unwrap();
        assert!(address.starts_with("127.0.0.1:"), "{address}");
        Self { process, address }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream
            .set_read_timeout(Some(Duration::from_secs(60)))
            .unwrap();
        stream
    }

    fn ask(&self, request: &str) -> String {
        self.ask_with(request, "")
    }

    fn ask_with(&self, request: &str, headers: &str) -> String {
        let mut stream = self.connect();
        let mut answer = String::new();
        write!(stream, "{request} HTTP/1.0\r\n{headers}\r\n").unwrap();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn scrape(&self) -> String {
        self.ask("GET /metrics")
            .split_once("\r\n\r\n")
            .unwrap()
            .1
            .to_owned()
    }
}

#[test]
fn counters_rise_from_scrape_to_scrape() {
    let server = Server::start("--demo zen2:8 -I 20 --by cpu");
    let first = series(&server.scrape());
    let intervals = "pmctop_intervals_total";
    let later = eventually(|| {
        Some(series(&server.scrape())).filter(|later| later[intervals] > first[intervals] + 1.0)
    })
    .unwrap();
    let totals: Vec<_> = first
        .keys()
        .filter(|name| name.contains("_total"))
        .collect();
    assert!(totals.len() > 50 && totals.iter().all(|&name| later[name] >= first[name]));
    let cycles = r#"pmctop_events_total{event="cycles",scope="cpu",id="7",socket="0"}"#;
    assert!(later[cycles] > first[cycles]);
    assert!(
        first
            .keys()
            .any(|name| name.starts_with("pmctop_info") && name.contains(r#"simulated="true""#))
    );
}

#[test]
fn with_cgroups_a_page_has_the_machine_and_its_labelled_containers() {
    let page = Server::start("--demo zen4:8 -I 50 -M ipc,package_power --with cgroup").scrape();
    let found = series(&page);
    let cycles = |scope: &str| {
        let start = format!(r#"pmctop_events_total{{event="cycles",scope="{scope}""#);
        let of_scope = found.iter().filter(|(name, _)| name.starts_with(&start));
        of_scope.map(|(_, total)| total).sum::<f64>()
    };
    assert!(cycles("cgroup") > 0.0 && cycles("machine") > 0.0);
    let has = |start: &str, end: &str| {
        let mut names = found.keys();
        names.any(|name| name.starts_with(start) && name.ends_with(end))
    };
    assert!(has(
        r#"pmctop_ipc{scope="cgroup""#,
        r#",label="logship.service"}"#
    ));
    assert!(has(r#"pmctop_package_power_watts{scope="machine""#, ""));
    assert!(
        !has("pmctop_note", ""),
        "the machine has what a cgroup lacks"
    );
    assert_eq!(page.matches("# TYPE pmctop_ipc ").count(), 1);

    let alone = Server::start("--demo zen4:8 -I 50 --by cgroup").scrape();
    assert!(!alone.contains("label=") && !alone.contains(r#"scope="machine""#));
}

#[test]
#[ignore = "needs promtool"]
fn peer_promtool_finds_that_each_alert_fires_when_it_should() {
    let tests = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/record/alerts.yml");
    let mut promtool = Command::new("promtool");
    let output = promtool.args(["test", "rules", tests]).output().unwrap();
    assert!(output.status.success(), "{}", stderr(&output));
}

#[test]
fn on_loopback_only_its_own_names_and_the_allowed_ones_are_answered() {
    let server = Server::start("--demo zen2:2 -I 10 --allow-host Proxy.example:443");
    for (host, is_answered) in [
        (&*server.address, true),
        ("LocalHost.:80", true),
        ("[::1]:9762", true),
        ("proxy.EXAMPLE", true),
        ("other.example", false),
        ("localhost.other.example", false),
        ("127.0.0.1.other.example:9762", false),
        ("other.example@localhost", false),
        ("localhost\r\nHost: other.example", false),
        ("192.0.2.1", false),
        ("", false),
    ] {
        let answer = server.ask_with("GET /metrics", &format!("Host: {host}\r\n"));
        assert_eq!(answer.contains("pmctop_info"), is_answered, "{host}");
        assert_eq!(
            answer.contains(" 403 ") && answer.contains("--allow-host"),
            !is_answered,
            "{host}"
        );
    }
    let answer = server.ask_with("GET http://other.example/metrics", "Host: localhost\r\n");
    assert!(answer.contains(" 403 "), "{answer}");
    let with_scheme = pmctop("serve --demo --allow-host https://proxy.example").output();
    assert_fails(&with_scheme.unwrap(), 2, "a host alone");
}

#[test]
fn a_scrape_takes_no_sample_and_other_requests_get_none() {
    let server = Server::start("--demo zen2:2 -I 1h");
    assert_eq!(server.scrape(), server.scrape());
    assert!(
        server
            .ask("GET /metrics?x=1")
            .contains("content-type: text/plain; version=0.0.4")
    );
    assert!(server.ask("HEAD /metrics").ends_with("\r\n\r\n"));
    for (request, status) in [
        ("GET /other", "404"),
        ("POST /metrics", "405"),
        ("nonsense", "400"),
    ] {
        assert_eq!(&server.ask(request)[9..12], status);
    }
    assert_fails(
        &pmctop(&format!("serve --demo --listen {}", server.address))
            .output()
            .unwrap(),
        1,
        "cannot listen",
    );
    assert_fails(
        &pmctop("serve --demo --listen :9762").output().unwrap(),
        2,
        "is every interface",
    );
}

#[test]
fn idle_connections_keep_no_scrape_out_and_are_closed() {
    let server = Server::start("--demo zen2:2 -I 200");
    let mut idle: Vec<_> = (0..200).map(|_| server.connect()).collect();
    assert!(server.scrape().contains("pmctop_ipc"));
    let is_closed = |stream: &TcpStream| {
        stream
            .set_nonblocking(true)
            .and_then(|()| stream.peek(&mut [0]))
            .is_ok()
    };
    assert!(idle[..200 - 128].iter().all(is_closed));
    // This ends only when the server gives up on it.
    idle[199].write_all(b"GET /metr").unwrap();
    idle[199].read_to_end(&mut Vec::new()).unwrap();
}

#[test]
#[ignore = "needs promtool"]
fn peer_promtool_passes_every_view() {
    let mut pages = vec![
        Server::start("--demo -I 50").scrape(),
        Server::start("--demo -I 50 --view neighbours --with cgroup").scrape(),
        page_of(&of_cgroups(&[Some("a\"\\\n"); 2]), None),
    ];
    for family in built_in().family_names() {
        let shape = built_in().named(family).unwrap().family.demo;
        let mut demo = Demo::new(
            family,
            (shape.small_cores == 0).then_some(shape.threads * shape.sockets),
        );
        let views = demo.views.clone().into_iter();
        let mut lines = std::collections::BTreeMap::new();
        // One page with each family of series once, as promtool is slow to start.
        for page in views.map(|view| page_of(&demo.take(Selection::view(&view), 2), None)) {
            series(&page);
            let blocks = page.split("# HELP ").skip(1);
            lines.extend(blocks.map(|block| {
                (
                    block.split(' ').next().unwrap().to_owned(),
                    format!("# HELP {block}"),
                )
            }));
        }
        pages.push(lines.into_values().collect());
    }
    let mut complaints = std::collections::BTreeSet::new();
    for page in pages {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        file.write_all(page.as_bytes()).unwrap();
        let output = Command::new("promtool")
            .args(["check", "metrics"])
            .stdin(file.reopen().unwrap())
            .output()
            .unwrap();
        complaints.extend((!output.status.success()).then(|| stderr(&output)));
    }
    assert!(
        complaints.is_empty(),
        "{}",
        complaints.into_iter().collect::<String>()
    );
}

#[test]
#[ignore = "needs Prometheus"]
fn peer_prometheus_answers_every_query_of_the_dashboard() {
    let folder = tempfile::tempdir().unwrap();
    let servers = ["zen4:4", "alderlake", "sapphirerapids:8"]
        .map(|cpu| Server::start(&format!("--demo {cpu} -I 200 --with cgroup")));
    let targets = servers.each_ref().map(|server| &*server.address);
    let config = format!(
        "scrape_configs: [{{job_name: pmctop, scrape_interval: 1s, static_configs: [{{targets: {targets:?}}}]}}]"
    );
    std::fs::write(folder.path().join("prometheus.yml"), config).unwrap();
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut command = Command::new("prometheus");
    command.args([
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        &format!("--web.listen-address={address}"),
    ]);
    let _prometheus = Running(
        command
            .current_dir(&folder)
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let values = |query: &str| {
        let arguments = [
            "query",
            "instant",
            "-o",
            "json",
            &format!("http://{address}"),
            query,
        ];
        let found: Vec<Value> = serde_json::from_slice(
            &Command::new("promtool")
                .args(arguments)
                .output()
                .unwrap()
                .stdout,
        )
        .ok()?;
        let values: Vec<f64> = found
            .iter()
            .map(|series| series["value"][1].as_str().unwrap().parse().unwrap())
            .collect();
        (!values.is_empty() && values.iter().all(|value| value.is_finite())).then_some(values)
    };
    eventually(|| values("count(count_over_time(pmctop_info[1m]) >= 3) == 3"))
        .expect("Prometheus scrapes");

    let dashboard: Value =
        serde_json::from_str(include_str!("../../assets/grafana-dashboard.json")).unwrap();
    let panels_targets = dashboard["panels"]
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|panel| panel["targets"].as_array().unwrap());
    let queries: Vec<_> = panels_targets
        .map(|target| target["expr"].as_str().unwrap())
        .collect();
    let filled = |query: &str, instance, scope| {
        query
            .replace("$instance", instance)
            .replace("$scope", scope)
            .replace("$__rate_interval", "1m")
    };
    for query in &queries {
        let scopes = if query.contains("$scope") {
            &["socket", "l3", "cgroup"][..]
        } else {
            &["machine"]
        };
        for &scope in scopes {
            // Every host must have a part in the answer. A ranking is of each host in turn.
            let of_each = targets.map(|target| format!("count({})", filled(query, target, scope)));
            let query = of_each.join(" * ");
            assert!(values(&query).is_some(), "no data from {query}");
        }
    }
    let alerts = include_str!("../../assets/prometheus-alerts.yml");
    let (_, misses) = alerts.split_once("expr: >").unwrap();
    let (misses, _) = misses.split_once("\n\n").unwrap();
    let of_all = format!("count(count by (instance) ({misses})) == 3");
    assert!(values(&of_all).is_some(), "no data from {of_all}");
    // The first panel divides rates, and a ratio of sums lies among the ratios of its parts.
    let [ipc, gauge] = [
        filled(queries[0], targets[0], "machine"),
        format!(r#"pmctop_ipc{{scope="machine",instance="{}"}}"#, targets[0]),
    ]
    .map(|query| values(&query).unwrap()[0]);
    assert!(
        ipc > gauge / 3.0 && ipc < gauge * 3.0,
        "{ipc} against {gauge}"
    );
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs wrk"]
fn peer_wrk_leaves_memory_flat_and_sampling_undisturbed() {
    let server = Server::start("--demo zen4:32 -I 250");
    let kilobytes_after_load = |seconds| {
        let url = format!("http://{}/metrics", server.address);
        let report = stdout(
            &Command::new("wrk")
                .args(["-t1", "-c64", "--timeout", "20s", "-d", seconds, &url])
                .output()
                .unwrap(),
        );
        assert!(
            report.contains("requests in")
                && !report.contains("Non-2xx")
                && !report.contains("errors"),
            "{report}"
        );
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", server.process.0.id())).unwrap();
        let line = status
            .lines()
            .find_map(|line| line.strip_prefix("RssAnon:"))
            .unwrap();
        line.trim_end_matches("kB").trim().parse::<u64>().unwrap()
    };
    let (warm, loaded) = (kilobytes_after_load("2s"), kilobytes_after_load("4s"));
    assert!(loaded < warm + 1024, "from {warm} kB to {loaded} kB");
    let found = series(&server.scrape());
    let (intervals, seconds) = (
        found["pmctop_intervals_total"],
        found["pmctop_sampled_seconds_total"],
    );
    assert!(
        intervals >= 0.8 * seconds / 0.25,
        "{intervals} intervals in {seconds} s"
    );
}

#[test]
#[ignore = "needs systemd-analyze"]
fn peer_systemd_accepts_the_units_and_finds_them_hardened() {
    let serving = include_str!("../../assets/pmctop.service");
    check_unit("pmctop.service", serving, "--threshold=30");
    // To name functions, the recorder may read other users' programs.
    let recording = include_str!("../../assets/pmctop-record.service");
    check_unit("pmctop-record.service", recording, "--threshold=35");
}

fn check_unit(name: &str, unit: &str, threshold: &str) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, unit.replace("/usr/bin/pmctop", PMCTOP)).unwrap();
    for arguments in [&["verify"][..], &["security", "--offline=true", threshold]] {
        let output = Command::new("systemd-analyze")
            .args(arguments)
            .arg(&path)
            .output()
            .unwrap();
        assert!(
            output.status.success() && !stderr(&output).contains(&format!("{name}:")),
            "{}{}",
            stdout(&output),
            stderr(&output)
        );
    }
    let after_stop = unit
        .lines()
        .find_map(|line| line.strip_prefix("ExecStopPost=/usr/bin/pmctop"))
        .unwrap();
    assert!(pmctop(after_stop).arg("--demo").status().unwrap().success());
}
