//! A commit of several deployments that is cut off, or overtaken by someone else.

use std::assert_matches;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use tfuplift::internals::{
    self, Access, Binaries, Context, Error, Options, Rehearsal, Runner, Step,
};

use super::{ALL, Repository, tfuplift_in};
use crate::support::{Tf, environment};

fn context() -> Context {
    Context::new(Runner::new(environment()))
}

fn rehearsed(repository: &Repository) -> Rehearsal {
    let options = Options {
        roots: vec![repository.root.dir().to_owned()],
        terraform: vec![Tf::V0_11.path(), Tf::V0_12.path()],
        plugin_dir: Some(repository.root.plugins()),
        ..Options::default()
    };
    let options = options.in_estate().unwrap();
    let binaries = Binaries::new(&options.terraform, &context()).unwrap();
    let analysis = internals::analyse(&options, Access::Everything(&binaries), &context()).unwrap();
    internals::rehearse(analysis.into(), &binaries, &context()).unwrap()
}

#[test]
fn after_a_crash_at_any_step_no_plan_destroys_and_one_undo_settles_it() {
    let repository = Repository::local();
    let before = repository.files();
    for crash_at in 0.. {
        let (rehearsal, steps) = (rehearsed(&repository), AtomicUsize::new(0));
        let crashing = context().on_step(move |_: Step| {
            if steps.fetch_add(1, Ordering::Relaxed) == crash_at {
                resume_unwind(Box::new(()));
            }
        });
        if catch_unwind(AssertUnwindSafe(|| {
            internals::commit(&rehearsal, &crashing).unwrap()
        }))
        .is_ok()
        {
            assert!(crash_at >= 15, "only {crash_at} steps were announced");
            return repository.assert_settled(Tf::V0_12, &ALL);
        }
        let (tf, deployment) = ([Tf::V0_11, Tf::V0_12][crash_at / 4 % 2], ALL[crash_at % 4]);
        assert_ne!(
            repository.plan(tf, deployment).code,
            2,
            "after a crash at step {crash_at}"
        );
        // Any stack of the commit leads to it. It is finished first, and then undone.
        let folder = if crash_at % 2 == 0 {
            repository.root.clone()
        } else {
            repository.stack("app")
        };
        let undone = tfuplift_in(&folder, "undo", &["--yes"]).exits(0);
        assert_eq!(undone.text().contains("It is now finished"), crash_at > 0);
        assert_eq!(repository.files(), before);
    }
}

#[test]
fn an_edit_of_the_estates_file_or_a_later_apply_stops_the_commit() {
    let repository = Repository::local();
    let (rehearsal, listed) = (
        rehearsed(&repository),
        repository.root.read("tfuplift.toml"),
    );

    repository
        .root
        .write("tfuplift.toml", listed.replacen("\"prod\"", "\"live\"", 1));
    assert_matches!(
        internals::commit(&rehearsal, &context()),
        Err(Error::FileChanged(_))
    );

    repository.root.write("tfuplift.toml", listed);
    let destroy = ["destroy", "-force"];
    repository.terraform(Tf::V0_11, ALL[3], &destroy).exits(0);
    assert_matches!(
        internals::commit(&rehearsal, &context()),
        Err(Error::StateChanged(_))
    );
}
