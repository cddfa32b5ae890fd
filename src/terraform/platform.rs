//! Platforms as Terraform names them: `linux_amd64`, `darwin_arm64`.

use std::env::consts::{ARCH, OS};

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
}
