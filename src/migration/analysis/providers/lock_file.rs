//! Makes `.terraform.lock.hcl` follow an upgrade. It gets the published checksums of all platforms, or none.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::migration::analysis::stack::Stack;
use crate::migration::{Context, Error, Options, disk, installer};
use crate::propose::FileChange;
use crate::propose::providers::{Course, ProviderChoices};
use crate::syntax::{SourceFile, hcl2};
use crate::terraform::{InstallError, LOCK_FILE, Source};
use crate::version::{Release, Version};

const HEADER: &str = "# This file is maintained automatically by \"terraform init\".\n\
                      # Manual edits may be lost in future updates.\n";

#[derive(Debug, Default)]
pub struct LockFiles {
    pub changes: Vec<FileChange>,
    /// Whether there is an upgrade, and each of its providers has checksums.
    pub is_complete: bool,
}

/// What the lock file is to say of one provider.
struct Locked {
    name: String,
    /// `None` for one that the stack no longer uses.
    selection: Option<Selection>,
}

struct Selection {
    address: String,
    version: Version,
    checksums: Vec<String>,
}

impl LockFiles {
    /// With `may_ask`, the release site is asked for checksums.
    pub fn of(
        stacks: &[Stack],
        choices: &ProviderChoices,
        target: Release,
        may_ask: bool,
        options: &Options,
        context: &Context,
    ) -> Result<Self, Error> {
        // OpenTofu's registry has builds of its own.
        let mut may_ask = may_ask && target != Release::Tofu && options.source != Source::Conda;
        let mut published: BTreeMap<(&String, &Version), Vec<String>> = BTreeMap::new();
        let mut files = Self {
            changes: Vec::new(),
            is_complete: options.upgrades.any(),
        };
        for stack in stacks {
            let Some(providers) = choices.of_stack(&stack.dir) else {
                continue;
            };
            let mut wanted = Vec::new();
            for (name, choice) in providers
                .by_name
                .iter()
                .filter(|(_, choice)| choice.course != Course::Kept)
            {
                let source = providers
                    .source(name, &options.decisions.provider_sources)
                    .map(str::to_lowercase);
                let mut selection = None;
                if let Some((version, source)) =
                    choice.after().and_then(|pick| pick.version()).zip(source)
                {
                    let is_hashicorps = source == format!("hashicorp/{name}");
                    if may_ask && is_hashicorps && !published.contains_key(&(name, version)) {
                        match installer(options.source, context).published_checksums(name, version)
                        {
                            Ok(checksums) => drop(published.insert((name, version), checksums)),
                            Err(InstallError::Interrupted) => return Err(Error::Interrupted),
                            Err(_) => may_ask = false,
                        }
                    }
                    let checksums = published
                        .get(&(name, version))
                        .filter(|_| is_hashicorps)
                        .cloned()
                        .unwrap_or_default();
                    files.is_complete &= !checksums.is_empty();
                    let has_host = source.matches('/').count() > 1;
                    let address = if has_host {
                        source
                    } else {
                        format!("{}/{source}", target.registry())
                    };
                    selection = Some(Selection {
                        address,
                        version: version.clone(),
                        checksums,
                    });
                }
                wanted.push(Locked {
                    name: name.clone(),
                    selection,
                });
            }
            for path in paths(stack, options)
                .into_iter()
                .filter(|_| !wanted.is_empty())
            {
                let before = disk::read_if_present(&path)?.map(String::from_utf8_lossy_owned);
                let source = SourceFile::new(&path, before.clone().unwrap_or(HEADER.to_owned()));
                let after = updated(&source, &wanted)?;
                if after != source.text {
                    files.changes.push(FileChange {
                        path: disk::resolve(&stack.dir, &path),
                        before,
                        after: Some(after),
                    });
                }
            }
        }
        Ok(files)
    }
}

/// Terragrunt keeps a unit's lock file in the unit's folder.
fn paths(stack: &Stack, options: &Options) -> Vec<PathBuf> {
    let entries = options.listed().filter(|entry| entry.stack == stack.dir);
    let mut paths: Vec<PathBuf> = entries
        .map(|entry| entry.folder().join(LOCK_FILE))
        .collect();
    if paths.is_empty() {
        paths.push(stack.dir.join(LOCK_FILE));
    }
    paths.sort();
    paths.dedup();
    paths
}

/// An entry that has the right version stays. One for another version has to change, or `init` would fail.
fn updated(source: &std::sync::Arc<SourceFile>, wanted: &[Locked]) -> Result<String, Error> {
    let body = hcl2::parse(source)?;
    let mut entries: BTreeMap<String, String> = BTreeMap::new();
    for block in body.blocks("provider") {
        entries.insert(
            block.label(0).to_owned(),
            block.span().of(&source.text).replace("\r\n", "\n"),
        );
    }
    let before = entries.clone();
    for Locked { name, selection } in wanted {
        let own = body
            .blocks("provider")
            .find(|block| block.label(0).rsplit('/').next() == Some(name));
        let version = own.and_then(|block| block.body.get("version")?.as_text());
        if version.is_some()
            && version
                == selection
                    .as_ref()
                    .map(|new| new.version.to_string())
                    .as_deref()
        {
            continue;
        }
        let had_one = own
            .and_then(|block| entries.remove(block.label(0)))
            .is_some();
        if let Some(new) = selection
            .as_ref()
            .filter(|new| had_one || !new.checksums.is_empty())
        {
            entries.insert(new.address.clone(), new.text());
        }
    }
    if entries == before {
        return Ok(source.text.clone());
    }
    let start = body
        .blocks
        .first()
        .map_or(source.text.len(), |block| block.span().start);
    let blocks: String = entries
        .values()
        .map(|entry| format!("\n{entry}\n"))
        .collect();
    Ok(source.text[..start].trim_end().to_owned()
        + &format!("\n{blocks}").replace('\n', source.line_end()))
}

impl Selection {
    fn text(&self) -> String {
        let mut lines = vec![
            format!("provider \"{}\" {{", self.address),
            format!("  version = \"{}\"", self.version),
        ];
        if !self.checksums.is_empty() {
            let mut hashes: Vec<String> = self
                .checksums
                .iter()
                .map(|sum| format!("    \"zh:{sum}\","))
                .collect();
            hashes.sort();
            lines.push(format!("  hashes = [\n{}\n  ]", hashes.join("\n")));
        }
        lines.join("\n") + "\n}"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn locked(name: &str, version: &str, checksums: &[&str]) -> Locked {
        let selection = version.parse().ok().map(|version| Selection {
            address: format!("registry.terraform.io/hashicorp/{name}"),
            version,
            checksums: checksums.iter().map(ToString::to_string).collect(),
        });
        Locked {
            name: name.to_owned(),
            selection,
        }
    }

    #[test]
    fn only_published_checksums_are_written_and_other_entries_stay() {
        let entry = |name: &str, rest: &str| {
            format!(
                "\nprovider \"registry.terraform.io/hashicorp/{name}\" {{\n  version = {rest}\n}}\n"
            )
        };
        let old = |name: &str| entry(name, "\"1.0.0\"\n  hashes = [\"h1:old\"]");
        let before = SourceFile::new(
            "",
            [
                HEADER.to_owned(),
                old("aws"),
                old("null"),
                old("random"),
                old("template"),
            ]
            .concat(),
        );
        let wanted = [
            locked("aws", "6.0.0", &[]),
            locked("local", "2.0.0", &[]),
            locked("null", "1.0.0", &["ff"]),
            locked("template", "", &[]),
            locked("tls", "4.0.0", &["bb", "aa"]),
        ];
        let tls = entry(
            "tls",
            "\"4.0.0\"\n  hashes = [\n    \"zh:aa\",\n    \"zh:bb\",\n  ]",
        );
        let after = [
            HEADER.to_owned(),
            entry("aws", "\"6.0.0\""),
            old("null"),
            old("random"),
            tls,
        ]
        .concat();
        assert_eq!(updated(&before, &wanted).unwrap(), after);
        assert_eq!(
            updated(&SourceFile::new("", HEADER), &wanted[..2]).unwrap(),
            HEADER
        );
    }
}
