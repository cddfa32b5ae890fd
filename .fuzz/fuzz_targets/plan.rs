//! Any text as Terraform's output: a plan of any version, a schema or an error. Reading, judging and masking it must
//! not panic.
#![no_main]

use tfuplift::fuzzing::{Pending, Secrets, explain, printable, redact};
use tfuplift::internals::{
    AssessmentInput, FilesAuthor, Plan, PlanContext, Schemas, State, assess,
};

/// A plan without changes, beside which the input is read as the text of 0.12 and later.
const EMPTY_PLAN: &str = r#"{"format_version": "0.1", "terraform_version": "0.12.31"}"#;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (state, (schemas, secrets)) = (&State::empty(), &Default::default());
    let context = &PlanContext {
        state,
        schemas,
        secrets,
    };
    let plans = [
        Plan::from_text(text, context),
        Plan::from_json(text.as_bytes(), "", context),
        Plan::from_json(EMPTY_PLAN.as_bytes(), text, context),
    ];
    for plan in plans.iter().flatten() {
        assess(
            plan,
            &AssessmentInput::new(state, FilesAuthor::Untouched, secrets),
        );
    }
    let _ = Pending::from_json(text.as_bytes());
    let _ = Schemas::default().add("a", text);
    let _ = explain(text).to_string();

    let learnt = Secrets::default();
    learnt.learn_source(text);
    let masked = learnt.mask(text);
    assert!(!printable(&redact(&masked, None)).contains(char::is_control));
});
