//! Names the findings that may explain a failed plan, or a change that needs review.

use std::collections::HashSet;
use std::path::Path;

use super::expressions::{Expression, Modules, Target};
use super::scope::DeploymentScope;
use crate::migration::results::shell_words;
use crate::plan::{ChangeCause, Row, RowSubject, Verdict};
use crate::propose::{Finding, Resolution, rules};
use crate::state::{Address, Mode, ModulePath};
use crate::syntax::Location;

/// More than this many are no help, and `scan` lists them all.
const MOST_FINDINGS: usize = 3;

/// The findings that the proposal has not fixed, and the operator's files in which they stand.
pub struct Causes<'a> {
    scope: &'a DeploymentScope<'a>,
    findings: Vec<&'a Finding>,
    modules: Modules,
}

impl<'a> Causes<'a> {
    /// `None` if there is no such finding.
    pub fn of(scope: &'a DeploymentScope<'a>) -> Option<Self> {
        let all = scope.analysis.proposal.findings.iter();
        let findings: Vec<_> = all
            .filter(|finding| finding.fix != Resolution::Automatic && !keeps_value(finding))
            .collect();
        let modules =
            (!findings.is_empty()).then(|| Modules::of_graph(&scope.analysis.graph, scope.root))?;
        Some(Self {
            scope,
            findings,
            modules,
        })
    }

    /// Whether a finding could be the reason for a row.
    pub fn may_explain(row: &Row) -> bool {
        row.risk != Verdict::Safe
            && matches!(row.cause, ChangeCause::Migration | ChangeCause::Unknown)
    }

    /// A sentence for each finding in the block at `place`, or in what that block reads.
    pub fn at(&self, place: &Location) -> Vec<String> {
        self.sentences(self.blocks_at(std::slice::from_ref(place), None))
    }

    /// The same for the block that declares a row's subject. `old_address` gives its name in the operator's files.
    pub fn of_row(&self, row: &Row, old_address: impl Fn(&Address) -> Address) -> Vec<String> {
        let (module, places) = match &row.subject {
            RowSubject::Instance(address) => {
                let without_keys = |address: &Address| Address {
                    module: address.module.without_keys(),
                    ..address.clone()
                };
                // The operator's files have the new name if they were rewritten earlier.
                let mut address = without_keys(address);
                if self.modules.resource(&address).is_none() {
                    address = without_keys(&old_address(&address));
                }
                let places = self
                    .modules
                    .resource(&address)
                    .map(|resource| resource.locations.clone());
                (address.module, places.unwrap_or_default())
            }
            RowSubject::Output(name) => {
                let root = ModulePath::default();
                let value = self
                    .modules
                    .get(&root)
                    .and_then(|module| module.outputs.get(name)?.get("value"));
                (
                    root,
                    Vec::from_iter(value.map(|value| value.location.clone())),
                )
            }
        };
        self.sentences(self.blocks_at(&places, Some(&module)))
    }

    /// The places, and the blocks around them, and then each block that those read, the nearest first.
    fn blocks_at(&self, places: &[Location], only: Option<&ModulePath>) -> Vec<Location> {
        let mut reached: Vec<(ModulePath, Location)> = Vec::new();
        for (path, _) in self
            .modules
            .iter()
            .filter(|(path, _)| only.is_none_or(|only| only == *path))
        {
            reached.extend(places.iter().map(|place| (path.clone(), place.clone())));
        }
        let (mut found, mut seen, mut next) = (places.to_vec(), HashSet::new(), 0);
        while let Some((path, place)) = reached.get(next).cloned() {
            next += 1;
            let blocks = self
                .modules
                .get(&path)
                .into_iter()
                .flat_map(|module| &module.blocks);
            for (number, (block, expressions)) in blocks.enumerate() {
                if touches(block, &place) && seen.insert((path.clone(), number)) {
                    found.push(block.clone());
                    reached.extend(
                        expressions
                            .iter()
                            .flat_map(|expression| self.read_by(&path, expression)),
                    );
                }
            }
        }
        found
    }

    /// The variables, locals, outputs and data sources that an expression reads. A resource has a row of its own.
    fn read_by(&self, path: &ModulePath, expression: &Expression) -> Vec<(ModulePath, Location)> {
        let mut found = Vec::new();
        let mut add = |path: &ModulePath, value: Option<&Expression>| {
            found.extend(value.map(|value| (path.clone(), value.location.clone())));
        };
        let module = self.modules.get(path);
        for (target, _) in expression
            .references
            .iter()
            .filter_map(|reference| reference.target(path))
        {
            match target {
                Target::Local(name) => add(path, module.and_then(|module| module.locals.get(name))),
                Target::Variable(name) => {
                    add(
                        path,
                        module.and_then(|module| module.variables.get(name)?.values().next()),
                    );
                    if let Some((caller, given)) = self.modules.given(path, name) {
                        add(&caller, Some(given));
                    }
                }
                Target::Output { call, name } => {
                    let child = path.child(call);
                    add(
                        &child,
                        self.modules
                            .get(&child)
                            .and_then(|module| module.outputs.get(name)?.get("value")),
                    );
                }
                Target::Resource(address) if address.mode == Mode::Data => {
                    add(
                        path,
                        self.modules
                            .resource(&address)
                            .and_then(|data| data.arguments.values().next()),
                    );
                }
                _ => {}
            }
        }
        found
    }

    fn sentences(&self, blocks: Vec<Location>) -> Vec<String> {
        let DeploymentScope {
            analysis, context, ..
        } = *self.scope;
        let (mut sentences, mut shown) = (Vec::new(), Vec::<&Finding>::new());
        for block in &blocks {
            for &finding in self
                .findings
                .iter()
                .filter(|finding| is_about(finding, block))
            {
                if shown.contains(&finding) {
                    continue;
                }
                let place = analysis.shown_line(&finding.location);
                let mut sentence = format!("{place}: {}.", finding.message.trim_end_matches('.'));
                if shown.iter().all(|earlier| earlier.remedy != finding.remedy) {
                    sentence = format!("{sentence} {}", finding.remedy);
                }
                if finding.fix == Resolution::Offered {
                    let option = shell_words(["--fix", &finding.id]);
                    sentence = format!("{} To take that fix, add {option}", sentence.trim_end());
                }
                sentences.push(context.secrets.mask(sentence.trim_end()).into_owned());
                shown.push(finding);
                if shown.len() == MOST_FINDINGS {
                    return sentences;
                }
            }
        }
        sentences
    }
}

/// Whether the rewrite keeps the old value, and the finding only offers a plainer one.
fn keeps_value(finding: &Finding) -> bool {
    finding.fix == Resolution::Offered && finding.rule == &rules::FORMAT_VERB
}

/// Whether a finding stands in a block, or in a file that the block names, such as a template.
fn is_about(finding: &Finding, block: &Location) -> bool {
    let name = finding.location.file.name();
    let is_named = || {
        !finding.location.file.text.is_empty()
            && !name.is_empty()
            && block.text().contains(&format!("{name}\""))
    };
    touches(block, &finding.location) || is_named()
}

/// Whether a place starts on one of a block's lines.
fn touches(block: &Location, place: &Location) -> bool {
    let is_same_file = |first: &Path, second: &Path| {
        first == second
            || first.file_name() == second.file_name()
                && first.canonicalize().ok().is_some_and(|real| real == second)
    };
    (block.span.start <= place.span.start && place.span.start <= block.span.end
        || block.line() == place.line())
        && is_same_file(block.path(), place.path())
}
