//! Environment variables as the operator types or pastes them.

use crate::secrets::{is_secret_name, looks_generated};
use crate::terraform::is_passed_on;

/// These come with a secret key, and are renewed with it.
const PARTS_OF_CREDENTIALS: [&str; 3] = [
    "AWS_ACCESS_KEY_ID",
    "AWS_CREDENTIAL_EXPIRATION",
    "AWS_SESSION_EXPIRATION",
];
const VARIABLE_PREFIX: &str = "TF_VAR_";
const FORM: &str = "Write NAME=value, and quote a value that has spaces.";

#[derive(Clone)]
pub struct Assignment {
    pub name: String,
    /// Empty to unset the variable.
    pub value: String,
}

impl Assignment {
    /// The Terraform variable that an environment variable of this name sets.
    pub fn variable_of(name: &str) -> Option<&str> {
        name.strip_prefix(VARIABLE_PREFIX)
    }

    /// Whether the name is that of credentials, which say who makes a plan and not what it holds.
    pub fn names_credentials(name: &str) -> bool {
        Self::variable_of(name).is_none()
            && (is_secret_name(name) || PARTS_OF_CREDENTIALS.contains(&name))
    }
}

/// Reads `NAME=value`, `export NAME=value` and `unset NAME`, on any number of lines. Nothing is expanded.
/// An error repeats nothing but a name, since the rest may be secret.
pub fn parse(text: &str) -> Result<Vec<Assignment>, String> {
    let mut assignments = Vec::new();
    let mut unsets = false;
    for word in shlex::split(text).ok_or("A quote is not closed.")? {
        let (name, value) = match word.split_once('=') {
            Some(pair) => pair,
            None if word == "export" || word == "unset" => {
                unsets = word == "unset";
                continue;
            }
            None if unsets => (&*word, ""),
            None => return Err(FORM.into()),
        };
        check_name(name)?;
        if has_expansion(text, value) {
            return Err(format!(
                "Nothing is expanded. Give {name} its value, in single quotes if it has a $."
            ));
        }
        assignments.push(Assignment {
            name: name.to_owned(),
            value: value.to_owned(),
        });
    }
    if assignments.is_empty() {
        return Err(FORM.into());
    }
    Ok(assignments)
}

/// Whether a shell would make something else of the value.
fn has_expansion(text: &str, value: &str) -> bool {
    (value.contains(['$', '`']) || value.starts_with("~/")) && !text.contains(&format!("'{value}'"))
}

pub fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && text.chars().all(is_allowed)
}

/// Whether what stands in the place of a name may be a secret. A Terraform variable's name may look generated too.
pub fn may_be_secret(name: &str) -> bool {
    Assignment::variable_of(name).is_none() && looks_generated(name)
}

/// Refuses a variable that would have no effect.
pub fn check_name(name: &str) -> Result<(), String> {
    // A secret that is pasted without its name may end in `=`.
    if !is_name(name) || may_be_secret(name) {
        Err(FORM.into())
    } else if !is_passed_on(name.as_ref()) {
        Err(format!("{name} is never passed on to Terraform."))
    } else if name.starts_with("TFUPLIFT_") {
        Err(format!("{name} is read only when tfuplift starts."))
    } else {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pasted_lines_are_read_as_a_shell_would_or_refused() {
        let read = |text| {
            let pairs = parse(text)?.into_iter();
            let pairs = pairs.map(|one| format!("{}={}", one.name, one.value));
            Ok::<_, String>(pairs.collect::<Vec<_>>().join("|"))
        };
        let pasted = "export A=\"x/y+z==\"\n# renewed\nunset B C\nexport D='$1 2' E=";
        assert_eq!(read(pasted).unwrap(), "A=x/y+z==|B=|C=|D=$1 2|E=");
        assert!(read("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI=/v2 TF_VAR_s3BucketName2=a").is_ok());
        for (text, objection) in [
            ("A=hush hush", "Write NAME=value"),
            ("hush/hush==", "Write NAME=value"),
            (
                "hushQmFyU2VjcmV0MTIzNDU2Nzg5MEFiQ2RFZkdoSWo=",
                "Write NAME=value",
            ),
            ("export", "Write NAME=value"),
            ("A=\"hush", "not closed"),
            ("A=\"$(hush)\"", "Nothing is expanded"),
            ("A=~/hush", "Nothing is expanded"),
            ("A=1\nTF_CLI_ARGS_state=-force", "never passed on"),
            ("TF_WORKSPACE=hush", "never passed on"),
            ("TF_INPUT=1", "never passed on"),
        ] {
            let error = read(text).unwrap_err();
            assert!(
                error.contains(objection) && !error.contains("hush"),
                "{error}"
            );
        }
    }
}
