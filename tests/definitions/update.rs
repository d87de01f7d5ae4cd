//! `pmctop tables update`, from a folder and from a server on loopback. No test names any other host.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Output;
use std::sync::mpsc::{Receiver, channel};

use crate::common::{json_lines, pmctop, shared, stderr};

fn vendors() -> PathBuf {
    shared().join("vendor-events")
}

/// Serves what `body` gives for a path, or 404. Gives its address, and each path that is asked for.
fn serve(body: impl Fn(&str) -> Option<Vec<u8>> + Send + 'static) -> (String, Receiver<String>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/", listener.local_addr().unwrap());
    let (asked, paths) = channel();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
            let path = &request[0].split(' ').nth(1).unwrap()[1..];
            let _ = asked.send(path.to_owned());
            let (status, body) = body(path).map_or((404, Vec::new()), |body| (200, body));
            // The client hangs up on a body that is too long.
            let _ = write!(stream, "HTTP/1.0 {status} -\r\n\r\n")
                .and_then(|()| stream.write_all(&body));
        }
    });
    (url, paths)
}

fn run(config: &Path, arguments: &str, from: impl AsRef<std::ffi::OsStr>) -> Output {
    let mut command = pmctop(arguments);
    command.arg("--from").arg(from).current_dir(config);
    command
        .env("XDG_CONFIG_HOME", config)
        .env("no_proxy", "*")
        .output()
        .unwrap()
}

#[test]
#[ignore = "needs curl and the vendors' tables"]
fn peer_an_update_fetches_this_cpus_tables_once() {
    let config = tempfile::tempdir().unwrap();
    let (url, asked) = serve(|path| std::fs::read(vendors().join(path)).ok());
    let update = || {
        let output = run(config.path(), "tables update --family skylake", &url);
        assert!(output.status.success(), "{}", stderr(&output));
        Vec::from_iter(asked.try_iter())
    };
    let metrics = "intel/SKL/metrics/skylake_metrics.json";
    assert_eq!(
        update(),
        [
            "intel/LICENSE",
            "intel/mapfile.csv",
            "intel/SKL/events/skylake_core.json",
            "intel/SKL/events/skylake_uncore.json",
            metrics
        ]
    );
    assert!(update().is_empty());
    std::fs::write(config.path().join("pmctop/tables").join(metrics), "damaged").unwrap();
    assert_eq!(update(), [metrics]);

    let json = |arguments| {
        json_lines(
            &pmctop(arguments)
                .env("XDG_CONFIG_HOME", config.path())
                .output()
                .unwrap(),
        )
    };
    let tables = json("tables --family skylake --format json");
    assert_eq!(tables.len(), 3);
    assert!(
        tables
            .iter()
            .all(|table| table["from"] == "Intel's perfmon of 2026-08-13")
    );
    json("stat --demo skylake -I 5 -n 1 -M MEM_Latency -e RTM_RETIRED.START --format json");
}

#[test]
#[ignore = "needs curl and the vendors' tables"]
fn peer_an_update_that_goes_wrong_writes_nothing() {
    type Spoil = fn(Vec<u8>) -> Option<Vec<u8>>;
    let cases: [(Spoil, &str); 3] = [
        (|bytes| Some(bytes[1..].to_vec()), "checksum"),
        (|_| None, "404"),
        (|_| Some(vec![b' '; 17 << 20]), "larger than 16 MiB"),
    ];
    for (spoil, words) in cases {
        let config = tempfile::tempdir().unwrap();
        let (url, _) = serve(move |path| {
            let bytes = std::fs::read(vendors().join(path)).ok()?;
            if path.contains("metrics") {
                spoil(bytes)
            } else {
                Some(bytes)
            }
        });
        let output = run(config.path(), "tables update --family skylake", url);
        let message = stderr(&output);
        assert_eq!(output.status.code(), Some(1), "{message}");
        assert!(
            message.contains(words) && message.contains("skylake_metrics.json"),
            "{message}"
        );
        assert_eq!(config.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
#[ignore = "needs the vendors' tables"]
fn peer_a_folder_carries_the_tables_to_a_machine_that_is_offline() {
    let config = tempfile::tempdir().unwrap();
    let output = run(config.path(), "tables update --all --to carried", vendors());
    assert!(output.status.success(), "{}", stderr(&output));
    for licence in [
        "intel/LICENSE",
        "amd/COPYING",
        "amd/GPL-2.0",
        "arm/LICENSE.md",
    ] {
        assert!(
            config.path().join("carried").join(licence).is_file(),
            "{licence}"
        );
    }
    assert!(
        run(config.path(), "tables update --family zen4", "carried")
            .status
            .success()
    );
    let installed = config.path().join("pmctop/tables");
    assert!(installed.join("amd/amdzen4/pipeline.json").is_file());
    assert!(!installed.join("amd/amdzen5").exists() && !installed.join("intel").exists());
}

#[test]
fn a_source_or_cpu_without_tables_is_an_error() {
    let config = tempfile::tempdir().unwrap();
    for (arguments, from, words) in [
        ("--all", ".", "has no tables"),
        ("--all", "absent", "is neither"),
        ("--family zen4", ".", "cannot read"),
        ("--family apple", ".", "no tables for this CPU"),
    ] {
        let output = run(config.path(), &format!("tables update {arguments}"), from);
        assert!(
            !output.status.success() && stderr(&output).contains(words),
            "{}",
            stderr(&output)
        );
    }
    assert_eq!(config.path().read_dir().unwrap().count(), 0);
}
