//! The tables of keys. They feed the dispatch, the footer, the help and `docs/keys.md`.

use std::fmt;

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

/// The six pages that the screen calls steps, and the two that show a whole repository.
#[derive(Clone, Copy, Debug, PartialEq, Eq, enum_map::Enum, strum::Display)]
pub enum PageId {
    Findings,
    Changes,
    Terraform,
    Plan,
    Commit,
    Verify,
    Dashboard,
    Discovery,
}

/// What takes the keys while it covers a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
pub enum Dialog {
    #[strum(to_string = "A question")]
    Prompt,
    #[strum(to_string = "The question whether to stop Terraform")]
    YesOrNo,
    #[strum(to_string = "Help, Details, Commands")]
    Overlay,
    #[strum(to_string = "Errors")]
    Problem,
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
pub enum Direction {
    Next,
    Previous,
}

/// What a key means on a page.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Move(Motion),
    GoToPage(PageId),
    TurnPage(Direction),
    SwitchTab(Direction),
    /// Opens the deployment under the cursor: at this step, or else at the one that needs attention.
    OpenRow(Option<PageId>),
    BackToDashboard,
    WriteEstate,
    Filter,
    NextMatch(Direction),
    Details,
    Rename,
    ToggleFix,
    ToggleTidy,
    Select,
    SelectAll,
    SelectReady,
    Prefix,
    RestoreName,
    Edit,
    Choose,
    Install,
    UpgradeProviders,
    ChooseProvider,
    Plan,
    /// Plans even what has a current plan.
    PlanAnew,
    Accept,
    AcceptAll,
    Pair,
    SetVariable,
    SetVarFile,
    SetEnvironment,
    SetBackend,
    ToggleRefresh,
    Commit,
    FinishCommit,
    Verify,
    Undo,
    Runbook,
    CopyCommands,
    Reload,
    Cancel,
    Commands,
    Help,
    Back,
    Quit,
    /// Cancels Terraform if it runs, and quits otherwise.
    Interrupt,
}

/// What a key means in a dialog.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DialogIntent {
    Confirm,
    Close,
    ClearAnswer,
    Restore,
    Pick(Motion),
    EditCause,
}

/// A key that was pressed. Only the tables can tell what it means.
pub struct Key(String);

/// One line of the help.
pub struct Binding<Meaning: 'static, Place: 'static> {
    /// Each key as [`Key`] spells it, with what it means.
    pub keys: &'static [(&'static str, Meaning)],
    /// Where it applies. Empty for everywhere.
    pub places: &'static [Place],
    /// Its word in the footer. Empty if it is not shown there.
    pub label: &'static str,
    pub help: &'static str,
}

macro_rules! bindings {
    ($place_type:ident: $(
        [$($($key:literal)|+ => $meaning:expr),+] $(on $($place:ident)|+)?, $label:literal, $help:literal;
    )*) => {
        &[$(Binding {
            keys: &[$($(($key, $meaning)),+),+],
            places: &[$($($place_type::$place),+)?],
            label: $label,
            help: $help,
        }),*]
    };
}

type PageBinding = Binding<Intent, PageId>;

/// Where two bindings of a page share a key, the first that is offered for the selected row wins.
const STEP_KEYS: &[PageBinding] = bindings! { PageId:
    ["c" => Intent::Cancel], "cancel", "Stop Terraform; a second time, kill a plan that hangs";
    ["enter" | "m" => Intent::Rename] on Findings, "rename", "Type another name, or a provider's source";
    ["enter" | "space" => Intent::ToggleFix] on Findings, "take fix", "Take or leave a fix that is only offered";
    ["space" => Intent::Select] on Findings, "select", "Select a name";
    ["ctrl-a" => Intent::SelectAll] on Findings, "", "Select all names that are shown, or none";
    ["P" => Intent::Prefix] on Findings, "prefix", "Give the selected names a prefix";
    ["ctrl-r" => Intent::RestoreName] on Findings, "restore", "Restore the name that tfuplift proposes";
    ["tab" => Intent::SwitchTab(Direction::Next)] on Changes, "next file", "Show the next file";
    ["t" => Intent::ToggleTidy] on Findings | Changes, "tidy", "Replace the idioms of 0.11 too, or leave them";
    ["enter" => Intent::Choose] on Terraform, "use", "Use this binary, or install a missing one";
    ["u" => Intent::UpgradeProviders] on Terraform, "upgrade providers", "Take every provider to its latest release, or keep them all";
    ["U" => Intent::ChooseProvider] on Terraform, "version", "Choose the version of one provider";
    ["i" => Intent::Install] on Terraform, "install", "Install a binary or provider";
    ["tab" => Intent::SwitchTab(Direction::Next)] on Plan, "next plan", "Show the next plan";
    ["shift-tab" => Intent::SwitchTab(Direction::Previous)] on Changes | Plan, "", "Show the previous file or plan";
    ["space" => Intent::Accept] on Plan, "accept", "Accept this change; data at risk asks for its address";
    ["ctrl-a" => Intent::AcceptAll] on Plan, "", "Accept all shown changes that put no data at risk";
    ["m" => Intent::Pair] on Plan, "move", "Keep this object by moving it to a name that would be created";
    ["enter" | "o" => Intent::Details] on Findings | Plan, "details", "Show everything about this row";
    ["enter" => Intent::Commit] on Commit, "commit", "Commit, once you have typed the word";
    ["space" => Intent::Accept] on Commit, "accept obstacle", "Go on in spite of an obstacle, once you have typed its name";
    ["o" => Intent::CopyCommands] on Commit, "copy commands", "Show the commands that you are to run, ready to select and paste";
    ["enter" | "p" => Intent::Verify] on Verify, "verify", "Plan the real files against the real state, and compare with the rehearsal";
    ["z" => Intent::Undo], "undo", "Undo the last commit, once you have typed the word";
    ["w" => Intent::Runbook] on Plan | Commit | Verify, "runbook", "Write the runbook";
    ["e" => Intent::Edit] on Findings | Changes | Plan, "edit", "Open the file at this line in $EDITOR, then read it again";
    ["/" => Intent::Filter] on Findings | Plan, "filter", "Show only the rows with this text";
    ["/" => Intent::Filter] on Changes, "search", "Search the diffs of all files";
    ["n" => Intent::NextMatch(Direction::Next), "N" => Intent::NextMatch(Direction::Previous)] on Changes, "next match", "Go to the next or the previous match";
    ["p" => Intent::Plan], "plan", "Read files and state again, and plan";
    ["r" => Intent::Reload], "", "Read files and state again";
    ["v" => Intent::SetVariable], "", "Set a variable";
    ["V" => Intent::SetVarFile], "", "Use a variable file, or take one away";
    ["E" => Intent::SetEnvironment], "", "Set environment variables, such as renewed credentials";
    ["b" => Intent::SetBackend], "", "Give a backend setting";
    ["R" => Intent::ToggleRefresh], "", "Plan with or without contacting the infrastructure";
    ["@" => Intent::Commands], "commands", "Show every command that was run";
    [
        "1" => Intent::GoToPage(PageId::Findings),
        "2" => Intent::GoToPage(PageId::Changes),
        "3" => Intent::GoToPage(PageId::Terraform),
        "4" => Intent::GoToPage(PageId::Plan),
        "5" => Intent::GoToPage(PageId::Commit),
        "6" => Intent::GoToPage(PageId::Verify)
    ], "", "Go to that step";
    ["→" | "l" => Intent::TurnPage(Direction::Next)], "", "Next step";
    ["←" | "h" => Intent::TurnPage(Direction::Previous)], "", "Previous step";
    ["0" => Intent::BackToDashboard], "", "Back to the dashboard, if you came from it; esc does that too";
};

const REPOSITORY_KEYS: &[PageBinding] = bindings! { PageId:
    ["c" => Intent::Cancel] on Dashboard, "cancel", "Stop Terraform; a second time, kill a plan that hangs";
    ["enter" | "→" | "l" => Intent::OpenRow(None)] on Dashboard, "open", "Open this deployment in the six steps";
    [
        "1" => Intent::OpenRow(Some(PageId::Findings)),
        "2" => Intent::OpenRow(Some(PageId::Changes)),
        "3" => Intent::OpenRow(Some(PageId::Terraform)),
        "4" => Intent::OpenRow(Some(PageId::Plan)),
        "5" => Intent::OpenRow(Some(PageId::Commit)),
        "6" => Intent::OpenRow(Some(PageId::Verify))
    ] on Dashboard, "", "Open it at that step";
    ["space" => Intent::Select] on Dashboard, "select", "Select this deployment";
    ["ctrl-a" => Intent::SelectAll] on Dashboard, "", "Select all that are shown, or none";
    ["s" => Intent::SelectReady] on Dashboard, "", "Select those shown whose plan is safe or accepted";
    ["p" => Intent::Plan] on Dashboard, "plan", "Rehearse the selection, or else all shown; current plans stay";
    ["P" => Intent::PlanAnew] on Dashboard, "", "The same, but make every plan anew";
    ["C" => Intent::Commit] on Dashboard, "commit", "Review and commit the selection, or else all that are shown";
    ["y" => Intent::Verify] on Dashboard, "verify", "Verify the migrated ones of the selection, or else of all that are shown";
    ["w" => Intent::Runbook] on Dashboard, "", "Write the runbook of what has been committed";
    ["z" => Intent::Undo] on Dashboard, "undo", "Undo the last commit, once you have typed the word";
    ["/" => Intent::Filter] on Dashboard, "filter", "Show only the rows with this id, backend, release or verdict";
    ["tab" => Intent::SwitchTab(Direction::Next)] on Dashboard, "", "Show the row's details, the obstacles or the next steps";
    ["y" => Intent::WriteEstate] on Discovery, "write tfuplift.toml", "Write tfuplift.toml and go on";
    ["tab" => Intent::SwitchTab(Direction::Next)] on Discovery, "list or file", "Show the list, or the file as it would be written";
    ["o" => Intent::Details] on Dashboard | Discovery, "details", "Show the details on the whole screen";
    ["e" => Intent::Edit] on Dashboard, "", "Open its entry in $EDITOR, then read everything again";
    ["r" => Intent::Reload] on Dashboard | Discovery, "", "Read everything again";
    ["v" => Intent::SetVariable] on Dashboard, "", "Set a variable for the selection, or else for this row";
    ["V" => Intent::SetVarFile] on Dashboard, "", "The same for a variable file, or take one away";
    ["E" => Intent::SetEnvironment] on Dashboard, "", "Set environment variables, such as renewed credentials";
    ["R" => Intent::ToggleRefresh] on Dashboard, "", "Plan with or without contacting the infrastructure";
    ["@" => Intent::Commands] on Dashboard, "commands", "Show every command that was run";
};

const COMMON_KEYS: &[PageBinding] = bindings! { PageId:
    ["↓" | "j" => Intent::Move(Motion::Down)], "", "Down; the mouse wheel works too";
    ["↑" | "k" => Intent::Move(Motion::Up)], "", "Up";
    ["pgdn" | "ctrl-d" => Intent::Move(Motion::PageDown)], "", "A page down";
    ["pgup" | "ctrl-u" => Intent::Move(Motion::PageUp)], "", "A page up";
    ["g" | "home" => Intent::Move(Motion::First)], "", "To the top";
    ["G" | "end" => Intent::Move(Motion::Last)], "", "To the bottom";
    ["f" => Intent::FinishCommit], "finish it", "Finish an interrupted commit, once you have typed the word";
    ["esc" => Intent::Back], "", "Close, or clear the filter or selection";
    ["?" => Intent::Help], "help", "Show these keys";
    ["q" => Intent::Quit, "ctrl-c" => Intent::Interrupt], "quit", "Quit; while Terraform runs, q asks and ctrl-c cancels it";
};

/// In a prompt, any other key edits the answer. An overlay scrolls with the keys that move on a page.
const DIALOG_KEYS: &[Binding<DialogIntent, Dialog>] = bindings! { Dialog:
    ["enter" => DialogIntent::Confirm] on Prompt, "confirm", "Give the answer";
    ["ctrl-u" => DialogIntent::ClearAnswer] on Prompt, "clear", "Clear the answer";
    ["ctrl-r" => DialogIntent::Restore] on Prompt, "restore the proposal", "For a name, restore the one that tfuplift proposes";
    ["↑" => DialogIntent::Pick(Motion::Up), "↓" => DialogIntent::Pick(Motion::Down)] on Prompt, "choose", "Choose among the candidates";
    ["esc" | "ctrl-c" => DialogIntent::Close] on Prompt, "back", "Back out";
    ["y" => DialogIntent::Confirm] on YesOrNo, "stop", "Stop it and go on; any other key stays";
    ["e" => DialogIntent::EditCause] on Problem, "edit", "Open the file that cannot be read in $EDITOR";
    ["esc" | "enter" => DialogIntent::Close] on Overlay | Problem, "close", "Close it";
};

impl PageId {
    pub const STEPS: [Self; 6] = [
        Self::Findings,
        Self::Changes,
        Self::Terraform,
        Self::Plan,
        Self::Commit,
        Self::Verify,
    ];

    /// Counted from 1, as on the screen. `None` for a page that is no step.
    pub fn number(self) -> Option<usize> {
        Some(Self::STEPS.iter().position(|step| *step == self)? + 1)
    }

    pub fn neighbour(self, direction: Direction) -> Option<Self> {
        let position = self.number()? - 1;
        let position = match direction {
            Direction::Next => position + 1,
            Direction::Previous => position.checked_sub(1)?,
        };
        Self::STEPS.get(position).copied()
    }

    /// All that apply on this page, in the order of the footer and the help.
    pub fn bindings(self) -> impl Iterator<Item = &'static PageBinding> {
        let own = match self.number() {
            Some(_) => STEP_KEYS,
            None => REPOSITORY_KEYS,
        };
        let all = own.iter().chain(COMMON_KEYS);
        all.filter(move |binding| binding.applies_in(self))
    }
}

impl Direction {
    /// The position beside `position` in a ring of `count`, which is at least 1.
    pub fn cycle(self, position: usize, count: usize) -> usize {
        match self {
            Self::Next => (position + 1) % count,
            Self::Previous => (position + count - 1) % count,
        }
    }
}

impl<Meaning: Copy + PartialEq, Place: PartialEq> Binding<Meaning, Place> {
    fn applies_in(&self, place: Place) -> bool {
        self.places.is_empty() || self.places.contains(&place)
    }

    pub fn key_names(&self) -> Vec<&'static str> {
        self.keys.iter().map(|(name, _)| *name).collect()
    }

    fn meaning_of(&self, key: &Key) -> Option<Meaning> {
        let (_, meaning) = self.keys.iter().find(|(name, _)| *name == key.0)?;
        Some(*meaning)
    }

    fn hint_for(&self, wanted: Meaning) -> Option<KeyHint> {
        let (name, _) = self.keys.iter().find(|(_, meaning)| *meaning == wanted)?;
        Some(KeyHint::new(name, self.label))
    }
}

impl Key {
    pub fn of(event: &KeyEvent) -> Self {
        let has = |modifier| event.modifiers.contains(modifier);
        Self(match event.code {
            KeyCode::Char(' ') => "space".into(),
            KeyCode::Char(character) if has(KeyModifiers::CONTROL) => format!("ctrl-{character}"),
            KeyCode::Char(character) if has(KeyModifiers::ALT) => format!("alt-{character}"),
            KeyCode::Char(character) => character.into(),
            KeyCode::Up => "↑".into(),
            KeyCode::Down => "↓".into(),
            KeyCode::Left => "←".into(),
            KeyCode::Right => "→".into(),
            KeyCode::PageUp => "pgup".into(),
            KeyCode::PageDown => "pgdn".into(),
            KeyCode::BackTab => "shift-tab".into(),
            KeyCode::Enter => "enter".into(),
            other => other.to_string().to_lowercase(),
        })
    }

    /// Whether a pasted text has it at the end of a line.
    pub fn ends_line(&self) -> bool {
        matches!(&*self.0, "enter" | "ctrl-j")
    }

    /// What it may mean on a page, in the order in which to try them.
    pub fn intents(&self, page: PageId) -> impl Iterator<Item = Intent> {
        page.bindings()
            .filter_map(|binding| binding.meaning_of(self))
    }

    pub fn intent_in(&self, dialog: Dialog) -> Option<DialogIntent> {
        DIALOG_KEYS
            .iter()
            .filter(|binding| binding.applies_in(dialog))
            .find_map(|binding| binding.meaning_of(self))
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A key and its word, as the footer shows them.
#[derive(Default)]
pub struct KeyHint {
    pub key: String,
    pub label: &'static str,
}

impl KeyHint {
    pub fn new(key: &str, label: &'static str) -> Self {
        Self {
            key: key.to_owned(),
            label,
        }
    }

    pub fn on_page(intent: Intent) -> Self {
        (STEP_KEYS.iter().chain(COMMON_KEYS))
            .find_map(|binding| binding.hint_for(intent))
            .unwrap_or_default()
    }

    pub fn in_dialog(dialog: Dialog, intent: DialogIntent) -> Self {
        DIALOG_KEYS
            .iter()
            .filter(|binding| binding.applies_in(dialog))
            .find_map(|binding| binding.hint_for(intent))
            .unwrap_or_default()
    }

    pub fn labelled(self, label: &'static str) -> Self {
        Self { label, ..self }
    }

    /// Two keys under the label of the first, such as `↑↓`.
    pub fn and(mut self, other: Self) -> Self {
        self.key.push_str(&other.key);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn markdown<Meaning: Copy + PartialEq, Place: PartialEq + fmt::Display>(
        place_heading: &str,
        bindings: &[Binding<Meaning, Place>],
    ) -> String {
        let mut table = format!("| Keys | {place_heading} | Does |\n|---|---|---|\n");
        for binding in bindings {
            let keys = binding.key_names().join("` `");
            let places: Vec<String> = binding.places.iter().map(Place::to_string).collect();
            let places = if places.is_empty() {
                "Any".to_owned()
            } else {
                places.join(", ")
            };
            table += &format!("| `{keys}` | {places} | {} |\n", binding.help);
        }
        table
    }

    #[test]
    fn the_manual_lists_every_key() {
        for table in [
            markdown("Page", COMMON_KEYS),
            markdown("Step", STEP_KEYS),
            markdown("Page", REPOSITORY_KEYS),
            markdown("In", DIALOG_KEYS),
        ] {
            assert!(
                include_str!("../../docs/keys.md").contains(&table),
                "docs/keys.md should hold:\n{table}"
            );
        }
    }
}
