//! A verification as text, for step 6 and the dashboard.

use ratatui::style::Style;
use ratatui::text::Span;

use crate::migration::{DataResource, Outcome, ProviderUse, Verification, VerifiedDeployment};
use crate::plan::{Verdict, counted, some_of, utc};
use crate::report::{Cleaner, words};
use crate::tui::widgets::fit;
use crate::tui::widgets::text::Text;
use crate::tui::widgets::theme::{self, ALARM, BOLD, CAUTION, DIM, GOOD};
use crate::tui::work::ResultAge;

/// The runbook has the rest.
const MOST_LISTED: usize = 30;
const MOST_NAMED: usize = 8;
const TITLES: [&str; 3] = ["Holds data", "Id before", "Id now"];
/// For the sign, and the gaps between the columns.
const TRIM: usize = 6;

pub fn of_all(
    verification: &Verification,
    age: ResultAge,
    cleaner: &Cleaner,
    width: usize,
) -> Text {
    let mut text = Text::default();
    let headline = verification.headline();
    let (verdict, reason) = headline.split_once(": ").unwrap_or((&headline, ""));
    if age == ResultAge::Earlier && verification.holds() {
        text.line(vec![
            theme::badge("Earlier result", BOLD),
            format!(" {}", words::sentence(&headline)).into(),
        ]);
    } else {
        text.line(vec![
            theme::badge(verdict, style(verification.holds())),
            Span::styled(format!(" {}", words::sentence(reason)), BOLD),
        ]);
    }
    let mut conditions = vec![utc(verification.at), verification.target.to_string()];
    conditions.extend(verification.providers.iter().filter_map(provider));
    text.styled(cleaner.name(&conditions.join(" · ")), DIM);
    for note in verification.notes() {
        text.bullet("•", cleaner.line(note));
    }
    if !verification.left_out.is_empty() {
        let ids = some_of(
            verification.left_out.iter().map(ToString::to_string),
            MOST_NAMED,
        );
        text.styled(
            format!("This does not cover {}.", cleaner.name(&ids)),
            CAUTION,
        );
    }
    let mut all = Vec::from_iter(&verification.deployments);
    all.sort_by_key(|one| one.holds());
    for one in all.iter().take(MOST_LISTED) {
        text.gap();
        if all.len() > 1 {
            let name = Span::styled(cleaner.name(&one.id.to_string()), style(one.holds()));
            text.hanging(
                vec![
                    name,
                    Span::styled(cleaner.name(&format!("  {}", one.site)), DIM),
                ],
                2,
            );
        }
        add_result(&mut text, one, cleaner);
        add_ids(&mut text, &one.data, cleaner, width);
    }
    if all.len() > MOST_LISTED {
        text.gap().plain(format!(
            "And {} more; the runbook lists them all.",
            all.len() - MOST_LISTED
        ));
    }
    text
}

fn style(holds: bool) -> Style {
    if holds { BOLD.patch(GOOD) } else { ALARM }
}

fn provider(provider: &ProviderUse) -> Option<String> {
    Some(format!("{} {}", provider.name, provider.target.as_ref()?))
}

/// Its differences, and what its plan would do.
pub fn add_result(text: &mut Text, one: &VerifiedDeployment, cleaner: &Cleaner) {
    for difference in one.differences.iter().take(MOST_LISTED) {
        text.hanging(
            vec![Span::styled("! ", ALARM), cleaner.line(difference).into()],
            2,
        );
    }
    if one.differences.len() > MOST_LISTED {
        text.bullet(
            "!",
            format!("and {} more", one.differences.len() - MOST_LISTED),
        );
    }
    for difference in one.excused.iter().take(MOST_LISTED) {
        text.bullet("•", format!("Accepted: {}", cleaner.line(difference)));
    }
    let headline = words::sentence(words::headline(&one.outcome));
    text.hanging(
        vec![
            "Plan now: ".into(),
            Span::styled(cleaner.line(&headline), theme::of_headline(&one.outcome)),
        ],
        2,
    );
    if let Outcome::Failed(failure) = &one.outcome {
        text.plain(cleaner.lines(&failure.to_string()));
    }
    let risky = one
        .outcome
        .rows()
        .iter()
        .filter(|row| row.risk != Verdict::Safe);
    for row in risky.take(MOST_LISTED) {
        let change = format!("{} {}", row.action, cleaner.name(&row.subject.to_string()));
        let style = theme::of_change(row);
        let remark = if one.holds() { ", as you accepted" } else { "" };
        text.hanging(
            vec!["  ".into(), Span::styled(change, style), remark.into()],
            4,
        );
    }
}

/// Such as "6 of 6 ids kept". Nothing without an id from before.
pub fn kept_ids(data: &[DataResource]) -> String {
    let known = data.iter().filter(|object| object.id.is_some());
    let kept = known.clone().filter(|object| object.id == object.new_id);
    match known.count() {
        0 => String::new(),
        all => format!("{} of {} kept", kept.count(), counted(all, "id")),
    }
}

/// Whatever has changed comes first. Nothing is cut: without room, the ids get a line of their own.
fn add_ids(text: &mut Text, data: &[DataResource], cleaner: &Cleaner, width: usize) {
    if data.is_empty() {
        return;
    }
    let mut data = Vec::from_iter(data);
    data.sort_by_key(|object| object.id == object.new_id);
    let id = |id: &Option<String>| id.as_ref().map_or("none".to_owned(), |id| cleaner.line(id));
    let mut rows = vec![(Span::raw("  "), TITLES.map(str::to_owned), DIM)];
    for object in data.iter().take(MOST_LISTED) {
        let (sign, style) = match &object.id {
            None => (Span::raw("  "), Style::new()),
            before if *before == object.new_id => (Span::styled("✓ ", GOOD), Style::new()),
            Some(_) => (Span::styled("✗ ", ALARM), ALARM),
        };
        let address = cleaner.name(&object.new_address.to_string());
        rows.push((sign, [address, id(&object.id), id(&object.new_id)], style));
    }
    let [widest, before, now] = [0, 1, 2].map(|at| fit::widest(rows.iter().map(|row| &row.1[at])));
    let has_room = widest + before + now + TRIM <= width;
    text.gap();
    for (position, (sign, [address, old, new], style)) in rows.into_iter().enumerate() {
        if has_room {
            let line = format!(
                "{}  {}  {new}",
                fit::padded(&address, widest),
                fit::padded(&old, before)
            );
            text.line(vec![sign, Span::styled(line, style)]);
        } else if position == 0 {
            text.styled("Each id before the commit → now", DIM);
        } else {
            text.hanging(vec![sign, Span::styled(address, style)], 2);
            text.hanging(Span::styled(format!("    {old} → {new}"), style), 4);
        }
    }
    if data.len() > MOST_LISTED {
        text.plain(format!("  and {} more", data.len() - MOST_LISTED));
    }
}
