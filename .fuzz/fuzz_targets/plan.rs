//! Any text as 0.11's plan: reading and judging it must not panic.
#![no_main]

use tfuplift::internals::{AssessmentInput, PlanContext, FilesAuthor, Plan, assess, State};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (state, (schemas, secrets)) = (&State::empty(), &Default::default());
    if let Ok(plan) = Plan::from_text(
        text,
        &PlanContext {
            state,
            schemas,
            secrets,
        },
    ) {
        assess(
            &plan,
            &AssessmentInput::new(state, FilesAuthor::Untouched, secrets),
        );
    }
});
