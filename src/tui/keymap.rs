//! The one table of keys. It feeds the dispatch, the footer, the help and `docs/keys.md`.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Page {
    Findings,
    Changes,
    Terraform,
    Plan,
    Commit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Motion {
    Up,
    Down,
    PageUp,
    PageDown,
    First,
    Last,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Move(Motion),
    /// The digit says which.
    GoToPage,
    NextPage,
    PreviousPage,
    NextTab,
    PreviousTab,
    Filter,
    Details,
    Rename,
    ToggleFix,
    Select,
    SelectAll,
    Prefix,
    Edit,
    Choose,
    Install,
    Plan,
    Accept,
    AcceptAll,
    Pair,
    SetVariable,
    SetBackend,
    ToggleRefresh,
    Commit,
    Undo,
    Runbook,
    Reload,
    Cancel,
    Commands,
    Help,
    Back,
    Quit,
}

pub struct Binding {
    /// As [`name`] spells them.
    pub keys: &'static [&'static str],
    pub intent: Intent,
    /// Empty for every page.
    pub pages: &'static [Page],
    /// Its word in the footer, if it stands there.
    pub label: &'static str,
    pub help: &'static str,
}

macro_rules! bindings {
    ($([$($key:literal),+] $(on $($page:ident)|+)? => $intent:expr, $label:literal, $help:literal;)*) => {
        &[$(Binding { keys: &[$($key),+], intent: $intent, pages: &[$($(Page::$page),+)?], label: $label, help: $help }),*]
    };
}

/// Where two bindings of a page share a key, the first that applies to the selected row wins.
pub const BINDINGS: &[Binding] = bindings! {
    ["c"] => Intent::Cancel, "cancel", "Stop Terraform; a second time, kill a plan that hangs";
    ["enter", "m"] on Findings => Intent::Rename, "rename", "Type another name, or a provider's source";
    ["enter", "space"] on Findings => Intent::ToggleFix, "take fix", "Take or leave a fix that is only offered";
    ["space"] on Findings => Intent::Select, "select", "Select a name";
    ["ctrl-a"] on Findings => Intent::SelectAll, "", "Select all names that are shown, or none";
    ["P"] on Findings => Intent::Prefix, "prefix", "Give the selected names a prefix";
    ["tab"] on Changes => Intent::NextTab, "next file", "Show the next file";
    ["enter"] on Terraform => Intent::Choose, "use", "Use this binary, or install a missing one";
    ["i"] on Terraform => Intent::Install, "install", "Install a binary or provider";
    ["tab"] on Plan => Intent::NextTab, "next plan", "Show the next plan";
    ["shift-tab"] on Changes | Plan => Intent::PreviousTab, "", "Show the previous file or plan";
    ["space"] on Plan => Intent::Accept, "accept", "Accept this change; data at risk asks for its address";
    ["ctrl-a"] on Plan => Intent::AcceptAll, "", "Accept all shown changes that put no data at risk";
    ["m"] on Plan => Intent::Pair, "move", "Keep this object by moving it to a name that would be created";
    ["enter", "o"] on Findings | Plan => Intent::Details, "details", "Show everything about this row";
    ["enter"] on Commit => Intent::Commit, "commit", "Commit, once you have typed the word";
    ["space"] on Commit => Intent::Accept, "accept obstacle", "Go on in spite of an obstacle, once you have typed its name";
    ["z"] => Intent::Undo, "undo", "Undo the last commit, once you have typed the word";
    ["w"] on Plan | Commit => Intent::Runbook, "runbook", "Write the runbook";
    ["e"] on Findings | Changes | Plan => Intent::Edit, "edit", "Open the file at this line in $EDITOR, then read it again";
    ["/"] on Findings | Plan => Intent::Filter, "filter", "Show only the rows with this text";
    ["p"] => Intent::Plan, "plan", "Read files and state again, and plan";
    ["r"] => Intent::Reload, "", "Read files and state again";
    ["v"] => Intent::SetVariable, "", "Set a variable";
    ["b"] => Intent::SetBackend, "", "Give a backend setting";
    ["R"] => Intent::ToggleRefresh, "", "Plan with or without contacting the infrastructure";
    ["@"] => Intent::Commands, "commands", "Show every command that was run";
    ["1", "2", "3", "4", "5"] => Intent::GoToPage, "", "Go to that step";
    ["→", "l"] => Intent::NextPage, "", "Next step";
    ["←", "h"] => Intent::PreviousPage, "", "Previous step";
    ["↓", "j"] => Intent::Move(Motion::Down), "", "Down; the mouse wheel works too";
    ["↑", "k"] => Intent::Move(Motion::Up), "", "Up";
    ["pgdn", "ctrl-d"] => Intent::Move(Motion::PageDown), "", "A page down";
    ["pgup", "ctrl-u"] => Intent::Move(Motion::PageUp), "", "A page up";
    ["g", "home"] => Intent::Move(Motion::First), "", "To the top";
    ["G", "end"] => Intent::Move(Motion::Last), "", "To the bottom";
    ["esc"] => Intent::Back, "", "Close, or clear the filter or selection";
    ["?"] => Intent::Help, "help", "Show these keys";
    ["q", "ctrl-c"] => Intent::Quit, "quit", "Quit; while Terraform runs, q asks and ctrl-c cancels it";
};

impl Page {
    pub const ALL: [Self; 5] = [
        Self::Findings,
        Self::Changes,
        Self::Terraform,
        Self::Plan,
        Self::Commit,
    ];

    pub fn title(self) -> &'static str {
        ["Findings", "Changes", "Terraform", "Plan", "Commit"][self as usize]
    }
}

impl Binding {
    pub fn is_on(&self, page: Page) -> bool {
        self.pages.is_empty() || self.pages.contains(&page)
    }
}

/// The intents that a key may have on a page.
pub fn intents(key: &str, page: Page) -> impl Iterator<Item = Intent> {
    BINDINGS
        .iter()
        .filter(move |binding| binding.is_on(page) && binding.keys.contains(&key))
        .map(|binding| binding.intent)
}

pub fn name(key: &KeyEvent) -> String {
    let plain = match key.code {
        KeyCode::Char(' ') => "space",
        KeyCode::Char(character) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return format!("ctrl-{character}");
        }
        KeyCode::Char(character) if key.modifiers.contains(KeyModifiers::ALT) => {
            return format!("alt-{character}");
        }
        KeyCode::Char(character) => return character.into(),
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::PageUp => "pgup",
        KeyCode::PageDown => "pgdn",
        KeyCode::BackTab => "shift-tab",
        KeyCode::Enter => "enter",
        other => return other.to_string().to_lowercase(),
    };
    plain.to_owned()
}

/// The table in `docs/keys.md`.
pub fn markdown() -> String {
    let row = |binding: &Binding| {
        let keys: Vec<String> = binding.keys.iter().map(|key| format!("`{key}`")).collect();
        let pages: Vec<&str> = binding.pages.iter().map(|page| page.title()).collect();
        let pages = if pages.is_empty() {
            "Any".to_owned()
        } else {
            pages.join(", ")
        };
        format!("| {} | {pages} | {} |\n", keys.join(" "), binding.help)
    };
    format!(
        "| Keys | Step | Does |\n|---|---|---|\n{}",
        BINDINGS.iter().map(row).collect::<String>()
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_manual_lists_every_key() {
        let table = super::markdown();
        assert!(
            include_str!("../../docs/keys.md").contains(&table),
            "docs/keys.md should hold:\n{table}"
        );
    }
}
