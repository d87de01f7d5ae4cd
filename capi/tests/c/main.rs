//! C programs, built against the library as it is installed.

#![cfg(target_os = "linux")]
#![allow(clippy::unwrap_used, reason = "these are tests")]

#[path = "../../../tests/common/mod.rs"]
mod common;
mod installed;
mod on_rig;

use common::stdout;
use installed::{CRATE, Installed, succeed};

#[test]
fn the_header_is_what_the_source_gives() {
    let config = cbindgen::Config::from_file(format!("{CRATE}/cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new()
        .with_config(config)
        .with_src(format!("{CRATE}/src/lib.rs"));
    let (mut generated, path) = (Vec::new(), format!("{CRATE}/include/pmctop.h"));
    builder.generate().unwrap().write(&mut generated);
    if std::env::var_os("PMCTOP_UPDATE_HEADER").is_some() {
        std::fs::write(&path, &generated).unwrap();
    }
    assert!(
        std::fs::read(path).unwrap() == generated,
        "run this test with PMCTOP_UPDATE_HEADER=1"
    );
}

#[test]
#[ignore = "needs pkg-config, and perf_event, which some systems give only to root"]
fn root_touching_1000_fresh_pages_counts_1000_faults_shared_and_static() {
    let installed = Installed::new();
    let archive = "-Wl,--as-needed $LIB/libpmctop.a $(pkg-config --static --libs pmctop)";
    let shared = installed.build("examples/region.c");
    let fixed = installed.compile(
        "static",
        &format!("{CRATE}/examples/region.c $FLAGS {archive}"),
    );
    for script in [shared, format!("env -u LD_LIBRARY_PATH {fixed}")] {
        let text = stdout(&installed.run(&script));
        assert!(
            text.starts_with("1000 faults\n") && text.contains("page-faults"),
            "{text}"
        );
    }
}

#[test]
#[ignore = "needs pkg-config, and perf_event, which some systems give only to root"]
fn root_named_regions_add_up_over_threads() {
    let installed = Installed::new();
    let text = stdout(&installed.run(&installed.build("examples/named_regions.c")));
    assert!(
        text.starts_with("fill: 12 calls on 4 threads\n") && text.contains("\nsort: 12 calls"),
        "{text}"
    );
}

#[test]
#[ignore = "needs pkg-config, and perf_event, which some systems give only to root"]
fn root_mistakes_get_a_status_and_nothing_is_printed() {
    let installed = Installed::new();
    let output = installed.run(&installed.build("tests/c/mistakes.c"));
    assert_eq!((&*output.stdout, &*output.stderr), (&[][..], &[][..]));
}

#[test]
#[ignore = "needs pkg-config, and perf_event, which some systems give only to root"]
fn root_installing_leaves_a_real_libpcm_alone() {
    let installed = Installed::new();
    installed.run(&format!("echo real >$LIB/libpcm.so && {CRATE}/install.sh"));
    assert_eq!(stdout(&installed.run("cat $LIB/libpcm.so")), "real\n");
    installed.run("cmp $(pkg-config --variable=pcmdir pmctop)/libpcm.so $LIB/libpmctop.so");
}

#[test]
#[ignore = "needs g++"]
fn peer_the_header_is_strict_c99_and_cpp() {
    let strict = "-Wall -Wextra -pedantic -Werror -fsyntax-only $PREFIX/include/pmctop.h";
    Installed::new().run(&format!(
        "cc -std=c99 {strict} && g++ -std=c++11 -x c++ {strict}"
    ));
}

const VALGRIND: &str = "valgrind -q --error-exitcode=9 --leak-check=full --errors-for-leak-kinds=all --show-leak-kinds=all";

#[test]
#[ignore = "needs valgrind"]
fn peer_the_examples_are_clean_under_valgrind() {
    let installed = Installed::new();
    for source in ["examples/region.c", "examples/named_regions.c"] {
        installed.run(&format!("{VALGRIND} {}", installed.build(source)));
    }
}

#[test]
#[ignore = "needs valgrind and the virtual PMU"]
fn rig_the_pcm_example_is_clean_under_valgrind() {
    let (installed, rig) = (Installed::new(), common::Rig::new("--cpu haswell"));
    let script = format!(
        "{VALGRIND} {} event=0xc4",
        installed.build("examples/pcm.c")
    );
    let text = stdout(&succeed(installed.within(rig.script(&script))));
    let first: Vec<u64> = text
        .lines()
        .next()
        .unwrap()
        .split_whitespace()
        .flat_map(str::parse)
        .collect();
    assert!(matches!(first[..], [0, (1..), (1..), (1..)]), "{text}");
}

/// Only the names of the files are checked: a stand-in for `uname` says that this is macOS.
#[test]
#[ignore = "needs pkg-config"]
fn peer_the_installer_gives_the_names_that_macos_looks_for() {
    let printed = Installed::new().run(&format!(
        "mkdir mac && touch mac/libpmctop_capi.dylib mac/libpmctop_capi.a
        printf '#!/bin/sh\\necho Darwin\\n' >mac/uname && chmod +x mac/uname
        PATH=$PWD/mac:$PATH BUILD=mac {CRATE}/install.sh
        test -f $LIB/libpmctop.dylib -a -f $LIB/pmctop/libpcm.dylib && pkg-config --libs pmctop"
    ));
    assert!(stdout(&printed).contains("-Wl,-rpath,"));
}
