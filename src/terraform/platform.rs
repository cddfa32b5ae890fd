//! Platforms as Terraform names them: `linux_amd64`, `darwin_arm64`.

use std::env::consts::{ARCH, OS};
use std::io::Read;
use std::path::Path;

use serde::Deserialize;

use crate::version::Release;

pub const APPLE_SILICON: &str = "darwin_arm64";

/// A platform in the lists of release sites and registries.
#[derive(Deserialize)]
pub(super) struct Build {
    os: String,
    arch: String,
}

impl Build {
    pub fn platform(&self) -> String {
        format!("{}_{}", self.os, self.arch)
    }
}

/// The platforms whose builds run on this machine, the native one first.
pub fn runnable() -> Vec<String> {
    runnable_on(OS, ARCH)
}

fn runnable_on(os: &str, arch: &str) -> Vec<String> {
    let architectures = match (os, arch) {
        // Builds for Apple silicon start at Terraform 1.0.2; earlier ones run under Rosetta.
        ("macos", "aarch64") => vec!["arm64", "amd64"],
        (_, "aarch64") => vec!["arm64"],
        (_, "x86_64") => vec!["amd64"],
        (_, "x86") => vec!["386"],
        (_, other) => vec![other],
    };
    let os = if os == "macos" { "darwin" } else { os };
    architectures
        .into_iter()
        .map(|arch| format!("{os}_{arch}"))
        .collect()
}

/// The platform for which this release's `init` downloads providers on this machine.
pub fn of_init(release: Release) -> String {
    of_init_on(OS, ARCH, release)
}

fn of_init_on(os: &str, arch: &str, release: Release) -> String {
    let has_only_intel_builds =
        os == "macos" && matches!(release, Release::Terraform { major: 0, .. });
    let arch = if has_only_intel_builds {
        "x86_64"
    } else {
        arch
    };
    runnable_on(os, arch).swap_remove(0)
}

/// Whether the file is a program for Intel Macs only, which Apple silicon runs under Rosetta.
pub fn is_for_intel_mac(program: &Path) -> bool {
    // Mach-O's 64-bit magic number, and then the processor type x86-64.
    const HEADER: [u8; 8] = [0xcf, 0xfa, 0xed, 0xfe, 7, 0, 0, 1];
    let mut start = [0; HEADER.len()];
    let read = std::fs::File::open(program).and_then(|mut file| file.read_exact(&mut start));
    read.is_ok() && start == HEADER
}

/// Whether a folder of this name holds builds for another kind of machine.
pub fn is_foreign(folder: &str) -> bool {
    const SYSTEMS: [&str; 6] = [
        "darwin", "freebsd", "linux", "openbsd", "solaris", "windows",
    ];
    folder
        .split_once('_')
        .is_some_and(|(os, _)| SYSTEMS.contains(&os))
        && !runnable().iter().any(|platform| platform == folder)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_apple_silicon_runs_a_second_platform() {
        assert_eq!(
            runnable_on("macos", "aarch64"),
            ["darwin_arm64", "darwin_amd64"]
        );
        assert_eq!(runnable_on("linux", "aarch64"), ["linux_arm64"]);
        assert_eq!(runnable_on("linux", "x86_64"), ["linux_amd64"]);
    }

    #[test]
    fn on_apple_silicon_only_1_x_and_opentofu_are_native() {
        let of = |os, release: &str| of_init_on(os, "aarch64", release.parse().unwrap());
        assert_eq!(of("macos", "0.13"), "darwin_amd64");
        assert_eq!(of("macos", "1.15"), APPLE_SILICON);
        assert_eq!(of("macos", "tofu"), APPLE_SILICON);
        assert_eq!(of("linux", "0.13"), "linux_arm64");
    }
}
