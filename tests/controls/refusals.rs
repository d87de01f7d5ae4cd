//! What is refused is refused before anything is written.

use crate::common::Rig;
use crate::{ODD_HASWELL, assert_has, run};

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_refusal_names_its_cause_and_writes_nothing() {
    let set = "$PMCTOP controls set l2-stream=off --keep";
    for (machine, script, cause, status) in [
        ("haswell", set, "add --yes", 1),
        (
            "haswell",
            "echo change | $PMCTOP compare l2-stream -- true",
            "add --yes",
            1,
        ),
        ("haswell --fault lockdown", set, "lockdown", 1),
        ("haswell --fault no-writes", set, "allow_writes", 1),
        ("haswell --no-msr", set, "modprobe msr", 1),
        (
            "haswell --no-msr --fault hypervisor",
            set,
            "a virtual machine seldom",
            1,
        ),
        (
            "haswell",
            &format!("setpriv --reuid 65534 {set}"),
            "sudo",
            1,
        ),
        (
            "haswell",
            "setpriv --reuid 65534 $PMCTOP controls restore",
            "sudo",
            1,
        ),
        (
            "haswell",
            &format!("mkdir -m 777 /run/pmctop; {set} --yes"),
            "without a journal",
            1,
        ),
        (
            "haswell",
            &format!("mkdir -m 700 mine; ln -s $PWD/mine /run/pmctop; {set} --yes"),
            "without a journal",
            1,
        ),
        ("haswell", &format!("{set} --yes -C 99"), "no CPU 99", 2),
        (
            "future-intel",
            &format!("{set} --yes"),
            "no controls for this CPU",
            1,
        ),
        (
            "k10",
            "$PMCTOP controls set boost=off --keep --yes",
            "no controls for this CPU",
            1,
        ),
        ("zen2", &format!("{set} --yes"), "--undocumented", 2),
        (
            "goldmont-plus",
            "$PMCTOP controls set l1d-ip=off --keep --yes",
            "no control `l1d-ip`",
            2,
        ),
        (
            "alderlake",
            "$PMCTOP controls set l2-adjacent=off -C 17 --keep --yes",
            "CPU 0-15 has it",
            2,
        ),
    ] {
        let rig = Rig::new(&format!("--cpu {machine}"));
        let printed = run(&rig, &format!("{script} 2>&1; echo status $?"));
        assert_has(&printed, &[cause, &format!("status {status}\n")]);
        assert_eq!(
            printed.contains("this changes the hardware"),
            cause == "add --yes",
            "{printed}"
        );
        assert_eq!(rig.report()["writes"], 0, "{script}");
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_cpu_that_fails_undoes_the_rest() {
    for (fault, cause) in [("ignore", "did not keep the value"), ("eio", "on CPU 3")] {
        let rig = Rig::new(&format!(
            "{ODD_HASWELL} --fault {fault}=0x1a4,cpu=3 --fault {fault}=0x1a4,cpu=7"
        ));
        let printed = run(
            &rig,
            "$PMCTOP controls set boost=off l2-stream=off --yes -- echo ran 2>&1; echo status $?",
        );
        assert_has(&printed, &[cause, "status 1"]);
        assert!(!printed.contains("ran\n"), "{printed}");
        rig.assert_tidy();
    }
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_second_pmctop_is_told_who_holds_the_register() {
    let rig = Rig::new(ODD_HASWELL);
    let printed = run(
        &rig,
        r#"hold l2-stream=off -C 1
           $PMCTOP controls set l1d-ip=off -C 5 --keep --yes 2>&1 | grep -c "pid $pid,"
           $PMCTOP controls set l1d-ip=off -C 3 --yes -- rdmsr -p 3 0x1a4
           $PMCTOP controls restore; prefetchers
           kill "$pid"; finish"#,
    );
    assert_eq!(printed, "1\n8\n1 7 c 0 1 7 c 0\n");
    rig.assert_tidy();
}

#[test]
#[ignore = "needs the virtual PMU"]
fn rig_a_journal_that_is_not_ours_is_never_applied() {
    for (tampering, cause) in [
        ("chown 65534 $journal", "someone other than root"),
        ("chmod 666 $journal", "someone other than root"),
        (
            "mv $journal real; ln -s $PWD/real $journal",
            "symbolic link",
        ),
        ("ln $journal /run/pmctop/second", "hard link"),
        ("rm $journal; mkfifo $journal", "not a plain file"),
        ("truncate -s 50 $journal", "EOF"),
        (
            "sed -i 's/\"register\":420/\"register\":16/' $journal",
            "register 0x10",
        ),
        ("sed -i 's/\"mask\":1,/\"mask\":15,/' $journal", "bits 0xf"),
        (
            "sed -i 's/\"old\":0/\"old\":8/' $journal",
            "outside its mask",
        ),
    ] {
        let script = format!(
            "hold l2-stream=off; crash; journal=$(ls /run/pmctop/*.json); {tampering}
             $PMCTOP controls restore 2>&1; echo status $?
             $PMCTOP controls set l1d-ip=off --keep --yes; echo status $?; prefetchers"
        );
        assert_has(
            &run(&Rig::new(ODD_HASWELL), &script),
            &[cause, "status 1\nstatus 1\n1 7 d 1 1 7 d 1\n"],
        );
    }
}
