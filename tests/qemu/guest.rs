//! Boots a guest, runs a script in it, and gives what each step printed.

use std::collections::HashMap;
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::common::{PMCTOP, stderr, stdout};

/// `step NAME COMMAND` keeps a command's output and status. `hold N` pins N of CPU 0's counters.
const PRELUDE: &str = r#"#!/bin/busybox sh
/bin/busybox --install -s /bin
export PATH=/bin
mount -t proc proc /proc; mount -t sysfs sysfs /sys; mount -t devtmpfs dev /dev
mount -t securityfs security /sys/kernel/security; mount -t cgroup2 cgroup /sys/fs/cgroup
echo 'user:x:1000:1000::/:/bin/sh' > /etc/passwd
step() { echo "@@step $1"; (eval "$2") 2>&1; echo "@@status $?"; }
hold() { mkfifo /held; load hold $1 > /held & read line < /held; rm /held; }
"#;

pub struct Step {
    pub status: i32,
    pub text: String,
}

impl Step {
    #[track_caller]
    pub fn frames(&self) -> Vec<Value> {
        self.frames_with_status(0)
    }

    #[track_caller]
    pub fn frames_with_status(&self, status: i32) -> Vec<Value> {
        let frames: Vec<_> = self
            .text
            .lines()
            .filter(|line| line.starts_with('{'))
            .map(|line| serde_json::from_str(line).unwrap())
            .collect();
        assert!(
            self.status == status && !frames.is_empty(),
            "status {}: {}",
            self.status,
            self.text
        );
        frames
    }

    #[track_caller]
    pub fn frame(&self) -> Value {
        self.frames().pop().unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, why: &str) {
        assert!(
            self.status == 1 && self.text.contains(why),
            "status {}, and no `{why}` in: {}",
            self.status,
            self.text
        );
    }
}

fn prepared(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("PMCTOP_QEMU").expect("run these through .ci/steps/qemu.sh"))
        .join(name)
}

fn run(command: &mut Command) -> String {
    let output = command.stdin(Stdio::null()).output().unwrap();
    assert!(
        output.status.success(),
        "{command:?}: {}\n{}{}",
        output.status,
        stdout(&output),
        stderr(&output)
    );
    stdout(&output).replace('\r', "")
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to.parent().unwrap()).unwrap();
    fs::copy(from, to).unwrap();
}

/// With one CPU, each instruction takes exactly two cycles of a nanosecond. With more, only cycles are counted.
pub fn arm(cpus: u32, script: &str) -> HashMap<String, Step> {
    arm_of_model("cortex-a72", cpus, script)
}

pub fn arm_of_model(model: &str, cpus: u32, script: &str) -> HashMap<String, Step> {
    let fill = |root: &Path| {
        copy(&prepared("arm64/pmctop"), &root.join("bin/pmctop"));
        for (source, program) in [
            ("tests/tasks/load.c", "bin/load"),
            ("profile/tests/phases.c", "bin/phases"),
        ] {
            run(Command::new("aarch64-linux-gnu-gcc")
                .args(["-O1", "-static", "-pthread", source, "-o"])
                .arg(root.join(program))
                .current_dir(env!("CARGO_MANIFEST_DIR")));
        }
    };
    let exact = if cpus == 1 { "-icount shift=1" } else { "" };
    boot(
        "arm64",
        &format!("aarch64 -M virt -cpu {model} -smp {cpus} {exact}"),
        "ttyAMA0",
        fill,
        script,
    )
}

/// A Haswell whose registers all read as zero, with the msr driver in `/msr.ko`.
pub fn x86(script: &str) -> HashMap<String, Step> {
    let fill = |root: &Path| {
        copy(Path::new(PMCTOP), &root.join("bin/pmctop"));
        copy(&prepared("amd64/msr.ko"), &root.join("msr.ko"));
        for library in run(Command::new("ldd").arg(PMCTOP))
            .split_whitespace()
            .filter_map(|word| word.strip_prefix('/'))
        {
            copy(&Path::new("/").join(library), &root.join(library));
        }
    };
    // As bare metal, where the advice is about the kernel and not about the host.
    boot(
        "amd64",
        "x86_64 -cpu Haswell,-hypervisor -smp 1",
        "ttyS0",
        fill,
        script,
    )
}

fn boot(
    arch: &str,
    machine: &str,
    console: &str,
    fill: impl Fn(&Path),
    script: &str,
) -> HashMap<String, Step> {
    let scratch = tempfile::tempdir().unwrap();
    let (root, image) = (scratch.path().join("root"), scratch.path().join("image"));
    for folder in ["proc", "sys", "dev", "etc", "run"] {
        fs::create_dir_all(root.join(folder)).unwrap();
    }
    copy(&prepared(arch).join("busybox"), &root.join("bin/busybox"));
    fill(&root);
    fs::write(
        root.join("init"),
        format!("{PRELUDE}{script}\necho @@done; poweroff -f\n"),
    )
    .unwrap();
    fs::set_permissions(root.join("init"), fs::Permissions::from_mode(0o755)).unwrap();
    let pack = r#"chmod -R a+rX . && find . | "$0" cpio -o -H newc > "$1""#;
    run(Command::new("sh")
        .args(["-c", pack])
        .arg(prepared("amd64/busybox"))
        .arg(&image)
        .current_dir(&root));

    let options = format!(
        "280 lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 --library-path lib/x86_64-linux-gnu:usr/lib/x86_64-linux-gnu \
        usr/bin/qemu-system-{machine} -L usr/share/qemu -L usr/share/seabios -accel tcg -m 768 -nic none -nodefaults \
        -display none -serial stdio -no-reboot"
    );
    let mut qemu = Command::new("timeout");
    qemu.args(options.split_whitespace())
        .current_dir(prepared("emulator"));
    qemu.env("QEMU_MODULE_DIR", "usr/lib/x86_64-linux-gnu/qemu");
    qemu.arg("-kernel")
        .arg(prepared(arch).join("kernel"))
        .arg("-initrd")
        .arg(&image);
    let printed = run(qemu
        .arg("-append")
        .arg(format!("console={console} loglevel=1 panic=-1")));
    assert!(
        printed.contains("@@done"),
        "the guest did not finish: {printed}"
    );
    println!("{printed}");
    let step = |part: &str| {
        let (name, rest) = part.split_once('\n').unwrap();
        let (text, status) = rest.split_once("@@status ").unwrap();
        (
            name.to_owned(),
            Step {
                status: status.lines().next().unwrap().parse().unwrap(),
                text: text.to_owned(),
            },
        )
    };
    printed.split("@@step ").skip(1).map(step).collect()
}
