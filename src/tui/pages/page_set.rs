//! The pages of one open stack, and which of them is shown.

use enum_map::{EnumMap, enum_map};

use super::changes::ChangesPage;
use super::commit::CommitPage;
use super::dashboard::DashboardPage;
use super::discovery::DiscoveryPage;
use super::findings::FindingsPage;
use super::page::Page;
use super::plan::PlanPage;
use super::terraform::TerraformPage;
use super::verify::VerifyPage;
use crate::tui::command::Command;
use crate::tui::keymap::PageId;
use crate::tui::stack::{News, OpenStack};

pub struct PageSet {
    pub shown: PageId,
    pages: EnumMap<PageId, Box<dyn Page>>,
}

impl PageSet {
    pub fn new(stack: &OpenStack) -> Self {
        Self {
            shown: stack.first_page(),
            pages: enum_map! {
                PageId::Findings => Box::new(FindingsPage::default()) as Box<dyn Page>,
                PageId::Changes => Box::new(ChangesPage::default()),
                PageId::Terraform => Box::new(TerraformPage::default()),
                PageId::Plan => Box::new(PlanPage::new()),
                PageId::Commit => Box::new(CommitPage::default()),
                PageId::Verify => Box::new(VerifyPage::default()),
                PageId::Dashboard => Box::new(DashboardPage::default()),
                PageId::Discovery => Box::new(DiscoveryPage::default()),
            },
        }
    }

    pub fn current(&self) -> &dyn Page {
        self.pages[self.shown].as_ref()
    }

    pub fn current_mut(&mut self) -> &mut dyn Page {
        self.pages[self.shown].as_mut()
    }

    pub fn hear(&mut self, news: &News, stack: &OpenStack) -> Vec<Command> {
        let mut commands = Vec::new();
        for page in self.pages.values_mut() {
            commands.extend(page.hear(news, stack));
        }
        commands.extend(self.current().hear_while_shown(news, stack));
        commands
    }
}
