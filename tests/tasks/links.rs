//! Under sudo, a link that the caller made reaches only what the caller can.

use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt, lchown, symlink};
use std::path::{Path, PathBuf};
use std::process::Output;

use crate::common::pmctop;

const CALLER: u32 = 65534;
const KEPT: &str = "private_words: 1\n";

/// `home` is the caller's, and `roots/file` is for root and its group alone.
struct Scene(tempfile::TempDir);

impl Scene {
    fn new() -> Self {
        let scene = Self(tempfile::tempdir().unwrap());
        for folder in [
            "home",
            "home/data",
            "home/pmctop",
            "home/pmctop/definitions",
            "roots",
        ] {
            fs::create_dir(scene.path(folder)).unwrap();
            lchown(
                scene.path(folder),
                folder.starts_with("home").then_some(CALLER),
                None,
            )
            .unwrap();
        }
        fs::write(scene.path("roots/file"), KEPT).unwrap();
        for (path, mode) in [("", 0o755), ("roots", 0o755), ("roots/file", 0o660)] {
            fs::set_permissions(scene.path(path), fs::Permissions::from_mode(mode)).unwrap();
        }
        scene
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    fn link(&self, name: &str, target: &str, owner: u32) {
        symlink(self.path(target), self.path(name)).unwrap();
        lchown(self.path(name), Some(owner), None).unwrap();
    }

    fn sudo(&self, arguments: &str) -> Output {
        let mut command = pmctop(arguments);
        command.envs(["SUDO_UID", "SUDO_GID"].map(|name| (name, CALLER.to_string())));
        command
            .env("XDG_CONFIG_HOME", self.path("home"))
            .env("PMCTOP_FORCE_TERMINAL", "1");
        command
            .env("PMCTOP_START_DIR", self.path("home/folder"))
            .current_dir(&self.0)
            .output()
            .unwrap()
    }

    fn writes(&self, name: &str) -> bool {
        self.sudo(&format!("list families -o {name}"))
            .status
            .success()
    }
}

#[test]
#[ignore = "needs root"]
fn root_writes_through_no_planted_link() {
    let scene = Scene::new();
    scene.link("home/last", "roots/file", CALLER);
    scene.link("home/folder", "roots", CALLER);
    scene.link("home/moved", "roots", 0);
    scene.link("strangers", "home/data", CALLER - 1);
    fs::hard_link(scene.path("roots/file"), scene.path("home/hard")).unwrap();
    assert!(!scene.writes("home/hard"));
    fs::remove_file(scene.path("home/hard")).unwrap();
    for name in [
        "home/last",
        "home/folder/file",
        "home/folder/new",
        "home/moved/file",
        "strangers/new",
    ] {
        assert!(!scene.writes(name), "{name}");
    }
    assert!(!scene.sudo("stop").status.success());
    assert_eq!(fs::read_to_string(scene.path("roots/file")).unwrap(), KEPT);
    assert_eq!(
        ["roots", "home/data"].map(|name| fs::read_dir(scene.path(name)).unwrap().count()),
        [1, 0]
    );
}

#[test]
#[ignore = "needs root"]
fn root_still_writes_where_users_mean_it_to() {
    let scene = Scene::new();
    scene.link("home/folder", "home/data", CALLER);
    scene.link("systems", "roots", 0);
    for name in [
        "home/folder/new",
        "systems/new",
        "roots/other",
        "home/../plain",
    ] {
        assert!(scene.writes(name) && scene.writes(name), "{name}");
        let found = scene.path(name).metadata().unwrap();
        assert_eq!((found.uid(), found.len() > 0), (CALLER, true), "{name}");
    }
}

#[test]
#[ignore = "needs root"]
fn root_quotes_no_file_that_the_caller_cannot_read() {
    for (name, arguments) in [
        ("definitions/a.yaml", "list views --demo"),
        ("config.yaml", "--demo"),
    ] {
        let scene = Scene::new();
        scene.link(&format!("home/pmctop/{name}"), "roots/file", CALLER);
        let is_quoted =
            || String::from_utf8_lossy(&scene.sudo(arguments).stderr).contains("private_words");
        assert!(!is_quoted(), "{name}");
        fs::set_permissions(scene.path("roots/file"), fs::Permissions::from_mode(0o644)).unwrap();
        assert!(is_quoted(), "{name}");
    }
}

#[test]
#[ignore = "needs root"]
fn root_reaches_another_mount_namespace_through_proc() {
    let output = crate::helpers::shell(
        "mkdir own; coproc unshare -m sh -c 'mount -t tmpfs none own; echo $$; read end'; read pid <&${COPROC[0]}
         $PMCTOP list families -o /proc/$pid/root$PWD/own/out; ls -A own; echo -; ls /proc/$pid/root$PWD/own; true",
    );
    assert_eq!(crate::common::stdout(&output), "-\nout\n");
}
