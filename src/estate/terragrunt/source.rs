//! Where a unit's Terraform files come from.

use std::path::{Path, PathBuf};

use super::files;
use super::section::{Problem, Section};
use crate::syntax::Location;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    /// The unit's own folder.
    Own,
    /// Terragrunt copies the folder `top`, lays the unit's files over `module`, and runs there. Both have links resolved.
    Local { top: PathBuf, module: PathBuf },
    /// The address may hold a password.
    Remote { address: String, location: Location },
}

impl Source {
    pub fn read(section: &Section, dir: &Path) -> Result<Self, Problem> {
        let terraform = section.block("terraform");
        let Some(setting) = terraform.and_then(|block| block.section.get("source")) else {
            return Ok(Self::Own);
        };
        let (address, location) = (setting.text()?, &setting.location);
        if address.is_empty() {
            return Ok(Self::Own);
        }
        let is_file = address.starts_with("file:");
        let path = address
            .trim_start_matches("file::")
            .trim_start_matches("file://");
        let path = path.split('?').next().unwrap_or_default();
        let (top, inside) = path.split_once("//").unwrap_or((path, ""));
        let is_path = is_file || top.starts_with(['.', '/']);
        let top = files::join(dir, top);
        if !is_path && (address.contains(':') || !top.is_dir()) {
            let location = location.clone();
            return Ok(Self::Remote { address, location });
        }
        let resolved = |path: PathBuf| {
            path.canonicalize().map_err(|error| {
                let shown = files::relative(dir, &path);
                Problem::at(location, format!("cannot open the folder {shown}: {error}"))
            })
        };
        let module = resolved(files::join(&top, inside.trim_start_matches('/')))?;
        Ok(Self::Local {
            top: resolved(top)?,
            module,
        })
    }

    /// The root module of the unit in `dir`, if it is on this machine.
    pub fn module<'a>(&'a self, dir: &'a Path) -> Option<&'a Path> {
        match self {
            Self::Own => Some(dir),
            Self::Local { module, .. } => Some(module),
            Self::Remote { .. } => None,
        }
    }
}
