//! The library, installed in a scratch folder by its own script.

use std::process::{Command, Output};

use crate::common::{isolated, stderr, stdout};

pub const CRATE: &str = env!("CARGO_MANIFEST_DIR");

#[track_caller]
pub fn succeed(mut command: Command) -> Output {
    let output = command.output().unwrap();
    let (arguments, status) = (command.get_args().last(), output.status);
    assert!(
        status.success(),
        "{arguments:?}: {status}\n{}{}",
        stdout(&output),
        stderr(&output)
    );
    output
}

pub struct Installed(tempfile::TempDir);

impl Installed {
    pub fn new() -> Self {
        let installed = Self(tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap());
        installed.run(&format!("{CRATE}/install.sh"));
        installed
    }

    pub fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// A command that finds the library.
    pub fn within(&self, mut command: Command) -> Command {
        // Cargo builds the library beside this test.
        command.env("BUILD", std::env::current_exe().unwrap().parent().unwrap());
        command
            .env("PREFIX", self.0.path())
            .env_remove("LIBDIR")
            .env_remove("DESTDIR");
        command
            .env("LIB", self.path("lib"))
            .env("LD_LIBRARY_PATH", self.path("lib"));
        command.env("PKG_CONFIG_PATH", self.path("lib/pkgconfig"));
        command.env(
            "FLAGS",
            format!("-Wall -Wextra -Werror -pthread -I{}", self.path("include")),
        );
        command
    }

    #[track_caller]
    pub fn run(&self, script: &str) -> Output {
        let mut shell = self.within(isolated(Command::new("bash")));
        shell.args(["-c", script]);
        succeed(shell)
    }

    /// The path of a program made with these arguments to the compiler.
    #[track_caller]
    pub fn compile(&self, name: &str, arguments: &str) -> String {
        self.run(&format!("cc -o {} {arguments}", self.path(name)));
        self.path(name)
    }

    /// The path of a program made from one of this crate's files, as the docs say to.
    #[track_caller]
    pub fn build(&self, source: &str) -> String {
        let arguments =
            format!("{CRATE}/{source} $FLAGS $(pkg-config --cflags --libs pmctop) -ldl");
        self.compile(&source.replace(['/', '.'], "_"), &arguments)
    }
}
