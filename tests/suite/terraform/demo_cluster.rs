//! The embedded cluster and its state agree.

use tfuplift::internals::unpack_demo;

use crate::support::{Stack, Tf, files_in};

#[test]
fn the_demo_unpacks_whole_and_plans_empty_under_0_11() {
    let stack = Stack::new(&["aws"]);
    unpack_demo(stack.dir()).unwrap();
    let mut assets = files_in(concat!(env!("CARGO_MANIFEST_DIR"), "/assets/demo").as_ref());
    assets.retain(|path, _| !path.ends_with("README.md"));
    assert!(
        stack.files() == assets,
        "src/demo.rs does not embed all of assets/demo"
    );
    assert_eq!(
        stack
            .object_ids()
            .iter()
            .filter(|id| id.starts_with("vol-"))
            .count(),
        6
    );
    stack
        .init(Tf::V0_11)
        .plan(Tf::V0_11, &["-refresh=false"])
        .exits(0);
}
