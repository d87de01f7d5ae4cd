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

    fn folder(&self, name: &str, mode: u32) {
        fs::create_dir(self.path(name)).unwrap();
        fs::set_permissions(self.path(name), fs::Permissions::from_mode(mode)).unwrap();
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
    // The caller may write in `closed/open`, but cannot get there.
    for (folder, mode) in [("closed", 0o700), ("closed/open", 0o777)] {
        scene.folder(folder, mode);
    }
    for (name, owner) in [
        ("home/new", CALLER),
        ("home/folder/new", CALLER),
        ("systems/new", 0),
        ("roots/other", 0),
        ("home/../plain", 0),
        ("closed/open/new", 0),
    ] {
        assert!(scene.writes(name) && scene.writes(name), "{name}");
        let found = scene.path(name).metadata().unwrap();
        assert_eq!((found.uid(), found.len() > 0), (owner, true), "{name}");
    }
}

#[test]
#[ignore = "needs root"]
fn root_makes_folders_by_the_rules_for_files() {
    let scene = Scene::new();
    for (share, owner) in [("home/a/share/", CALLER), ("roots/a/share", 0)] {
        assert!(scene.sudo(&format!("manual {share}")).status.success());
        for made in ["..", ".", "man/man1", "man/man1/pmctop.1"] {
            let found = scene.path(share).join(made).metadata().unwrap();
            assert_eq!(found.uid(), owner, "{share} {made}");
        }
    }
    scene.folder("closed", 0o700);
    scene.link("home/planted", "closed", CALLER);
    scene.link("strangers", "closed", CALLER - 1);
    for share in ["home/planted", "home/planted/share", "strangers/share"] {
        assert!(!scene.sudo(&format!("manual {share}")).status.success());
    }
    assert_eq!(fs::read_dir(scene.path("closed")).unwrap().count(), 0);
}

#[test]
#[ignore = "needs root"]
fn root_keeps_recordings_private_and_can_replay_them() {
    let scene = Scene::new();
    for (name, owner) in [("home/new", CALLER), ("roots/new", 0), ("roots/file", 0)] {
        let recorded = scene.sudo(&format!("record --demo -I 10 -n 1 --force -o {name}"));
        assert!(recorded.status.success(), "{name}");
        let found = scene.path(name).metadata().unwrap();
        assert_eq!(
            (found.uid(), found.mode() & 0o777),
            (owner, 0o600),
            "{name}"
        );
        assert!(
            scene
                .sudo(&format!("stat --replay {name}"))
                .status
                .success()
        );
    }
}

#[test]
#[ignore = "needs root"]
fn root_quotes_no_file_that_the_caller_cannot_read() {
    for (name, arguments) in [
        ("pmctop/definitions/a.yaml", "list views --demo"),
        ("pmctop/config.yaml", "--demo"),
        ("data/a.yaml", "list views --demo --load home/data"),
        ("data/a.yaml", "list views --demo --load home/data/a.yaml"),
        ("data/a.yaml", "check home/data"),
        ("data/a.yaml", "check roots/file"),
    ] {
        let scene = Scene::new();
        scene.link(&format!("home/{name}"), "roots/file", CALLER);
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

#[test]
#[ignore = "needs root"]
fn root_a_definition_behind_a_closed_folder_is_not_passed_over() {
    let scene = Scene::new();
    scene.folder("closed", 0o700);
    fs::write(scene.path("closed/file"), KEPT).unwrap();
    scene.link("home/data/a.yaml", "closed/file", CALLER);
    let output = scene.sudo("list views --demo --load home/data");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(said.contains("Permission denied"), "{said}");
    assert!(!output.status.success());
}

#[test]
#[ignore = "needs root"]
fn root_a_recording_is_not_left_to_the_stranger_whose_file_it_replaces() {
    for (before, after) in [(CALLER, CALLER), (1234, 0)] {
        let scene = Scene::new();
        lchown(scene.path("roots/file"), Some(before), None).unwrap();
        let output = scene.sudo("record --demo zen2:2 -I 1 -n 1 --force -o roots/file");
        assert!(output.status.success());
        let found = scene.path("roots/file").metadata().unwrap();
        assert_eq!(found.uid(), after);
        assert_eq!(found.mode() & 0o777, 0o600);
    }
}
