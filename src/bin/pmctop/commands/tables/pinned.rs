//! The one version of each vendor's tables that `pmctop tables update` accepts.

use sha2::{Digest, Sha256};

/// Each file's checksum and its path in a folder of tables, as `sha256sum` prints them.
const CHECKSUMS: &str = include_str!("pinned.sha256");

/// Where some of the files are published.
pub struct Origin {
    /// How their paths start.
    prefix: &'static str,
    /// What takes the place of that in their addresses.
    url: &'static str,
    pub title: &'static str,
}

macro_rules! linux {
    ($prefix:literal, $path:literal) => {
        Origin {
            prefix: $prefix,
            url: concat!(
                "https://raw.githubusercontent.com/gregkh/linux/v7.3.8/",
                $path
            ),
            title: "Linux 7.3.8",
        }
    };
}

/// The first that fits a path is its origin.
const ORIGINS: [Origin; 5] = [
    Origin {
        prefix: "intel/",
        url: "https://raw.githubusercontent.com/intel/perfmon/6dadedf3aa483393943e044ba5ec88a4507cd040/",
        title: "Intel's perfmon of 2026-08-13",
    },
    Origin {
        prefix: "arm/",
        url: "https://gitlab.arm.com/telemetry-solution/telemetry-solution/-/raw/917257c776b40f04c1ea4cb25871b518eb1ed6a4/",
        title: "Arm's telemetry solution of 2026-04-23",
    },
    linux!("amd/COPYING", "COPYING"),
    linux!("amd/GPL-2.0", "LICENSES/preferred/GPL-2.0"),
    linux!("amd/", "tools/perf/pmu-events/arch/x86/"),
];

#[derive(Clone, Copy)]
pub struct PinnedFile {
    /// It starts with the vendor's name, and has `/` on every system.
    pub path: &'static str,
    checksum: &'static str,
    pub origin: &'static Origin,
}

pub fn files() -> impl Iterator<Item = PinnedFile> {
    CHECKSUMS.lines().filter_map(|line| {
        let (checksum, path) = line.split_once("  ")?;
        let origin = ORIGINS
            .iter()
            .find(|origin| path.starts_with(origin.prefix))?;
        Some(PinnedFile {
            path,
            checksum,
            origin,
        })
    })
}

impl PinnedFile {
    pub fn url(&self) -> String {
        self.path.replacen(self.origin.prefix, self.origin.url, 1)
    }

    /// The others are licences and maps.
    pub fn is_table(&self) -> bool {
        self.path.ends_with(".json")
    }

    pub fn matches(&self, bytes: &[u8]) -> bool {
        let digest = Sha256::digest(bytes);
        let digits: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        digits == self.checksum
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_line_is_a_file_with_an_address() {
        assert_eq!(files().count(), CHECKSUMS.lines().count());
        for file in files() {
            assert_eq!(file.checksum.len(), 64, "{}", file.path);
            assert!(file.url().starts_with("https://"), "{}", file.path);
        }
        let licence = files().find(|file| file.path == "amd/GPL-2.0").unwrap();
        assert!(
            licence
                .url()
                .ends_with("/v7.3.8/LICENSES/preferred/GPL-2.0")
        );
    }
}
