//! Gets the bytes of a pinned file. This is the only code in pmctop that opens a connection.
//!
//! It runs the system's curl, which has the system's certificates and proxies, so that every other command is spared
//! the memory and start-up time of a TLS library.

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use pmctop_catalog::name::{clean, excerpt};
use pmctop_catalog::yaml::MAX_FILE_BYTES;

use super::pinned::PinnedFile;

/// Where the files come from.
pub enum Supply {
    Vendors,
    /// A server that has a folder of tables at this address.
    Mirror(String),
    Folder(PathBuf),
}

impl Supply {
    /// What `--from` names.
    pub fn new(from: Option<&Path>) -> Result<Self> {
        let Some(from) = from else {
            return Ok(Self::Vendors);
        };
        let text = from.to_string_lossy();
        let scheme = text
            .split_once("://")
            .map(|(scheme, _)| scheme.to_ascii_lowercase());
        match scheme.as_deref() {
            Some("http" | "https") => Ok(Self::Mirror(text.trim_end_matches('/').to_owned())),
            None if from.is_dir() => Ok(Self::Folder(from.to_owned())),
            _ => {
                let why = format!(
                    "--from takes a folder, or an http or https URL, and `{}` is neither",
                    excerpt(&text)
                );
                Err(pmctop::Error::Usage(why).into())
            }
        }
    }

    /// Whether this is a folder that does not have the file.
    pub fn lacks(&self, file: &PinnedFile) -> bool {
        matches!(self, Self::Folder(folder) if matches!(folder.join(file.path).try_exists(), Ok(false)))
    }

    /// The file's bytes, if they are the pinned ones.
    pub fn get(&self, file: &PinnedFile) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::Vendors => download(&file.url())
                .with_context(|| format!("cannot download {} (offline, use --from)", file.url()))?,
            // The address is not repeated, as it may hold a password.
            Self::Mirror(top) => download(&format!("{top}/{}", file.path))
                .with_context(|| format!("cannot download {}", file.path))?,
            Self::Folder(folder) => {
                let path = folder.join(file.path);
                read(&path).with_context(|| format!("cannot read {}", path.display()))?
            }
        };
        if !file.matches(&bytes) {
            bail!(
                "{} does not have the checksum that it has in {}, so nothing was installed; \
                 to use tables of another version, --load them",
                file.path,
                file.origin.title
            );
        }
        Ok(bytes)
    }
}

/// A plain file's bytes. No table is longer than the limit, so more are not read.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    up_to_limit(std::fs::File::open(path)?)
}

fn up_to_limit(source: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn download(url: &str) -> Result<Vec<u8>> {
    let mut curl = Command::new("curl")
        .args([
            "--disable",
            "--fail",
            "--silent",
            "--show-error",
            "--location",
            "--globoff",
        ])
        .args([
            "--proto",
            "=http,https",
            "--connect-timeout",
            "30",
            "--speed-time",
            "60",
        ])
        .args(["--url", url])
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .context("cannot run curl")?;
    // Closing the pipe at the limit ends a download that would go on for ever.
    let bytes = curl.stdout.take().map(up_to_limit).transpose();
    let output = curl.wait_with_output()?;
    let bytes = bytes?.unwrap_or_default();
    if bytes.len() as u64 == MAX_FILE_BYTES {
        bail!("it is larger than {} MiB", MAX_FILE_BYTES >> 20);
    }
    if !output.status.success() {
        bail!("{}", clean(String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(bytes)
}
