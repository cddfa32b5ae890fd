//! Why something cannot be done now.

pub enum Refusal {
    /// A sentence for the status line.
    Because(String),
    /// It means nothing here, and needs no explaining.
    Silent,
}

impl Refusal {
    pub fn because(reason: impl Into<String>) -> Self {
        Self::Because(reason.into())
    }

    /// Refuses silently unless `holds`.
    pub fn unless(holds: bool) -> Result<(), Self> {
        if holds { Ok(()) } else { Err(Self::Silent) }
    }
}
