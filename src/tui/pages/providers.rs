//! The providers of step 3: the choice of their versions, and what each upgrade takes.

use std::collections::BTreeMap;

use ratatui::text::Span;

use super::route::add_route;
use crate::migration::{self, Analysis};
use crate::plan::counted;
use crate::propose::providers::{
    Course, FIRST_FOR_UPGRADES, Goal, Pick, ProviderChoice, Upgrade, Upgrades, catalogue,
};
use crate::propose::{Resolution, Subject, rules};
use crate::report::{Cleaner, words};
use crate::tui::command::{Command, Form, Question, require};
use crate::tui::stack::{OpenStack, Refusal, StackRequest};
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{ACCENT, ALARM, BOLD, CAUTION, DIM};
use crate::version::Release;

pub struct WhichVersion;

pub fn check_can_upgrade(stack: &OpenStack) -> Result<(), Refusal> {
    stack.check_can_decide()?;
    if stack.target() < FIRST_FOR_UPGRADES {
        return Err(Refusal::because(
            "Providers are upgraded on Terraform 1.0 or later. Choose such a binary first.",
        ));
    }
    Ok(())
}

pub fn toggle_all(stack: &OpenStack) -> StackRequest {
    StackRequest::SetUpgrades(Upgrades {
        all: !stack.options.upgrades.any(),
        ..Upgrades::default()
    })
}

impl Question for WhichVersion {
    fn form(&self, _typed: &str, _stack: &OpenStack) -> Form {
        Form::dialog(
            "Provider version",
            "Such as aws=5, aws=6.46.0, tls=latest or template=keep.",
        )
    }

    fn check(&self, answer: &str, stack: &OpenStack) -> Result<(), String> {
        let (name, upgrade) = parse(answer)?;
        let choices = stack
            .analysis
            .iter()
            .flat_map(|analysis| analysis.providers.choices.all());
        let own: Vec<&ProviderChoice> = choices
            .filter(|(own, _)| *own == name)
            .map(|(_, choice)| choice)
            .collect();
        require(!own.is_empty(), "The stack uses no provider of that name.")?;
        let lowers =
            |choice: &&ProviderChoice| match (choice.before().and_then(Pick::version), &upgrade.to)
            {
                (Some(today), Goal::Exactly(version)) => version < today,
                (Some(today), Goal::Series(numbers)) => {
                    numbers[..] < [today.major, today.minor][..numbers.len()]
                }
                _ => false,
            };
        require(
            upgrade.from.is_some() || !own.iter().any(lowers),
            "That is older than the version in use.",
        )?;
        let checked = stack
            .analysis
            .iter()
            .map(|analysis| analysis.providers.check_goal(&name, &upgrade.to));
        checked
            .collect::<Result<(), _>>()
            .map_err(|error| error.to_string())
    }

    fn answer(&self, answer: &str, stack: &OpenStack) -> Vec<Command> {
        let mut upgrades = stack.options.upgrades.clone();
        upgrades.named.extend(parse(answer));
        vec![StackRequest::SetUpgrades(upgrades).into()]
    }
}

fn parse(answer: &str) -> Result<(String, Upgrade), String> {
    let (name, version) = answer
        .split_once('=')
        .ok_or("Write a name, an equals sign and a version.")?;
    Ok((
        name.trim().to_owned(),
        version
            .parse::<Upgrade>()
            .map_err(|error| error.to_string())?,
    ))
}

pub fn providers_and_route(analysis: &Analysis, cleaner: &Cleaner) -> Text {
    let mut text = Text::default();
    let providers = analysis.providers.choices.all();
    let width = fit::widest(providers.iter().map(|(name, _)| name));
    for &(name, choice) in &providers {
        let label = Span::styled(
            format!("{}  ", fit::padded(&cleaner.name(name), width)),
            BOLD,
        );
        let mut spans = vec![label, versions(analysis, name, choice)];
        if choice.course != Course::Kept {
            spans.extend(cost(analysis, name, choice));
        }
        text.hanging(spans, width + 2);
    }
    if providers.is_empty() {
        text.styled("The stack uses no provider.", DIM);
    }
    for failure in analysis
        .providers
        .without_schema
        .iter()
        .chain(analysis.providers.not_newest.values())
    {
        text.styled(cleaner.line(failure), CAUTION);
    }
    add_route(text.gap(), &migration::route(analysis));
    text
}

fn versions(analysis: &Analysis, name: &str, choice: &ProviderChoice) -> Span<'static> {
    let shown = |pick: &Pick| {
        pick.version()
            .map_or("a version".to_owned(), ToString::to_string)
    };
    let Pick::Installed(target) = &choice.target else {
        return Span::styled(
            format!(
                "{} for {} is missing; i installs it",
                shown(&choice.target),
                analysis.target
            ),
            ALARM,
        );
    };
    match &choice.course {
        Course::Upgraded { from } if choice.changes_version() => {
            return Span::styled(format!("{} → {target}", shown(from)), ACCENT);
        }
        Course::Replaced => {
            return Span::styled(format!("{target} → Terraform's functions"), ACCENT);
        }
        Course::Added => return Span::styled(format!("{target}, in place of template"), ACCENT),
        Course::Kept | Course::Upgraded { .. } => {}
    }
    if analysis.files_release() == Release::V0_11
        && let Some(today) = choice.today.installed()
    {
        if catalogue::known(name).is_some_and(|known| *today < known.first) {
            return Span::styled(format!("{today} is too old for 0.12 → {target}"), CAUTION);
        }
        if today != target {
            return Span::styled(format!("{today} → {target}"), CAUTION);
        }
    }
    Span::raw(format!("{target}, before and after"))
}

/// The findings of a provider's upgrade, counted for each major release on the way.
fn cost(analysis: &Analysis, name: &str, choice: &ProviderChoice) -> Vec<Span<'static>> {
    let mut by_release: BTreeMap<Option<u64>, BTreeMap<Resolution, usize>> = BTreeMap::new();
    for finding in &analysis.proposal.findings {
        let major = match &finding.subject {
            Some(Subject::Upgrade { provider, major }) if provider == name => Some(*major),
            _ if choice.course == Course::Replaced && *finding.rule == rules::TEMPLATE_PROVIDER => {
                None
            }
            _ => continue,
        };
        *by_release
            .entry(major)
            .or_default()
            .entry(finding.fix)
            .or_default() += 1;
    }
    if by_release.is_empty() {
        return vec![Span::styled(" · no edit", DIM)];
    }
    let mut spans = Vec::new();
    for (major, counts) in by_release {
        let release = major
            .map(|major| format!("{major}.x: "))
            .unwrap_or_default();
        let style = if counts.contains_key(&Resolution::Manual) {
            ALARM
        } else {
            DIM
        };
        let counts: Vec<String> = counts
            .into_iter()
            .map(|(fix, count)| match fix {
                Resolution::Note => counted(count, words::fix(fix)),
                Resolution::Manual => format!("{count} to fix by hand"),
                Resolution::Offered => format!("{} on offer", counted(count, "fix")),
                Resolution::Automatic => format!("{count} fixed automatically"),
            })
            .collect();
        spans.push(Span::styled(
            format!(" · {release}{}", counts.join(", ")),
            style,
        ));
    }
    spans
}
