//! The open stacks that are not on the screen. Their jobs run on, and their news waits.

use crate::tui::pages::PageSet;
use crate::tui::stack::OpenStack;
use crate::tui::work::{JobKind, Origin, Reply, Work};

#[derive(Default)]
pub struct Background {
    /// While a part of its estate is open in the six steps.
    pub dashboard: Option<Dashboard>,
    /// Parts that were left, until their Terraform has stopped.
    closed: Vec<OpenStack>,
}

pub struct Dashboard {
    pub stack: OpenStack,
    pub pages: PageSet,
}

impl Background {
    fn stacks(&mut self) -> impl Iterator<Item = &mut OpenStack> {
        let estate = self.dashboard.as_mut().map(|behind| &mut behind.stack);
        estate.into_iter().chain(&mut self.closed)
    }

    pub fn wind_down(&mut self, mut part: OpenStack) {
        part.jobs.cancel();
        self.closed.push(part);
    }

    pub fn cancel(&mut self) {
        for stack in self.stacks() {
            stack.jobs.cancel();
        }
    }

    pub fn is_idle(&self) -> bool {
        let estate = self.dashboard.as_ref().map(|behind| &behind.stack);
        let mut stacks = estate.into_iter().chain(&self.closed);
        stacks.all(|stack| stack.jobs.is_idle())
    }

    pub fn take_work(&mut self) -> Vec<(Origin, Work)> {
        let work = self.stacks().flat_map(|stack| stack.jobs.take_work());
        let work = work.collect();
        self.closed.retain(|part| !part.jobs.is_idle());
        work
    }

    /// Lets the estate's work go on, until the part that is shown writes to the files that it reads.
    pub fn go_on_beside(&mut self, shown: &mut OpenStack) {
        let Some(Dashboard { stack, .. }) = &mut self.dashboard else {
            return;
        };
        if shown.jobs.has_written() {
            stack.jobs.stop_if(|job| !job.writes());
        } else {
            stack.start_next_job();
        }
        shown.has_planning_estate = stack.jobs.runs(JobKind::plans);
    }

    /// The stack that a reply is for, if it is one of these. The estate hears of its rows from any part.
    pub fn recipient(&mut self, from: Origin, reply: &Reply) -> Option<&mut OpenStack> {
        if matches!(reply, Reply::Overview(_)) {
            return self.dashboard.as_mut().map(|behind| &mut behind.stack);
        }
        self.stacks().find(|stack| stack.jobs.origin() == from)
    }
}
