//! The parts of a `source` that names a git repository.

use std::ops::Range;

/// Hosts that Terraform knows to serve git, so that their sources need no `git::`.
const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GitSource<'a> {
    text: &'a str,
    pub repository: RepositoryName,
    /// The module's folder inside the repository. Empty for its top.
    pub folder: &'a str,
    /// Where the value of `ref=` stands.
    reference: Option<Range<usize>>,
}

/// `HOST/PATH`, or a path on this machine. It is the same for every way to reach a repository, and has no password.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RepositoryName(String);

impl<'a> GitSource<'a> {
    /// `None` unless Terraform fetches `text` with git.
    pub fn of_call(text: &'a str) -> Option<Self> {
        let mut starts = ["git::", "git@", "git://"].iter().chain(&GIT_HOSTS);
        starts
            .any(|start| text.starts_with(start))
            .then(|| Self::parse(text))
    }

    /// Reads a source, or an address as git itself takes it.
    pub fn parse(text: &'a str) -> Self {
        let start = text.len() - text.trim_prefix("git::").len();
        let query = text.find('?').unwrap_or(text.len());
        let after_scheme = text[..query].find("://").map_or(start, |at| at + 3);
        // The folder stands before the query, or after it as older releases had it.
        let slashes = text[after_scheme..].find("//").map(|at| after_scheme + at);
        let (mut address, mut folder, query_end) = match slashes {
            Some(at) if at < query => (&text[start..at], &text[at..query], text.len()),
            Some(at) => (&text[start..query], &text[at..], at),
            None => (&text[start..query], "", text.len()),
        };
        // After `github.com/OWNER/NAME`, one slash is enough.
        if address.starts_with(GIT_HOSTS[0])
            && folder.is_empty()
            && let Some((at, _)) = address.match_indices('/').nth(2)
        {
            (address, folder) = address.split_at(at);
        }
        let mut reference = None;
        let mut at = query + 1;
        for parameter in text.get(at..query_end).unwrap_or_default().split('&') {
            if reference.is_none() && parameter.starts_with("ref=") {
                reference = Some(at + "ref=".len()..at + parameter.len());
            }
            at += parameter.len() + 1;
        }
        Self {
            text,
            repository: RepositoryName::of(address),
            folder: folder.trim_matches('/'),
            reference,
        }
    }

    /// The tag, branch or commit that it pins. Without one, git takes the repository's `HEAD`.
    pub fn reference(&self) -> &'a str {
        match self.reference.clone() {
            Some(place) if !place.is_empty() => &self.text[place],
            _ => "HEAD",
        }
    }

    /// The same source with another `ref=`.
    pub fn with_reference(&self, new: &str) -> String {
        let mut text = self.text.to_owned();
        match (self.reference.clone(), text.find('?')) {
            (Some(place), _) => text.replace_range(place, new),
            (None, Some(query)) => text.insert_str(query + 1, &format!("ref={new}&")),
            (None, None) => text += &format!("?ref={new}"),
        }
        text
    }
}

impl RepositoryName {
    fn of(address: &str) -> Self {
        let (has_scheme, rest) = match address.split_once("://") {
            Some((_, rest)) => (true, rest),
            None => (false, address),
        };
        let (authority, path) = rest.split_once('/').unwrap_or((rest, ""));
        let host = authority.rsplit('@').next().unwrap_or(authority);
        // A colon comes before a port in a URL, and before the path in `git@HOST:PATH`.
        let is_port = |text: &str| has_scheme && text.bytes().all(|byte| byte.is_ascii_digit());
        let name = match host.split_once(':') {
            Some((host, port)) if is_port(port) => format!("{host}/{path}"),
            Some((host, "")) => format!("{host}/{path}"),
            Some((host, first)) => format!("{host}/{first}/{path}"),
            None => format!("{host}/{path}"),
        };
        let name = name.trim_end_matches('/');
        let name = name.trim_suffix(".git");
        let name = name.trim_end_matches('/');
        // The large hosts ignore case.
        Self(if name.starts_with('/') {
            name.to_owned()
        } else {
            name.to_lowercase()
        })
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl std::fmt::Display for RepositoryName {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.pad(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_repository_has_one_name() {
        for (text, folder, reference) in [
            (
                "git::https://github.com/Acme/mods.git//net?ref=v1",
                "net",
                "v1",
            ),
            (
                "git::https://me:s3cret@github.com/acme/mods//a/b/",
                "a/b",
                "HEAD",
            ),
            (
                "git::ssh://git@github.com:22/acme/mods.git?depth=1&ref=a/b",
                "",
                "a/b",
            ),
            ("git::ssh://git@github.com:acme/mods.git?ref=", "", "HEAD"),
            (
                "git@github.com:acme/mods.git//net?ref=v1&depth=1",
                "net",
                "v1",
            ),
            ("git::git@github.com:acme/mods.git?ref=v1//net", "net", "v1"),
            ("github.com/acme/mods/net/vpc?ref=v1", "net/vpc", "v1"),
            ("github.com/acme/mods//net?depth=1", "net", "HEAD"),
        ] {
            let source = GitSource::of_call(text).unwrap();
            assert_eq!(
                (
                    source.repository.as_str(),
                    source.folder,
                    source.reference()
                ),
                ("github.com/acme/mods", folder, reference),
                "{text}"
            );
            let raised = source.with_reference("v2");
            let again = GitSource::parse(&raised);
            assert_eq!(
                (&again.repository, again.folder, again.reference()),
                (&source.repository, folder, "v2"),
                "{raised}"
            );
        }
        for text in [
            "git::file:///srv/Mods.git//net",
            "/srv/Mods/.git",
            "/srv/Mods/",
        ] {
            assert_eq!(GitSource::parse(text).repository.as_str(), "/srv/Mods");
        }
    }

    #[test]
    fn other_sources_are_not_git() {
        for text in [
            "./git",
            "acme/net/aws",
            "https://example.com/a.zip",
            "hg::http://a/b",
        ] {
            assert_eq!(GitSource::of_call(text), None);
        }
    }
}
