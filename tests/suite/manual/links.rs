//! Every relative link of the manual leads to a file, and to a heading if it names one.

use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

use super::pages::pages;

static CODE_BLOCK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?ms)^ *```.*?^ *```$").unwrap());
static INLINE_CODE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"`[^`\n]*`").unwrap());
static LINK: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\]\(([^)\s]+)\)").unwrap());
static HEADING: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?m)^#+ (.*)$").unwrap());

/// The anchors that GitHub gives to the headings of a page.
fn anchors(page: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let words = heading.to_lowercase().replace(' ', "-");
        words.replace(
            |sign: char| !sign.is_alphanumeric() && !"-_".contains(sign),
            "",
        )
    };
    HEADING
        .captures_iter(&CODE_BLOCK.replace_all(page, ""))
        .map(|heading| anchor(&heading[1]))
        .collect()
}

/// The links of `page`, which is at `path`, that lead nowhere.
fn broken_links(path: &Path, page: &str) -> Vec<String> {
    let leads_somewhere = |link: &str| match link.split_once('#') {
        None => path.with_file_name(link).exists(),
        Some(("", anchor)) => anchors(page).iter().any(|known| known == anchor),
        Some((file, anchor)) => fs::read_to_string(path.with_file_name(file))
            .is_ok_and(|other| anchors(&other).iter().any(|known| known == anchor)),
    };
    let text = CODE_BLOCK.replace_all(page, "");
    LINK.captures_iter(&INLINE_CODE.replace_all(&text, ""))
        .map(|link| link[1].to_owned())
        .filter(|link| !link.contains("://") && !leads_somewhere(link))
        .collect()
}

#[test]
fn every_link_leads_somewhere() {
    let mut broken = Vec::new();
    for (path, page) in pages() {
        for link in broken_links(&path, &page) {
            broken.push(format!("{}: {link}", path.display()));
        }
    }
    assert!(broken.is_empty(), "broken links:\n{}", broken.join("\n"));
}

#[test]
fn a_missing_file_or_heading_is_found() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(
        dir.path().join("b.md"),
        "## 1. Use `--to`\n```sh\n# comment\n```\n",
    )
    .unwrap();
    let page = "# Top\n[a](#top) [`b`](b.md#1-use---to) [c](https://example.com) `x[0](y)`\n\
                [d](#bottom) [e](b.md#comment) [f](c.md)";
    assert_eq!(
        broken_links(&dir.path().join("a.md"), page),
        ["#bottom", "b.md#comment", "c.md"]
    );
}
