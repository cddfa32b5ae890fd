//! A provider upgrade, beside the bare `init` and `plan` with the old and the new providers.

use crate::measure::{median, quietly, seconds};
use crate::support::{Moto, Stack, Tf, fixture};

const SAMPLES: usize = 3;

pub fn upgrade() {
    let moto = Moto::start();
    let aws = Stack::new(&["aws@2.70.0"]);
    aws.copy_from(fixture("upgrades/aws-2"))
        .write("provider.tf", moto.provider("s3_force_path_style = true"));
    compare(
        "aws 2 to 6, with four imports",
        &aws,
        "aws@2.70.0",
        "aws@6.46.0",
    );
    let tls = Stack::new(&["tls@2.2.0"]);
    compare(
        "tls 2 to 4, a chain of certificates",
        tls.copy_from(fixture("upgrades/certificates")),
        "tls@2.2.0",
        "tls@4.3.0",
    );
}

fn compare(name: &str, old: &Stack, from: &str, to: &str) {
    old.init(Tf::V0_11).apply(Tf::V0_11);
    let migrated = || {
        let stack = Stack::new(&[from, to]);
        let args = ["--to", "1.15", "--providers", "latest", "--yes"];
        let mut migrate = stack.copy_from(old.dir()).tfuplift_command(
            "migrate",
            &args,
            &[Tf::V0_11.path(), Tf::V1_15.path()],
        );
        (seconds(|| quietly(&mut migrate)), stack)
    };
    // The first run also fills the cache of schemas.
    let new = Stack::new(&[to]);
    new.copy_from(migrated().1.dir());
    let bare = || {
        old.init(Tf::V0_11)
            .plan(Tf::V0_11, &["-out=.terraform/p"])
            .exits(0);
        new.init(Tf::V1_15)
            .plan(Tf::V1_15, &["-out=.terraform/p"])
            .exits(0);
    };
    let bare = median((0..SAMPLES).map(|_| seconds(bare)));
    let whole = median((0..SAMPLES).map(|_| migrated().0));
    println!(
        "  {name}: {whole:.2} s, against {bare:.2} s for init and plan with both: {:.2}",
        whole / bare
    );
}
