//! The part of a value that a plan does not know.

use crate::propose::values::Place;

/// How a value changed from one run of 0.11 to the next.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Pace {
    /// It is the time, whose seconds start at this offset.
    Clock(u8),
    /// It is the time, split into a list.
    Fields,
    /// It was new in every run.
    Changing,
    /// It seldom changed, or never.
    Steady,
}

/// A part of a value that a plan does not know, because of `call`.
#[derive(Clone)]
pub struct Trace<'a> {
    pub call: Place<'a>,
    pub pace: Pace,
    /// The calls of `merge` that alone make it unknown, if that is so.
    pub merges: Vec<Place<'a>>,
    /// The collections around the part, innermost first.
    pub levels: Vec<Level<'a>>,
}

#[derive(Clone, Default)]
pub struct Level<'a> {
    /// The part's key, if it is known.
    pub key: Option<String>,
    /// The calls of 0.12's `merge` that the collection has passed. They make all of it unknown.
    pub merges: Vec<Place<'a>>,
}

impl<'a> Trace<'a> {
    pub fn inside(mut self, key: Option<&str>) -> Self {
        self.levels.push(Level {
            key: key.map(str::to_owned),
            merges: Vec::new(),
        });
        self
    }

    /// In a result that is unknown as a whole.
    pub fn at_pace(self, pace: Pace) -> Self {
        let pace = if self.pace == Pace::Steady {
            Pace::Steady
        } else {
            pace
        };
        Self {
            pace,
            levels: Vec::new(),
            ..self
        }
    }

    /// In something read from the collection that does not depend on the part, such as its keys.
    pub fn beside(mut self) -> Option<Self> {
        let Some(Level { merges, .. }) = self.levels.pop() else {
            return Some(self.at_pace(Pace::Steady));
        };
        (!merges.is_empty()).then(|| Self {
            merges,
            ..self.at_pace(Pace::Steady)
        })
    }

    /// In the collection's element with this key, or in any.
    pub fn element(mut self, key: Option<&str>) -> Option<Self> {
        let Some(level) = self.levels.last() else {
            let pace = if self.pace == Pace::Fields {
                Pace::Steady
            } else {
                self.pace
            };
            return Some(self.at_pace(pace));
        };
        let is_other = match (key, level.key.as_deref()) {
            (Some(key), Some(own)) => key != own,
            _ => !level.merges.is_empty(),
        };
        if is_other {
            return self.beside();
        }
        self.levels.pop();
        Some(self)
    }
}
