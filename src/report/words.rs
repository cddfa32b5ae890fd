//! Phrases that the reports and the screens share.

use crate::migration::{
    DeploymentReport, Obstacle, Outcome, PairingHint, ProviderUse, Refresh, RehearsalReport,
};
use crate::plan::{Action, Assessment, AttributeChange, CHECK_THE_ACCOUNT, Row, Verdict};
use crate::propose::providers::TEMPLATE;
use crate::propose::{Resolution, Rule};

pub const DEPOSED: &str = "deposed by an unfinished replacement";

/// A phrase with a capital, unless it starts with a name, and a full stop.
pub fn sentence(phrase: &str) -> String {
    let is_word = phrase.split(' ').next().is_some_and(|word| {
        word.bytes().all(|byte| byte.is_ascii_lowercase()) && word != "tfuplift"
    });
    let (first, rest) = phrase.split_at(usize::from(is_word && !phrase.is_empty()));
    let stop = if phrase.is_empty() || phrase.ends_with(['.', '?']) {
        ""
    } else {
        "."
    };
    format!("{}{rest}{stop}", first.to_uppercase())
}

/// The first sentence of the reason for a rule.
pub fn reason(rule: &Rule) -> &'static str {
    let mut sentences = rule.reason.split_inclusive(". ");
    sentences.next().unwrap_or_default().trim_end()
}

pub fn fix(fix: Resolution) -> &'static str {
    match fix {
        Resolution::Manual => "fix by hand",
        Resolution::Offered => "offered",
        Resolution::Automatic => "automatic",
        Resolution::Note => "note",
    }
}

/// `None` is the verdict of a rehearsal in which a plan failed.
pub fn verdict(verdict: Option<Verdict>) -> String {
    verdict.map_or("Failed".to_owned(), |verdict| verdict.to_string())
}

/// The verdict with its limit, if it has one.
pub fn qualified_verdict(report: &RehearsalReport) -> String {
    let limit = if report.refresh == Refresh::Skipped {
        " (without refresh)"
    } else {
        ""
    };
    let doubt = match misses_most_objects(report) {
        Some(_) => format!(". {CHECK_THE_ACCOUNT} before you accept anything."),
        None => String::new(),
    };
    format!("{}{limit}{doubt}", verdict(report.verdict()))
}

/// The first deployment of which the refresh found most objects gone.
pub fn misses_most_objects(report: &RehearsalReport) -> Option<&DeploymentReport> {
    report.deployments.iter().find(|deployment| {
        let assessment = deployment.deciding().assessment();
        assessment.is_some_and(Assessment::misses_most_objects)
    })
}

pub fn headline(outcome: &Outcome) -> &str {
    outcome
        .assessment()
        .map_or("the plan failed", |assessment| &assessment.headline)
}

pub const HASHED_USER_DATA: &str = "These are hashes: the provider does not store the text. Compare its source with \
    the version that was last applied.";

/// A row's id and size, and the attributes that force its replacement or are updated.
pub fn facts(row: &Row) -> Vec<String> {
    // A provider gives this id to an object that has none, such as a `random_password`.
    let id = row.id.clone().filter(|id| id != "none");
    id.into_iter().chain(facts_besides_id(row)).collect()
}

pub fn facts_besides_id(row: &Row) -> Vec<String> {
    let mut facts = Vec::from_iter(row.size.clone());
    if row.deposed {
        facts.push(DEPOSED.to_owned());
    }
    if !row.forcing.is_empty() {
        facts.push(format!("forced by {}", row.forcing.join(", ")));
    }
    if row.action == Action::Update && !row.attributes.is_empty() && row.address().is_some() {
        facts.push(format!("changes {}", row.changed_attributes().join(", ")));
    }
    facts
}

pub fn change(change: &AttributeChange) -> String {
    let (path, before, after) = (&change.path, &change.before, &change.after);
    format!("{path}: {before} → {after}{}", forcing(change))
}

/// What follows a change that forces a replacement.
pub fn forcing(change: &AttributeChange) -> &'static str {
    if change.forces_replacement {
        "  (forces replacement)"
    } else {
        ""
    }
}

pub fn hint(hint: &PairingHint) -> String {
    match &hint.candidates[..] {
        [only] if hint.differ.is_empty() => format!("It may be {only}, but nothing proves that."),
        [only] => {
            let paths: Vec<&str> = hint
                .differ
                .iter()
                .map(|change| change.path.as_str())
                .collect();
            format!("It resembles {only}, but differs in {}.", paths.join(", "))
        }
        several => {
            let names: Vec<String> = several.iter().map(ToString::to_string).collect();
            format!("It could equally be any of {}.", names.join(", "))
        }
    }
}

pub fn versions(report: &RehearsalReport) -> String {
    let today = report
        .today
        .as_ref()
        .filter(|today| today.version != report.target.version)
        .map(|today| format!("{today} → "))
        .unwrap_or_default();
    format!("{today}{}", report.target)
}

/// Such as "2.70.0 → 6.46.0".
pub fn provider_versions(provider: &ProviderUse) -> String {
    match (&provider.today, &provider.target) {
        (Some(today), Some(target)) if today != target => format!("{today} → {target}"),
        (Some(today), None) if provider.name == TEMPLATE => format!("{today} → not needed"),
        (Some(today), None) => format!("{today} → not available"),
        (_, Some(target)) => target.to_string(),
        (None, None) => String::new(),
    }
}

/// Each obstacle with its remedy. Of those in a row that share one, only the last has it.
pub fn with_remedies<'a>(
    obstacles: impl IntoIterator<Item = &'a Obstacle>,
) -> Vec<(&'a Obstacle, Option<&'a str>)> {
    let (mut obstacles, mut listed) = (obstacles.into_iter().peekable(), Vec::new());
    while let Some(obstacle) = obstacles.next() {
        let is_last = obstacles
            .peek()
            .is_none_or(|next| next.remedy != obstacle.remedy);
        listed.push((obstacle, is_last.then_some(&*obstacle.remedy)));
    }
    listed
}
