//! The names of containers and pods, from the files that their runtimes leave. No daemon is asked.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use pmctop_drivers::os;
use pmctop_drivers::sysfs::Sysfs;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::{SHORT_ID_DIGITS, is_hexadecimal};

/// Enough for Podman's list of some 5,000 containers. A longer file gives no name.
const MAX_FILE_BYTES: u64 = 4 << 20;
const MAX_NAME_BYTES: usize = 512;
const DOCKER_FOLDERS: [&str; 2] = ["var/lib/docker", "var/snap/docker/common/var-lib-docker"];
const PODMAN_FOLDERS: [&str; 2] = ["var/lib/containers/storage", "run/containers/storage"];

/// A container's or pod's id, and its name.
type Names = Vec<(String, String)>;

pub(super) struct Runtimes {
    sysfs: Sysfs,
    of_kubelet: OnceCell<Names>,
    pods: OnceCell<Names>,
    /// By the user whose containers they are, or `None` for the system's.
    of_podman: RefCell<HashMap<Option<u32>, Names>>,
}

#[derive(Deserialize)]
struct DockerSettings {
    #[serde(rename = "data-root")]
    data_root: String,
}

#[derive(Deserialize)]
struct DockerContainer {
    #[serde(rename = "Name")]
    name: String,
}

#[derive(Deserialize)]
struct PodmanContainer {
    id: String,
    #[serde(default)]
    names: Vec<String>,
}

impl Runtimes {
    pub fn new(sysfs: Sysfs) -> Self {
        Self {
            sysfs,
            of_kubelet: OnceCell::new(),
            pods: OnceCell::new(),
            of_podman: RefCell::default(),
        }
    }

    /// `user` is given for a container that runs without root.
    pub fn container(&self, id: &str, user: Option<u32>) -> Option<String> {
        let name = self
            .kubernetes_container(id)
            .or_else(|| self.docker_container(id, user))
            .or_else(|| self.podman_container(id, user))?;
        (!name.is_empty() && name.len() <= MAX_NAME_BYTES).then_some(name)
    }

    /// As `NAMESPACE/POD`. The kubelet keeps each pod's logs in a folder `NAMESPACE_POD_UID`.
    pub fn pod(&self, uid: &str) -> Option<&str> {
        let parse = |folder: &String| {
            let [namespace, pod, uid] = three_parts(folder)?;
            Some((uid.to_owned(), format!("{namespace}/{pod}")))
        };
        let pods = self.pods.get_or_init(|| {
            let folders = self.sysfs.list("var/log/pods");
            folders.iter().filter_map(parse).collect()
        });
        let (_, name) = pods.iter().find(|(known, _)| known == uid)?;
        Some(name)
    }

    /// The kubelet links each log as `POD_NAMESPACE_CONTAINER-ID.log`, and cuts the id if that is too long.
    fn kubernetes_container(&self, id: &str) -> Option<String> {
        let parse = |link: &String| {
            let (names, id) = link.strip_suffix(".log")?.rsplit_once('-')?;
            let [pod, namespace, container] = three_parts(names)?;
            (id.len() >= SHORT_ID_DIGITS && is_hexadecimal(id))
                .then(|| (id.to_owned(), format!("{namespace}/{pod}/{container}")))
        };
        let containers = self.of_kubelet.get_or_init(|| {
            let links = self.sysfs.list("var/log/containers");
            links.iter().filter_map(parse).collect()
        });
        let (_, name) = containers.iter().find(|(start, _)| id.starts_with(start))?;
        Some(name.clone())
    }

    fn docker_container(&self, id: &str, user: Option<u32>) -> Option<String> {
        let mut folders = self.folders(user, &DOCKER_FOLDERS, ".local/share/docker");
        if let Some(settings) = self.json::<DockerSettings>(Path::new("etc/docker/daemon.json")) {
            folders.push(settings.data_root.trim_start_matches('/').into());
        }
        let file = format!("containers/{id}/config.v2.json");
        let mut files = folders.iter().map(|folder| folder.join(&file));
        let container: DockerContainer = files.find_map(|file| self.json(&file))?;
        Some(container.name.trim_start_matches('/').to_owned())
    }

    fn podman_container(&self, id: &str, user: Option<u32>) -> Option<String> {
        let mut of_podman = self.of_podman.borrow_mut();
        let containers = of_podman
            .entry(user)
            .or_insert_with(|| self.podman_containers(user));
        let (_, name) = containers.iter().find(|(known, _)| known == id)?;
        Some(name.clone())
    }

    /// Each storage driver has two lists. The second is of the containers that were run with `--rm`.
    fn podman_containers(&self, user: Option<u32>) -> Names {
        let mut names = Names::new();
        for folder in self.folders(user, &PODMAN_FOLDERS, ".local/share/containers/storage") {
            for driver in ["overlay", "btrfs", "zfs", "vfs"] {
                for list in ["containers.json", "volatile-containers.json"] {
                    let file = folder.join(format!("{driver}-containers/{list}"));
                    let listed: Vec<PodmanContainer> = self.json(&file).unwrap_or_default();
                    for container in listed {
                        let first_name = container.names.into_iter().next();
                        names.extend(first_name.map(|name| (container.id, name)));
                    }
                }
            }
        }
        names
    }

    /// Where a runtime keeps its files. Root's containers may run in a user's session too.
    fn folders(&self, user: Option<u32>, of_system: &[&str], in_home: &str) -> Vec<PathBuf> {
        let mut folders: Vec<_> = of_system.iter().map(PathBuf::from).collect();
        let home = user.and_then(|user| self.home_of(user));
        folders.extend(home.map(|home| home.join(in_home)));
        folders
    }

    fn home_of(&self, user: u32) -> Option<PathBuf> {
        let users = std::fs::read(self.sysfs.path("etc/passwd")).ok()?;
        String::from_utf8_lossy(&users).lines().find_map(|line| {
            let [_, _, id, _, _, home, ..] = line.split(':').collect::<Vec<_>>()[..] else {
                return None;
            };
            (id.parse() == Ok(user)).then(|| home.trim_start_matches('/').into())
        })
    }

    /// A user may have put anything in the file's place, so only a plain file is opened.
    fn json<T: DeserializeOwned>(&self, path: &Path) -> Option<T> {
        let file = os::open_plain_file(&self.sysfs.path(path)).ok()?;
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).ok()?;
        serde_json::from_slice(&bytes).ok()
    }
}

/// Kubernetes allows no `_` in a name, and so joins names with it.
fn three_parts(text: &str) -> Option<[&str; 3]> {
    text.split('_').collect::<Vec<_>>().try_into().ok()
}
