//! Each stack in `tests/cases`: its rewritten text, its findings, and its journey to each target.

mod journey;
mod text;

use std::path::PathBuf;

use crate::support::Tf;

/// Declares the tests of each case, whose folder has dashes where its name here has underscores.
macro_rules! cases {
    ($($case:ident),* $(,)?) => {
        const LISTED: &[&str] = &[$(stringify!($case)),*];
        $(mod $case {
            use super::{Tf, folder, journey, text};

            #[test]
            fn is_rewritten_to_its_right_result_and_only_once() {
                text::check(&folder(stringify!($case)));
            }

            #[test]
            fn reaches_0_12() {
                journey::check(&folder(stringify!($case)), Tf::V0_12);
            }

            #[test]
            fn reaches_1_15() {
                journey::check(&folder(stringify!($case)), Tf::V1_15);
            }

            #[test]
            fn reaches_opentofu() {
                journey::check(&folder(stringify!($case)), Tf::Tofu);
            }
        })*
    };
}

cases![
    bare_module_source,
    blocks_from_lists,
    boolean_as_one_zero,
    digit_data_source,
    digit_module_name,
    digit_name_unreferenced_trap,
    digit_variable_and_local,
    digit_volumes_referenced,
    dotted_map_keys,
    heredoc_whitespace,
    ignore_changes_flatmap,
    instance_references,
    integer_division,
    invalid_provider_aliases,
    json_everywhere,
    json_under_native_names,
    jsonencode_types,
    legacy_provider_address,
    list_wrapping,
    long_heredocs,
    nested_variable_types,
    override_file,
    override_ignored_arguments,
    parentheses_dropped,
    path_module,
    remote_state_outputs,
    reserved_variable_names,
    same_name_in_root_and_module,
    string_number_equality,
    substr_zero_length,
    template_provider_escapes,
    tf_json,
    tfvars_map_merge,
    tfvars_syntax,
    values_through_modules,
    windows_line_ends,
];

fn folder(case: &str) -> PathBuf {
    crate::support::fixture("cases").join(case.replace('_', "-"))
}

#[test]
fn every_folder_is_listed() {
    let entries = std::fs::read_dir(folder("")).unwrap();
    let mut folders: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    folders.sort();
    assert_eq!(
        folders,
        Vec::from_iter(LISTED.iter().map(|case| folder(case)))
    );
}
