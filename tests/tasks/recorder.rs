//! The flight recorder on this machine's own kernel.

use crate::common::{number, objects, rows, stderr, stdout};
use crate::helpers::{Process, row, shell};

#[test]
#[ignore = "needs root"]
fn root_one_recording_has_the_machine_and_its_processes() {
    let _spinner = Process::load("spin", "beside-cpus");
    let output = shell(
        "set -e -o pipefail
         $PMCTOP record -o - --with process --view system -I 200 -n 4 | tee both.pmc |
             $PMCTOP stat --replay - --by process -I 1h --format json
         $PMCTOP stat --replay both.pmc --by process -I 1h --format json
         $PMCTOP stat --replay both.pmc --format json",
    );
    assert!(output.status.success(), "{}", stderr(&output));
    let frames = objects(&stdout(&output));
    let [piped, processes, machine @ ..] = &frames[..] else {
        panic!("{frames:?}");
    };
    assert_eq!(piped, processes);
    let spinner = row(processes, "process", "beside-cpus").unwrap();
    assert!(number(&spinner["counts"]["task_clock"]) > 0.0, "{spinner}");
    assert_eq!(machine.len(), 4);
    assert!(machine.iter().all(|frame| !rows(frame, "cpu").is_empty()));
}

/// The recorder is killed, and the program deleted, before the folder is asked.
#[test]
#[ignore = "needs root"]
fn root_the_folder_alone_gives_a_stall_its_process_and_its_function() {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/profile/tests/phases.c");
    let output = shell(&format!(
        "set -e; cc -O1 -pthread '{source}' -o staller
         $PMCTOP record -o flight --retain 1h --with process -I 100 --when 'page_faults / seconds > 2000' 2>said &
         recorder=$!
         ./staller 100000000 & staller=$!
         trap 'kill -9 $staller $recorder 2>/dev/null || true' EXIT
         found() {{ $PMCTOP stat --replay flight --by $1 --format json 2>/dev/null | grep \"$2\" >/dev/null; }}
         until found function touch_many && found process staller; do kill -0 $recorder; [ $SECONDS -lt 60 ]; sleep 0.2; done
         kill -9 $staller $recorder; wait $staller $recorder || true; rm staller
         grep -q 'trigger at' said
         $PMCTOP info --replay flight --format json
         $PMCTOP stat --replay flight --by process -I 1h --format json
         $PMCTOP stat --replay flight --by function -I 1h --format json"
    ));
    assert!(output.status.success(), "{}", stderr(&output));
    let frames = objects(&stdout(&output));
    let trigger = frames[0]["triggers"][0].as_str().unwrap();
    assert!(trigger.contains("page_faults / seconds > 2000 (page_faults is "));
    assert!(row(&frames[1], "process", "staller").is_some());
    let mut sampled = frames[2..]
        .iter()
        .filter_map(|frame| row(frame, "function", "touch_many"));
    assert!(
        sampled.next().unwrap()["module"]
            .as_str()
            .unwrap()
            .ends_with("/staller")
    );
}
