//! The folder for journals, which only administrators can enter and which a reboot voids.
//!
//! Any user may create a folder in ProgramData, so one with a fixed name could be theirs. Each boot
//! gets a new one with a random name instead, and a volatile key in the registry says which.

use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::os::windows::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use windows::Win32::Foundation::{HLOCAL, LocalFree};
use windows::Win32::Security::Authorization::{
    ConvertStringSecurityDescriptorToSecurityDescriptorW, SDDL_REVISION_1,
};
use windows::Win32::Security::{PSECURITY_DESCRIPTOR, SECURITY_ATTRIBUTES};
use windows::Win32::Storage::FileSystem::CreateDirectoryW;
use windows::Win32::System::Registry::{
    HKEY, HKEY_LOCAL_MACHINE, KEY_READ, KEY_WOW64_64KEY, REG_OPTION_VOLATILE, RegCloseKey,
    RegCreateKeyExW, RegOpenKeyExW, RegQueryInfoKeyW,
};
use windows::Win32::System::SystemInformation::GetSystemWindowsDirectoryW;
use windows::core::{HSTRING, PWSTR, w};

use super::os_error;

const PREFIX: &str = "pmctop-boot-";

/// Where an administrator's journals are. With no driver there can be no new ones, so nothing is created.
pub fn known_state_folder() -> Option<PathBuf> {
    (name_for_this_boot(None).is_ok() || super::winring0::open().is_ok())
        .then(state_folder)?
        .ok()
}

/// Only an administrator can count here, so no other user needs the folder.
pub fn public_state_folder() -> Option<PathBuf> {
    None
}

pub fn state_folder() -> io::Result<PathBuf> {
    if !super::is_root() {
        let message = format!("the journal is for administrators; {}", super::ELEVATE);
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, message));
    }
    let parent = program_data()?;
    let folder = parent.join(name_for_this_boot(None).or_else(|_| begin_boot(&parent))?);
    match create_private(&folder) {
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => Err(error),
        _ => Ok(folder),
    }
}

/// The folder is ours before its name is published, so nobody else can get there first.
fn begin_boot(parent: &Path) -> io::Result<String> {
    let candidate = format!("{PREFIX}{:016x}", RandomState::new().hash_one(()));
    create_private(&parent.join(&candidate))?;
    let name = name_for_this_boot(Some(&candidate));
    if name.as_ref().is_ok_and(|name| *name == candidate) {
        remove_all_but(parent, &candidate);
    } else {
        let _ = fs::remove_dir(parent.join(&candidate));
    }
    name
}

/// Not from the environment, which a process that is not elevated can set.
fn program_data() -> io::Result<PathBuf> {
    let mut buffer = [0; 260];
    // SAFETY: the call writes only within the slice.
    let length = unsafe { GetSystemWindowsDirectoryW(Some(&mut buffer)) } as usize;
    if length == 0 {
        return Err(io::Error::last_os_error());
    }
    if length == 0 {
        return Err(io::Error::last_os_error());
    }
    let windows = buffer.get(..length).ok_or_else(io::Error::last_os_error)?;
    Ok(PathBuf::from(OsString::from_wide(windows)).with_file_name("ProgramData"))
}

/// The first name that any process proposed since the boot. A key gets its class as it is created,
/// so of two that race, both see the same.
fn name_for_this_boot(proposal: Option<&str>) -> io::Result<String> {
    let mut key = HKEY::default();
    let mut class = [0; 64];
    let mut length = class.len() as u32;
    let root = HKEY_LOCAL_MACHINE;
    let path = w!(r"SOFTWARE\pmctop-boot");
    let access = KEY_READ | KEY_WOW64_64KEY;
    // SAFETY: the strings outlive the calls, `class` goes with its length, and the key is closed once.
    unsafe {
        match proposal.map(HSTRING::from) {
            Some(name) => RegCreateKeyExW(
                root,
                path,
                None,
                &name,
                REG_OPTION_VOLATILE,
                access,
                None,
                &mut key,
                None,
            ),
            None => RegOpenKeyExW(root, path, None, access, &mut key),
        }
        .ok()
        .map_err(os_error)?;
        let text = Some(PWSTR(class.as_mut_ptr()));
        let length = Some(&raw mut length);
        let asked = RegQueryInfoKeyW(
            key, text, length, None, None, None, None, None, None, None, None, None,
        );
        let _ = RegCloseKey(key);
        asked.ok().map_err(os_error)?;
    }
    Some(String::from_utf16_lossy(&class[..length as usize]))
        .filter(|name| is_ours(name))
        .ok_or_else(|| {
            io::Error::other(r"the key HKLM\SOFTWARE\pmctop-boot is not pmctop's; delete it")
        })
}

fn is_ours(name: &str) -> bool {
    name.strip_prefix(PREFIX)
        .is_some_and(|rest| rest.len() == 16 && u64::from_str_radix(rest, 16).is_ok())
}

fn create_private(folder: &Path) -> io::Result<()> {
    // Owned by the administrators, inheriting nothing, and open only to them and the system.
    let rules = w!("O:BAD:P(A;OICI;FA;;;BA)(A;OICI;FA;;;SY)");
    let mut descriptor = PSECURITY_DESCRIPTOR::default();
    // SAFETY: the descriptor is the first call's, and is freed once, after its only use.
    let created = unsafe {
        ConvertStringSecurityDescriptorToSecurityDescriptorW(
            rules,
            SDDL_REVISION_1,
            &mut descriptor,
            None,
        )
        .map_err(os_error)?;
        let attributes = SECURITY_ATTRIBUTES {
            nLength: size_of::<SECURITY_ATTRIBUTES>() as u32,
            lpSecurityDescriptor: descriptor.0,
            bInheritHandle: false.into(),
        };
        let created = CreateDirectoryW(&HSTRING::from(folder.as_os_str()), Some(&attributes));
        LocalFree(Some(HLOCAL(descriptor.0)));
        created
    };
    created
        .map_err(os_error)
        .map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", folder.display())))
}

/// The folders of earlier boots. One that stays does no harm: it is never read.
fn remove_all_but(parent: &Path, kept: &str) {
    for entry in fs::read_dir(parent).into_iter().flatten().flatten() {
        if entry
            .file_name()
            .to_str()
            .is_some_and(|name| is_ours(name) && name != kept)
        {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}
