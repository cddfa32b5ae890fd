//! The frame around the pages. It sends each key to the prompt, the overlay or the page, carries out their commands,
//! and passes on the open stack's news.

mod background;
mod command_log;
mod footer;
mod global_keys;
mod header;
mod input;
mod key_trail;
mod overlay;
mod prompt;
mod scratch;
mod status;

use std::{io, mem};

use crossterm::event::Event;
use ratatui::Frame;
use ratatui::layout::{Constraint, Layout, Size};
use ratatui::style::Color;
use ratatui::widgets::{Paragraph, Wrap};

use self::background::{Background, Dashboard};
use self::key_trail::KeyTrail;
use self::overlay::Overlay;
use self::prompt::Prompt;
use super::command::{Command, OverlayKind};
use super::keymap::PageId;
use super::pages::PageSet;
use super::questions::{Confirmation, RunbookQuestion, VarFileQuestion};
use super::stack::{self, News, OpenStack, Plans, Refusal, SourceLine, StackRequest, Target};
use super::work::{Origin, Reply, Work};
use crate::migration::{DeploymentId, PlanKind, RehearsalReport};

const SMALLEST: Size = Size::new(80, 24);

pub struct Shell {
    stack: OpenStack,
    pages: PageSet,
    background: Background,
    overlay: Option<Overlay>,
    prompt: Option<Prompt>,
    /// Stands in for the guidance until the next key.
    notice: Option<String>,
    key_trail: KeyTrail,
    appearance: Appearance,
    /// The terminal is too small to show anything, so keys must not act unseen.
    is_hidden: bool,
    /// Nothing has been read or pressed yet, so the first page can still give way to the next steps.
    is_untouched: bool,
    place_to_edit: Option<SourceLine>,
    ending: Option<Ending>,
}

pub struct Appearance {
    pub has_colour: bool,
    pub shows_keys: bool,
}

pub enum Message {
    Input(Vec<Event>),
    Signal,
    /// The editor has ended.
    Edited(io::Result<()>),
    Worker(Origin, Reply),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Quit,
    Crashed,
}

impl Shell {
    pub fn new(stack: OpenStack, appearance: Appearance) -> Self {
        let mut shell = Self {
            pages: PageSet::new(&stack),
            stack,
            background: Background::default(),
            overlay: None,
            prompt: None,
            notice: None,
            key_trail: KeyTrail::default(),
            appearance,
            is_hidden: false,
            is_untouched: true,
            place_to_edit: None,
            ending: None,
        };
        shell.pass_on_news();
        shell.stack.start_next_job();
        shell
    }

    pub fn take_work(&mut self) -> Vec<(Origin, Work)> {
        let mut work = self.background.take_work();
        work.extend(self.stack.jobs.take_work());
        work
    }

    pub fn take_place_to_edit(&mut self) -> Option<SourceLine> {
        self.place_to_edit.take()
    }

    /// Why the program ends, once it is to end and no job is left to wait for.
    pub fn ending(&self) -> Option<Ending> {
        if self.stack.jobs.is_idle() && self.background.is_idle() {
            self.ending
        } else {
            None
        }
    }

    pub fn shown_stack(&self) -> &OpenStack {
        &self.stack
    }

    /// The last commit of this sitting that stands.
    pub fn last_commit(&self) -> Option<&RehearsalReport> {
        match &self.background.dashboard {
            Some(dashboard) => dashboard.stack.last_commit(),
            None => self.stack.last_commit(),
        }
    }

    /// Whether the screen changes without any message.
    pub fn is_animated(&self) -> bool {
        !self.stack.jobs.is_idle() || !self.key_trail.is_empty()
    }

    pub fn wants_mouse(&self) -> bool {
        self.overlay.as_ref().is_none_or(Overlay::wants_mouse)
    }

    pub fn receive(&mut self, message: Message) {
        match message {
            Message::Input(events) => {
                for (position, event) in events.iter().enumerate() {
                    self.input(event, position + 1 < events.len());
                }
            }
            Message::Signal => self.run(Command::Quit),
            Message::Edited(Ok(())) => self.request(StackRequest::Reload),
            Message::Edited(Err(error)) => self.notice = Some(error.to_string()),
            Message::Worker(from, reply) => self.take_reply(from, reply),
        }
        if self.ending.is_none() {
            self.stack.start_next_job();
            self.background.go_on_beside(&mut self.stack);
        }
    }

    fn take_reply(&mut self, from: Origin, reply: Reply) {
        if matches!(reply, Reply::Crashed) {
            self.ending = Some(Ending::Crashed);
            self.stop_everything();
        }
        match self.background.recipient(from, &reply) {
            Some(stack) => stack::take_reply(stack, reply),
            None if self.stack.jobs.origin() == from || matches!(reply, Reply::Overview(_)) => {
                stack::take_reply(&mut self.stack, reply);
            }
            None => {}
        }
        self.pass_on_news();
    }

    fn stop_everything(&mut self) {
        self.background.cancel();
        self.request(StackRequest::Cancel);
    }

    fn open_part(&mut self, ids: &[DeploymentId], page: PageId) {
        let part = stack::open_part(&self.stack, ids);
        let pages = mem::replace(&mut self.pages, PageSet::new(&part));
        let stack = mem::replace(&mut self.stack, part);
        self.background.dashboard = Some(Dashboard { stack, pages });
        if page == PageId::Commit {
            self.request(StackRequest::Plan(PlanKind::Migrated));
        }
        self.run(Command::TurnTo(page));
    }

    fn back_to_dashboard(&mut self) {
        let Some(Dashboard { stack, pages }) = self.background.dashboard.take() else {
            return;
        };
        self.pages = pages;
        let part = mem::replace(&mut self.stack, stack);
        stack::close_part(&part, &mut self.stack);
        self.background.wind_down(part);
        self.pass_on_news();
    }

    fn run_all(&mut self, commands: Vec<Command>) {
        for command in commands {
            self.run(command);
        }
    }

    fn run(&mut self, command: Command) {
        match command {
            Command::Request(request) => self.request(request),
            Command::PlanAgain if self.pages.shown == PageId::Verify => {
                self.request(StackRequest::Verify(Vec::new()));
            }
            Command::PlanAgain => {
                self.request(StackRequest::ForgetOwnPlans);
                self.request(StackRequest::Reload);
                self.request(StackRequest::Plan(PlanKind::Migrated));
                self.pages.shown = PageId::Plan;
            }
            Command::AskUnlessBusy(_) if self.prompt.is_some() => {}
            Command::Ask(question) | Command::AskUnlessBusy(question) => {
                self.prompt = Some(Prompt::new(question, &self.stack));
            }
            Command::Tell(notice) => self.notice = Some(notice),
            Command::Open(kind) => self.overlay = Some(Overlay::new(kind)),
            Command::TurnTo(page) => {
                self.pages.shown = page;
                let commands = self.pages.current_mut().enter(&self.stack);
                self.run_all(commands);
            }
            Command::OpenPart(ids, page) => self.open_part(&ids, page),
            Command::BackToDashboard => self.back_to_dashboard(),
            Command::Move(motion) => match &mut self.overlay {
                Some(overlay) => overlay.go(motion),
                None => self.pages.current_mut().go(motion),
            },
            Command::SetFilter(filter) => self.pages.current_mut().set_filter(&filter),
            Command::Edit(place) => self.place_to_edit = Some(place),
            Command::Quit => {
                self.ending.get_or_insert(Ending::Quit);
                self.stop_everything();
            }
        }
    }

    fn request(&mut self, request: StackRequest) {
        if let Err(Refusal::Because(reason)) = request.apply_to(&mut self.stack) {
            self.notice = Some(reason);
        }
        self.pass_on_news();
    }

    fn pass_on_news(&mut self) {
        for news in self.stack.take_news() {
            self.hear(&news);
            if let Some(prompt) = &mut self.prompt {
                prompt.hear(&news);
            }
            let commands = self.pages.hear(&news, &self.stack);
            self.run_all(commands);
        }
    }

    fn hear(&mut self, news: &News) {
        match news {
            News::Notice(notice) => self.notice = Some(notice.clone()),
            News::Rehearsed | News::Committed | News::Verified => self.notice = None,
            News::StartedOver => self.pages.shown = self.stack.first_page(),
            News::Recovered if self.pages.shown == PageId::Findings => {
                self.pages.shown = PageId::Commit
            }
            News::Analysed(_)
                if mem::take(&mut self.is_untouched)
                    && self.pages.shown == PageId::Findings
                    && self.stack.is_migrated() =>
            {
                self.pages.shown = PageId::Commit;
            }
            News::Failed => self.run(Command::Open(OverlayKind::Problem)),
            News::UndoBlocked(name, obstacle) => {
                let question = Confirmation::undo_despite(name, obstacle, &self.stack);
                self.run(Command::Ask(Box::new(question)));
            }
            News::EnvironmentChanged
                if self
                    .stack
                    .uncommitted_plans()
                    .is_some_and(Plans::lack_credentials) =>
            {
                self.run(Command::PlanAgain);
            }
            News::VarFileRefused { wanted, .. } => {
                let target = Target::Entries(wanted.entries.clone());
                let typed = wanted.path.to_string_lossy().into_owned();
                let question = VarFileQuestion::new(target, typed, &self.stack);
                self.run(Command::AskUnlessBusy(Box::new(question)));
            }
            News::RunbookRefused(name) => {
                let question = RunbookQuestion { name: name.clone() };
                self.run(Command::AskUnlessBusy(Box::new(question)));
            }
            _ => {}
        }
    }

    pub fn draw(&mut self, frame: &mut Frame) {
        self.key_trail.forget_old_keys();
        let area = frame.area();
        self.is_hidden = area.width < SMALLEST.width || area.height < SMALLEST.height;
        if self.is_hidden {
            let text = format!(
                "tfuplift needs a terminal of {SMALLEST}; this one is {}. Enlarge it, or press q to quit.",
                area.as_size()
            );
            frame.render_widget(Paragraph::new(text).wrap(Wrap { trim: true }), area);
            return;
        }
        let line = Constraint::Length(1);
        let title = header::title(&self.stack, area.width.into());
        let title_height = Constraint::Length(title.len() as u16);
        let [title_area, pages_line, body, status_line, footer_line] =
            Layout::vertical([title_height, line, Constraint::Fill(1), line, line]).areas(area);
        let stack = &self.stack;
        self.pages.current_mut().draw(stack, frame, body);
        frame.render_widget(Paragraph::new(title), title_area);
        header::draw_pages(&self.pages, &self.key_trail, stack, frame, pages_line);
        let hints = match (&self.prompt, &self.overlay) {
            (Some(prompt), _) => prompt.key_hints(),
            (None, Some(overlay)) => overlay.key_hints(stack),
            (None, None) => footer::offered_keys(&mut self.pages, stack),
        };
        footer::draw(hints, frame, footer_line);
        if let Some(overlay) = &mut self.overlay {
            overlay.draw(&self.pages, stack, frame, body);
        }
        let page = self.pages.current();
        match &mut self.prompt {
            Some(prompt) => prompt.draw(page, stack, frame, body, status_line),
            // The error itself says what to do.
            None if self.overlay.as_ref().is_some_and(Overlay::is_problem) => {}
            None => status::draw(self.notice.as_deref(), page, stack, frame, status_line),
        }
        if !self.appearance.has_colour {
            for cell in &mut frame.buffer_mut().content {
                cell.set_fg(Color::Reset).set_bg(Color::Reset);
            }
        }
    }
}
