//! Adding columns while it runs, and saving them as a view.

use std::process::Command;

use tempfile::tempdir;

use crate::common::{PMCTOP, assert_close, json_lines, number, pmctop};
use crate::terminal::{ESC, Terminal};

#[test]
fn an_event_and_a_formula_become_columns_and_then_a_view() {
    let (folder, mut command) = (tempdir().unwrap(), Command::new(PMCTOP));
    command.args("--demo zen2:2 -I 100 -M ipc,busy -e instructions".split(' '));
    let mut terminal = Terminal::start(folder.path(), &command, (160, 30));
    terminal.wait_for("total");
    terminal.press("lx").wait_for_no("Busy");
    terminal
        .press("abranch_misses\r")
        .wait_for("branch_misses/s");
    terminal
        .press("acycles / instructons\r")
        .wait_for("instructions");
    terminal.wait_for("unknown");
    terminal
        .press("\x15\x1b[200~my_cpi = cycles / instructions\x1b[201~\r")
        .wait_for(" my_cpi total");
    terminal
        .press("acpu/event=0xc2/\r")
        .wait_for(" cpu/event=0xc2//s total");
    terminal.press("Voverview\r").wait_for("there is a view");
    terminal.press("\x15../up\r").wait_for("is not a name");
    terminal
        .press(ESC)
        .press("Vmine\r")
        .wait_for(" mine by cpu");
    assert!(terminal.press("q").end().success());

    let mut stat = pmctop("stat --demo zen2:2 --view mine -I 100 -n 1 --format json");
    let frame = &json_lines(
        &stat
            .env("XDG_CONFIG_HOME", folder.path().join("config"))
            .output()
            .unwrap(),
    )[0];
    let metrics = &frame["rows"][0]["metrics"];
    assert_eq!(
        metrics
            .as_object()
            .unwrap()
            .values()
            .filter(|value| value.is_number())
            .count(),
        5,
        "{frame}"
    );
    assert_close(
        number(&metrics["my_cpi"]),
        1.0 / number(&metrics["ipc"]),
        1e-6,
        "CPI",
    );
    assert!(
        number(&metrics["branch_misses_per_second"]) < number(&metrics["instructions_per_second"])
    );
}
