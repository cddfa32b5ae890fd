//! What `tfuplift demo` migrates, embedded from `assets/demo` and `assets/demo-estate`.

use std::io;
use std::path::Path;

use crate::terraform::{Package, Request};
use crate::version::Version;

macro_rules! embedded {
    ($folder:literal: $($name:literal),* $(,)?) => {
        [$(($name, include_str!(concat!("../assets/", $folder, "/", $name)))),*]
    };
}

const CLUSTER: &[(&str, &str)] = &embedded!["demo":
    "kubernetes.tf",
    "provider.tf",
    "terraform.tfstate",
    "data/assume_role.json",
    "data/masters_policy.json",
    "data/nodes_policy.json",
    "data/user_data.sh",
];

const ESTATE: &[(&str, &str)] = &embedded!["demo-estate":
    "modules/disks/main.tf",
    "stacks/archive/main.tf",
    "stacks/archive/provider.tf",
    "stacks/archive/terraform.tfstate",
    "stacks/database/dev.tfstate",
    "stacks/database/env/dev.backend",
    "stacks/database/env/dev.tfvars",
    "stacks/database/env/prod.backend",
    "stacks/database/env/prod.tfvars",
    "stacks/database/main.tf",
    "stacks/database/prod.tfstate",
    "stacks/database/provider.tf",
    "stacks/network/dev.tfstate",
    "stacks/network/env/dev.backend",
    "stacks/network/env/dev.tfvars",
    "stacks/network/env/prod.backend",
    "stacks/network/env/prod.tfvars",
    "stacks/network/main.tf",
    "stacks/network/prod.tfstate",
    "stacks/network/provider.tf",
    "stacks/queue/dev.tfstate",
    "stacks/queue/env/dev.backend",
    "stacks/queue/env/dev.tfvars",
    "stacks/queue/env/prod.backend",
    "stacks/queue/env/prod.tfvars",
    "stacks/queue/main.tf",
    "stacks/queue/prod.tfstate",
    "stacks/queue/provider.tf",
    "tfuplift.toml",
];

/// Writes the cluster's files and state into `dir`, creating it. Plan it without refreshing.
pub fn unpack(dir: &Path) -> io::Result<()> {
    write(CLUSTER, dir)
}

/// The same for the repository of several stacks.
pub fn unpack_estate(dir: &Path) -> io::Result<()> {
    write(ESTATE, dir)
}

fn write(files: &[(&str, &str)], dir: &Path) -> io::Result<()> {
    for (name, text) in files {
        let path = dir.join(name);
        fs_err::create_dir_all(path.parent().unwrap_or(dir))?;
        fs_err::write(path, text)?;
    }
    Ok(())
}

/// The AWS provider that wrote the states.
pub fn provider() -> Request {
    Request::exact(Package::Provider("aws".to_owned()), Version::new(2, 70, 0))
}
