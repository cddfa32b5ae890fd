//! The cluster that `tfuplift demo` migrates, embedded from `assets/demo`.

use std::io;
use std::path::Path;

use crate::terraform::{Package, Request};
use crate::version::Version;

macro_rules! embedded {
    ($($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../assets/demo/", $name)))),*]
    };
}

const FILES: &[(&str, &str)] = &embedded![
    "kubernetes.tf",
    "provider.tf",
    "terraform.tfstate",
    "data/assume_role.json",
    "data/masters_policy.json",
    "data/nodes_policy.json",
    "data/user_data.sh",
];

/// Writes the cluster's files and state into `dir`, creating it. Plan it without refreshing.
pub fn unpack(dir: &Path) -> io::Result<()> {
    fs_err::create_dir_all(dir.join("data"))?;
    for (name, text) in FILES {
        fs_err::write(dir.join(name), text)?;
    }
    Ok(())
}

/// The AWS provider that wrote the state.
pub fn provider() -> Request {
    Request::exact(Package::Provider("aws".to_owned()), Version::new(2, 70, 0))
}
