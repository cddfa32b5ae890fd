//! The first screen of a repository without an estate file: the deployments that its files suggest.

use ratatui::Frame;
use ratatui::layout::Rect;
use ratatui::text::{Line, Span};

use super::page::{Details, Page};
use crate::estate::{Discovery, FILE_NAME, FoundEntry, Remark};
use crate::plan::counted;
use crate::report::{Cleaner, words};
use crate::tui::command::{Command, Offer, OverlayKind, offer_command, offered};
use crate::tui::keymap::{Intent, Motion};
use crate::tui::stack::{News, OpenStack, Refusal, StackRequest};
use crate::tui::widgets::rows::{ListEntry, Rows, Scroll};
use crate::tui::widgets::text::{Text, draw_message};
use crate::tui::widgets::theme::{BOLD, CAUTION, DIM};
use crate::tui::widgets::{fit, pane};

const DETAILS_HEIGHT: u16 = 7;

#[derive(Default)]
pub struct DiscoveryPage {
    rows: Rows<FoundRow>,
    name_width: usize,
    /// The file as it would be written.
    file: Vec<String>,
    /// `Some` while the file is shown in place of the list.
    file_scroll: Option<Scroll>,
}

enum FoundRow {
    Heading(String),
    Entry(FoundEntry),
    Unit(String),
    Remark(Remark),
}

impl Page for DiscoveryPage {
    fn offer<'a>(&'a mut self, intent: Intent, stack: &'a OpenStack) -> Offer<'a> {
        let discovery = stack.discovery().ok_or(Refusal::Silent)?;
        match intent {
            Intent::WriteEstate => {
                stack.check_idle()?;
                if let Some(reason) = why_not_written(discovery, stack) {
                    return Err(Refusal::because(reason));
                }
                offer_command(StackRequest::WriteEstate)
            }
            Intent::SwitchTab(_) => offered(|| {
                self.file_scroll = self.file_scroll.is_none().then(Scroll::default);
                Vec::new()
            }),
            Intent::Details if self.file_scroll.is_none() => {
                offer_command(Command::Open(OverlayKind::Details))
            }
            _ => Err(Refusal::Silent),
        }
    }

    fn go(&mut self, motion: Motion) {
        match &mut self.file_scroll {
            Some(scroll) => scroll.go(motion),
            None => self.rows.go(motion),
        }
    }

    fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        if let (News::Discovered, Some(discovery)) = (news, stack.discovery()) {
            self.rows.replace(rows(discovery));
            self.name_width = fit::widest(self.rows.shown().map(FoundRow::name));
            self.file = discovery.to_toml().lines().map(str::to_owned).collect();
        }
        Vec::new()
    }

    fn heading(&self) -> Line<'static> {
        Line::raw(format!("This folder is no stack, and has no {FILE_NAME}."))
    }

    fn guidance(&self, stack: &OpenStack) -> Span<'static> {
        let discovery = stack.discovery();
        match discovery.and_then(|discovery| why_not_written(discovery, stack)) {
            Some(reason) => reason.into(),
            None => "Check the list, then press y to write the file. You can edit it later.".into(),
        }
    }

    fn draw(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        if stack.discovery().is_none() {
            let inside = pane::framed(frame, area, "Deployments");
            let message = match stack.problem {
                Some(_) => "Nothing was found.",
                None => "Looking for stacks and their environments…",
            };
            draw_message(frame, inside, message);
        } else if self.file_scroll.is_some() {
            self.draw_file(stack, frame, area);
        } else if area.width >= pane::WIDE {
            let [left, right] = pane::halves(area);
            self.draw_list(stack, frame, left);
            self.draw_file(stack, frame, right);
        } else {
            self.draw_list(stack, frame, area);
        }
    }

    fn details(&self, stack: &OpenStack) -> Details {
        let Some(row) = self.rows.selected() else {
            return Details::default();
        };
        let cleaner = &stack.cleaner;
        let mut text = Text::default();
        match row {
            FoundRow::Entry(entry) => {
                for gap in &entry.gaps {
                    text.styled(cleaner.name(gap), CAUTION);
                }
                for sentence in &entry.evidence {
                    text.plain(cleaner.name(sentence));
                }
            }
            FoundRow::Remark(remark) => {
                text.plain(cleaner.name(&words::sentence(&remark.reason)));
            }
            FoundRow::Unit(_) | FoundRow::Heading(_) => {
                text.plain("It is read from Terragrunt's own files, and needs no entry.");
            }
        }
        let title = cleaner.name(&row.name());
        Details { title, text }
    }
}

impl DiscoveryPage {
    fn draw_list(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let [list_area, details_area] = pane::list_above(area, self.rows.len(), DETAILS_HEIGHT);
        let inside = pane::framed(frame, list_area, "What the files suggest");
        self.rows.fit(inside.height.into());
        let width = usize::from(inside.width);
        let name_width = self.name_width.min(width * 3 / 5);
        let lines = (self.rows.window()).map(|row| row.line(name_width, width, &stack.cleaner));
        pane::list(frame, inside, lines, self.rows.extent());
        let details = self.details(stack);
        let inside = pane::framed(frame, details_area, &details.title);
        details.text.draw(frame, inside, "o shows all");
    }

    fn draw_file(&mut self, stack: &OpenStack, frame: &mut Frame, area: Rect) {
        let inside = pane::framed(frame, area, &format!("{FILE_NAME}, not yet written"));
        let mut unscrolled = Scroll::default();
        let scroll = self.file_scroll.as_mut().unwrap_or(&mut unscrolled);
        pane::scrolled(frame, inside, scroll, &self.file, |line| {
            let mut shown = Line::raw(stack.cleaner.name(line));
            if line.starts_with('#') {
                shown = shown.style(DIM);
            }
            fit::wrapped(&shown, inside.width.into(), 2)
        });
    }
}

fn why_not_written(discovery: &Discovery, stack: &OpenStack) -> Option<&'static str> {
    if discovery.entries.is_empty() {
        Some("No deployment was found. Name a stack's folder, or write the file and press r.")
    } else if stack.is_read_only {
        Some("--read-only keeps the file from being written. `tfuplift discover` prints it.")
    } else {
        None
    }
}

/// What needs a person comes first.
fn rows(discovery: &Discovery) -> Vec<ListEntry<FoundRow>> {
    let mut entries = Vec::new();
    let mut section = |title: String, rows: Vec<FoundRow>| {
        if !rows.is_empty() {
            entries.push(ListEntry::heading(FoundRow::Heading(title)));
            entries.extend(rows.into_iter().map(|row| ListEntry::new(row, "")));
        }
    };
    let remarks = |remarks: &[Remark]| remarks.iter().cloned().map(FoundRow::Remark).collect();
    let Discovery {
        unpaired,
        left_out,
        terragrunt_units: units,
        ..
    } = discovery;
    let title = format!("Not paired, and so not listed ({})", unpaired.len());
    section(title, remarks(unpaired));
    let mut title = format!(
        "{} of {}",
        counted(discovery.entries.len(), "deployment"),
        counted(discovery.stack_count(), "stack")
    );
    if discovery.entries.iter().any(|entry| !entry.gaps.is_empty()) {
        title += "; those with ! need something added or checked";
    }
    let found = discovery.entries.iter().cloned();
    section(title, found.map(FoundRow::Entry).collect());
    let title = counted(units.len(), "Terragrunt unit");
    section(title, units.iter().cloned().map(FoundRow::Unit).collect());
    section(format!("Left out ({})", left_out.len()), remarks(left_out));
    entries
}

impl FoundRow {
    fn name(&self) -> String {
        match self {
            Self::Heading(_) => String::new(),
            Self::Entry(entry) => entry.label(),
            Self::Unit(path) | Self::Remark(Remark { path, .. }) => path.clone(),
        }
    }

    fn line(&self, name_width: usize, width: usize, cleaner: &Cleaner) -> Line<'static> {
        let (has_gaps, about) = match self {
            Self::Heading(title) => return Line::styled(title.clone(), BOLD),
            Self::Entry(entry) => {
                let files = entry.backend_config.iter().chain(&entry.var_files);
                let files: Vec<&str> = files.chain(&entry.state).map(String::as_str).collect();
                (!entry.gaps.is_empty(), files.join("  "))
            }
            Self::Unit(_) => (false, String::new()),
            Self::Remark(remark) => (false, remark.reason.clone()),
        };
        let name = fit::cut_start(&cleaner.name(&self.name()), name_width);
        let about = fit::cut_end(&cleaner.name(&about), width - name_width - 4);
        Line::from(vec![
            Span::styled(if has_gaps { "! " } else { "  " }, CAUTION),
            Span::raw(fit::padded(&name, name_width + 2)),
            Span::styled(about, DIM),
        ])
    }
}
