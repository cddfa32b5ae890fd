//! The runner: environment, events and interrupts. Scripts stand in where a test must see the signals.

use std::assert_matches;
use std::fs::{self, File};
use std::time::Duration;

use tfuplift::internals::{
    Binary, BinarySource, Cancel, Event, Invocation, Release, RunError, RunOutcome, Runner, Version,
};

use super::Recorded;
use crate::support::{Stack, Tf, environment, script};

fn scripted(stack: &Stack, body: &str) -> Binary {
    let path = stack.root().join("scripted terraform");
    script(&path, body);
    Binary {
        path,
        version: Version::new(0, 12, 31),
        release: Release::V0_12,
        origin: BinarySource::Given,
    }
}

/// A runner that reacts to each line of output.
fn on_line(react: impl Fn(&str, &Cancel) + Send + Sync + 'static) -> Runner {
    let runner = Runner::new(environment());
    let cancel = runner.cancel_token().clone();
    runner.with_events(move |event| {
        if let Event::Line { text, .. } = event {
            react(&text, &cancel);
        }
    })
}

#[test]
fn the_shells_variables_cannot_change_what_runs() {
    let stack = Stack::applied(&["null"], "resource \"null_resource\" \"a\" {}\n");
    let shell = environment()
        .with("TF_CLI_ARGS_plan", "-destroy")
        .with("TF_CLI_ARGS", "-nonsense")
        .with("TF_WORKSPACE", "elsewhere")
        .with("TF_DATA_DIR", "elsewhere")
        .with("TF_LOG", "trace");
    let plan = Invocation::plan(stack.dir()).arg("-detailed-exitcode");
    let output = Runner::new(shell).run(&Tf::V0_11.binary(), plan).unwrap();
    assert_eq!((output.code, output.stderr.as_str()), (0, ""));
}

#[test]
fn events_tell_of_a_run_but_never_carry_a_state() {
    let stack = Stack::new(&[]);
    let binary = scripted(
        &stack,
        r#"printf '%s\r\nno end \377' "$TF_VAR_a $TF_DATA_DIR $TF_INPUT"; exit 3"#,
    );
    let recorded = Recorded::new(environment().with("TF_VAR_a", "kept"));
    let output = recorded
        .runner
        .run(&binary, Invocation::plan(stack.dir()).data_dir("/data"))
        .unwrap();
    assert_eq!(output.code, 3);
    let events = recorded.take();
    let [
        Event::Started { command, .. },
        Event::Line { text: first, .. },
        Event::Line { text: last, .. },
        end,
    ] = &events[..]
    else {
        panic!("{events:?}")
    };
    assert_eq!(
        *command,
        format!(
            "TF_DATA_DIR=/data '{}' plan -no-color -input=false",
            binary.path.display()
        )
    );
    assert_eq!([first, last], ["kept /data 0", "no end \u{fffd}"]);
    assert_matches!(
        end,
        Event::Finished {
            outcome: RunOutcome::Exited(3),
            ..
        }
    );

    let error = recorded
        .runner
        .run_ok(&binary, Invocation::state_pull(stack.dir()))
        .unwrap_err();
    assert!(!format!("{error} {:?}", recorded.take()).contains("kept"));
}

#[test]
fn a_cancel_is_one_sigint_to_the_group_and_the_run_never_counts() {
    let stack = Stack::new(&[]);
    // As in Terraform, the process that we start ignores the signal, and its child stops gracefully.
    let child = r#"trap "echo INT >>signals; stop=1" INT; echo ready
        until [ "$stop" ]; do sleep 0.05; done; echo stopping; sleep 0.3; echo unlocked >>signals"#;
    let binary = scripted(&stack, &format!("trap : INT; sh -c '{child}'; exit 0"));
    let runner = on_line(|_, cancel| cancel.cancel());
    assert_matches!(
        runner.run(&binary, Invocation::plan(stack.dir())),
        Err(RunError::Interrupted)
    );
    assert_eq!(stack.read("signals"), "INT\nunlocked\n");

    let recorded = Recorded::new(environment());
    let late = recorded.runner.with_cancel(runner.cancel_token().clone());
    assert_matches!(
        late.run(&binary, Invocation::plan(stack.dir())),
        Err(RunError::Interrupted)
    );
    assert_eq!(recorded.started(), 0);
}

#[test]
fn a_real_plan_that_is_interrupted_leaves_no_lock() {
    let stack = Stack::applied(
        &["null"],
        "resource \"null_resource\" \"a\" {\n  count = 50\n}\n",
    );
    for tf in [Tf::V0_11, Tf::V0_12] {
        stack.init(tf);
        let runner = on_line(|_, cancel| cancel.cancel());
        assert_matches!(
            runner.run(&tf.binary(), Invocation::plan(stack.dir())),
            Err(RunError::Interrupted)
        );
        assert!(
            !stack.dir().join(".terraform.tfstate.lock.info").exists(),
            "{tf:?}"
        );
    }
}

#[test]
fn a_forced_cancel_ends_every_process_of_a_hung_run() {
    let stack = Stack::new(&[]);
    let binary = scripted(
        &stack,
        "trap '' INT; exec 3<&0; sleep 600 & echo ready; wait",
    );
    let path = stack.root().join("lock");
    let inherited = File::create(&path).unwrap();
    inherited.lock().unwrap();
    let runner = on_line(|_, cancel| {
        cancel.cancel();
        cancel.force();
    });
    let result = runner.run(&binary, Invocation::plan(stack.dir()).stdin(inherited));
    assert_matches!(result, Err(RunError::Interrupted));
    // The lock is free only when the last process that inherited it has gone.
    let lock = File::open(path).unwrap();
    for _attempt in 0..600 {
        if lock.try_lock().is_ok() {
            return;
        }
        std::thread::sleep(Duration::from_millis(50));
    }
    panic!("a process of the run still holds the lock");
}

#[test]
fn a_push_finishes_whatever_happens_and_takes_no_force() {
    let stack = Stack::new(&[]);
    let binary = scripted(&stack, r#"read go <gate; sleep 0.2; echo "$*"; cat"#);
    crate::support::run(crate::support::command("mkfifo").arg(stack.dir().join("gate"))).exits(0);
    stack.write("input", "given as stdin");
    let runner = Runner::new(environment());
    for option in ["-force", "--force=true", "-lock=false"] {
        let push = Invocation::state_push(stack.dir(), "new.json").arg(option);
        assert_matches!(runner.run(&binary, push), Err(RunError::Refused { .. }));
    }
    let push = Invocation::state_push(stack.dir(), "new.json")
        .stdin(File::open(stack.dir().join("input")).unwrap());
    let output = std::thread::scope(|scope| {
        scope.spawn(|| {
            // Opening the pipe waits until the script has started.
            let _gate = fs::OpenOptions::new()
                .write(true)
                .open(stack.dir().join("gate"))
                .unwrap();
            runner.cancel_token().force();
        });
        runner.run(&binary, push.arg("-lock-timeout=5s")).unwrap()
    });
    assert_eq!(
        output.stdout_text(),
        "state push -lock-timeout=5s new.json\ngiven as stdin"
    );
}

#[test]
fn a_death_by_signal_is_an_error() {
    let stack = Stack::new(&[]);
    let result = Runner::new(environment()).run(
        &scripted(&stack, "kill -9 $$"),
        Invocation::plan(stack.dir()),
    );
    assert!(
        matches!(result, Err(RunError::Signalled { signal: 9, .. })),
        "{result:?}"
    );
}
