//! Settings of the S3 backend that the target spells differently.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::{backend_blocks, removed_backend_setting};
use crate::config::backend_settings::SettingName;
use crate::config::remote_state::REMOTE_STATE;
use crate::config::removed_settings::Removal;
use crate::config::s3_settings::{
    Form, KIND, LOCK_FILE, LOCK_TABLE, LOCKING, ROLE, ROLE_ARN, Respelling, Support, has_lock_table,
};
use crate::propose::check::{Check, Document, Fix, Member, ModuleContext, Rewritten, Violation};
use crate::propose::{Example, Finding, Given, Resolution, Rule, TableNeed};
use crate::syntax::hcl2::{Expr, Kind};
use crate::syntax::{Edit, Location, Span};
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "backend-setting",
    since: Release::Terraform { major: 1, minor: 6 },
    is_routine: false,
    reason: "1.6 gave settings of the S3 backend new names, 1.10 rejects the old ones for a role, and \
             1.11 deprecates `dynamodb_table`. What only draws a warning is rewritten along with a \
             provider upgrade.",
    example: Example {
        before: r#"role_arn = "arn:aws:iam::123456789012:role/state""#,
        after: Some(
            r#"assume_role = {
  role_arn = "arn:aws:iam::123456789012:role/state"
}"#,
        ),
        given: &[
            Given::Within("terraform"),
            Given::Within(r#"backend "s3""#),
            Given::Modern,
            Given::File("null.tf", r#"resource "null_resource" "a" {}"#),
            Given::Provider("null 2.1.2"),
            Given::Provider("null 3.3.0"),
            Given::Upgrade("null", "3.3.0"),
        ],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(backends), Check::Module(remote_states)];

const CHANGE_LOCK: &str = "Set use_lockfile = true beside it, and remove it once everything that opens the state has that.";

fn backends(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    let (Some(root), Some(backend)) = (context.root(), &context.module.outline.backend) else {
        return violations;
    };
    let known = context.inputs.backends.get(&root.dir);
    let given = known.map(|known| known.given.clone()).unwrap_or_default();
    for document in context.documents_with(&["backend"]) {
        for settings in backend_blocks::of_backends(&document) {
            if settings.kind != KIND {
                continue;
            }
            let mut rewrite = Rewrite::new(context, &document, settings.members);
            rewrite.respell(&given);
            // An override file replaces the whole block, and so its lock.
            if backend.location.path() == &*document.on_disk.path {
                rewrite.change_lock(match known {
                    _ if document.is_shared() => Some(TableNeed::SharedFile),
                    // Nobody has looked for other users of a table that was set as `lock_table`.
                    _ if !has_lock_table(&backend.settings) => Some(TableNeed::Renamed),
                    Some(known) => known.table_need.clone(),
                    None => Some(TableNeed::StatesUnread),
                });
            }
            violations.extend(rewrite.finish());
        }
    }
    violations
}

fn remote_states(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    for document in context.documents_with(&[REMOTE_STATE]) {
        for settings in backend_blocks::of_readers(&document) {
            if settings.kind == KIND {
                let mut rewrite = Rewrite::new(context, &document, settings.members);
                rewrite.respell(&BTreeSet::new());
                // A reader takes no lock.
                if let Some(table) = rewrite.due_table() {
                    rewrite.remove(table);
                }
                violations.extend(rewrite.finish());
            }
        }
    }
    violations
}

/// A note on a setting in the old spelling that comes from outside the backend block, if it is due.
pub fn note_on_given_setting(
    SettingName { kind, name }: SettingName,
    at: &Location,
    target: Release,
    has_provider_upgrade: bool,
) -> Option<Finding> {
    if let Some(row) = Removal::of(&kind, name) {
        return removed_backend_setting::note_on_given(row, at, target);
    }
    let (support, remedy) = match Respelling::of(name) {
        Some(row) => (
            row.history.of_old(target),
            format!(
                "Write it as {} there, along with the commit.",
                row.new_path()
            ),
        ),
        None if name == LOCK_TABLE => (LOCKING.of_old(target), CHANGE_LOCK.to_owned()),
        None => return None,
    };
    if !is_due(support, has_provider_upgrade) {
        return None;
    }
    let message = format!(
        "{}, which comes from -backend-config or Terragrunt",
        complaint(target, support, name)
    );
    let note = Finding::new(&RULE, Resolution::Note, at.clone(), message);
    Some(note.about(format!("{at}:{name}")).remedy(remedy))
}

fn is_due(support: Support, has_provider_upgrade: bool) -> bool {
    support == Support::Rejected || support == Support::Deprecated && has_provider_upgrade
}

fn complaint(target: Release, support: Support, names: &str) -> String {
    match support {
        Support::Rejected => format!("{target} rejects {names}"),
        _ => format!("{target} warns about {names}"),
    }
}

/// The changes to the settings of one backend block or `config`.
struct Rewrite<'a> {
    context: &'a ModuleContext<'a>,
    document: &'a Document,
    members: Vec<Member<'a>>,
    edits: Vec<Edit>,
    removed: Vec<Span>,
    /// Each member that changes, and the words for what becomes of it.
    changes: Vec<(Member<'a>, String)>,
    /// What is left to the operator.
    left: Vec<Violation>,
}

impl<'a> Rewrite<'a> {
    fn new(context: &'a ModuleContext, document: &'a Document, members: Vec<Member<'a>>) -> Self {
        Self {
            context,
            document,
            members,
            edits: Vec::new(),
            removed: Vec::new(),
            changes: Vec::new(),
            left: Vec::new(),
        }
    }

    fn find(&self, name: &str) -> Option<Member<'a>> {
        self.members.iter().find(|one| one.name == name).copied()
    }

    fn is_due(&self, support: Support) -> bool {
        is_due(support, self.context.has_provider_upgrade())
    }

    fn remove(&mut self, member: Member<'a>) {
        self.removed.push(member.span(self.document));
        self.changes.push((member, "is removed".to_owned()));
    }

    /// `given` are the settings that come from elsewhere.
    fn respell(&mut self, given: &BTreeSet<String>) {
        let mut by_new_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for member in &self.members {
            if let Some(row) = Respelling::of(member.name)
                && self.is_due(row.history.of_old(self.context.inputs.target))
            {
                by_new_name.entry(row.new).or_default().push((*member, row));
            }
        }
        for (new, group) in by_new_name {
            // Terraform merges no objects, and rejects a setting that it gets in both spellings.
            let is_given = |name: &String| {
                name == new || Respelling::of(name).is_some_and(|row| row.new == new)
            };
            let needs_function =
                |(member, row): &(Member, &Respelling)| is_computed(member.value, row.form);
            if given.iter().any(is_given) {
                self.leave(&group, "Part of that comes from outside this block, and it has to be set in one place.");
            } else if self.find(new).is_some() {
                self.leave(&group, "That is set here already.");
            } else if self.document.is_json() && group.iter().any(needs_function) {
                self.leave(&group, "That takes no empty value.");
            } else {
                self.rewrite_group(new, &group);
            }
        }
    }

    fn leave(&mut self, group: &[(Member, &Respelling)], why: &str) {
        let target = self.context.inputs.target;
        for (member, row) in group {
            let (support, at) = (row.history.of_old(target), self.document.locate(member.key));
            let message = complaint(target, support, member.name);
            let violation = match support {
                Support::Rejected => Violation::manual(&RULE, at, message),
                _ => Violation::note(&RULE, at, message),
            };
            let remedy = format!("Write it as {}. {why}", row.new_path());
            self.left.push(violation.remedy(remedy));
        }
    }

    /// Rewrites the settings that become, or go into, the setting `new`.
    fn rewrite_group(&mut self, new: &str, group: &[(Member<'a>, &'static Respelling)]) {
        let document = self.document;
        let role = self.find(ROLE_ARN).filter(|_| new == ROLE);
        let is_idle = new == ROLE && role.is_none_or(|role| is_empty(role.value));
        let mut gathered = Vec::new();
        for (member, row) in group {
            let Some(value) = new_value(document, member.value, row).filter(|_| !is_idle) else {
                self.remove(*member);
                continue;
            };
            self.changes
                .push((*member, format!("is now {}", row.new_path())));
            let rewritten = Rewritten {
                member: *member,
                name: row.member.unwrap_or(row.new),
                value,
            };
            match row.member {
                Some(_) => gathered.push(rewritten),
                None => self.edits.extend(rewritten.in_place(document)),
            }
        }
        let Some((first, others)) = gathered.split_first() else {
            return;
        };
        // An empty role_arn stood for no role, and assume_role rejects it.
        let mut condition = String::new();
        if let Some(role) = role.filter(|role| is_computed(role.value, Form::Text)) {
            let arn = document.text(role.value.span);
            condition = format!("length(compact([{arn}])) == 0 ? null : ");
        }
        self.edits
            .push(document.gather(first.member, new, &condition, &gathered));
        for other in others {
            self.removed.push(other.member.span_with_comments(document));
        }
    }

    fn due_table(&self) -> Option<Member<'a>> {
        let support = LOCKING.of_old(self.context.inputs.target);
        self.find(LOCK_TABLE).filter(|_| self.is_due(support))
    }

    /// Puts the lock file in the place of the table, unless something needs that.
    fn change_lock(&mut self, need: Option<TableNeed>) {
        let Some(table) = self.due_table() else {
            return;
        };
        if is_empty(table.value) {
            return self.remove(table);
        }
        let why = match (need, self.find(LOCK_FILE)) {
            (Some(need), _) => need.to_string(),
            (None, Some(flag)) if self.document.string(flag.value) == "true" => {
                return self.remove(table);
            }
            (None, Some(_)) => format!("{LOCK_FILE} is turned off"),
            (None, None) => {
                let flag = Rewritten {
                    member: table,
                    name: LOCK_FILE,
                    value: "true".to_owned(),
                };
                self.edits.extend(flag.in_place(self.document));
                return self
                    .changes
                    .push((table, format!("gives way to {LOCK_FILE}")));
            }
        };
        let warning = complaint(self.context.inputs.target, Support::Deprecated, LOCK_TABLE);
        let message = format!("{warning}, which stays because {why}");
        let note = Violation::note(&RULE, self.document.locate(table.key), message);
        self.left.push(note.remedy(CHANGE_LOCK));
    }

    fn finish(mut self) -> Vec<Violation> {
        self.changes.sort_by_key(|(member, _)| member.key.start);
        let Some((first, _)) = self.changes.first() else {
            return self.left;
        };
        let said = |(member, change): &(Member, String)| format!("{} {change}", member.name);
        let remedy = Vec::from_iter(self.changes.iter().map(said)).join(", ") + ".";
        self.edits.extend(self.document.remove_all(self.removed));
        let fix = Fix::edits(self.document, self.edits);
        let message = format!(
            "these S3 settings are out of date for {}",
            self.context.inputs.target
        );
        let at = self.document.locate(first.key);
        self.left
            .push(Violation::automatic(&RULE, at, message, fix).remedy(remedy));
        self.left
    }
}

fn literal(value: &Expr) -> Option<Value> {
    match &value.kind {
        Kind::Scalar(scalar) => Some(scalar.clone()),
        Kind::Text(text) => Some(text.as_str().into()),
        _ => None,
    }
}

fn is_empty(value: &Expr) -> bool {
    literal(value).is_some_and(|value| value.is_null() || value == "")
}

/// Whether it takes an expression to make a value that is not written out fit for the new spelling.
fn is_computed(value: &Expr, form: Form) -> bool {
    let is_text = |part: &Expr| part.as_text().is_some_and(|text| !text.is_empty());
    let is_never_empty = matches!(&value.kind, Kind::Template(parts) if parts.iter().any(is_text));
    match form {
        Form::Same => false,
        Form::Seconds => literal(value).is_none(),
        Form::Text | Form::Url | Form::File => literal(value).is_none() && !is_never_empty,
    }
}

/// The text of the value in the new spelling. `None` if it stands for no setting at all.
fn new_value(document: &Document, value: &Expr, row: &Respelling) -> Option<String> {
    let written = document.text(value.span);
    if let Some(old) = literal(value) {
        let new = row.new_value(&old)?;
        if new != old && row.form != Form::File {
            return Some(new.to_string());
        }
    }
    Some(match (row.form, is_computed(value, row.form)) {
        (Form::File, false) => format!("[{written}]"),
        (Form::File, true) => format!("compact([{written}])"),
        (Form::Seconds, _) => format!("\"${{{written}}}s\""),
        (_, true) if row.old != ROLE_ARN => format!("one(compact([{written}]))"),
        _ => written.to_owned(),
    })
}
