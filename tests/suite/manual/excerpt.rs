//! An excerpt is a command's output in which a line with only `…` stands for any number of lines.

const OMITTED: &str = "…";
/// The cost of a line that is removed. A line that is changed costs at most as much.
const WHOLE_LINE: usize = 100;
/// A little less, so that a new line does not push a line that is still true into the `…` beside it.
const ADDED_LINE: usize = WHOLE_LINE - 1;

#[derive(Clone, Copy)]
enum Edit {
    /// Shows a line of the output in place of a line of the excerpt.
    Replace,
    Add,
    Remove,
    /// A `…` covers one more line of the output.
    Omit,
    EndOmission,
}

/// The excerpt of `output` that is nearest to `old`. That is `old` itself if it is still true.
pub fn updated<'a>(old: &[&str], output: &[&'a str]) -> Vec<&'a str> {
    // An edit distance: `best[i][j]` is the cost and first edit that turn `old[i..]` into an excerpt of `output[j..]`.
    let mut best = vec![vec![(0, None); output.len() + 1]; old.len() + 1];
    for i in (0..=old.len()).rev() {
        for j in (0..=output.len()).rev() {
            let mut choices = Vec::new();
            match (old.get(i), output.get(j)) {
                (Some(&OMITTED), line) => {
                    choices.push((best[i + 1][j].0, Some(Edit::EndOmission)));
                    if line.is_some() {
                        choices.push((best[i][j + 1].0, Some(Edit::Omit)));
                    }
                }
                (shown, line) => {
                    if let (Some(shown), Some(line)) = (shown, line) {
                        let cost = best[i + 1][j + 1].0 + difference(shown, line);
                        choices.push((cost, Some(Edit::Replace)));
                    }
                    if shown.is_some() {
                        choices.push((best[i + 1][j].0 + WHOLE_LINE, Some(Edit::Remove)));
                    }
                    if line.is_some() {
                        choices.push((best[i][j + 1].0 + ADDED_LINE, Some(Edit::Add)));
                    }
                }
            }
            let cheapest = choices.into_iter().min_by_key(|(cost, _)| *cost);
            best[i][j] = cheapest.unwrap_or((0, None));
        }
    }

    let (mut i, mut j, mut excerpt) = (0, 0, Vec::new());
    while let Some(edit) = best[i][j].1 {
        match edit {
            Edit::Replace | Edit::Add => excerpt.push(output[j]),
            Edit::EndOmission => excerpt.push(OMITTED),
            Edit::Remove | Edit::Omit => {}
        }
        i += usize::from(!matches!(edit, Edit::Add | Edit::Omit));
        j += usize::from(!matches!(edit, Edit::Remove | Edit::EndOmission));
    }
    excerpt
}

/// 0 for equal lines. Otherwise it grows with the share of the old words that are gone.
fn difference(old: &str, new: &str) -> usize {
    if old == new {
        return 0;
    }
    let words = || old.split_whitespace();
    let gone = words().filter(|word| !new.contains(word)).count();
    (WHOLE_LINE * (gone + 1)).div_ceil(words().count() + 1)
}

#[test]
fn an_excerpt_follows_the_output_and_keeps_its_omissions() {
    let output = ["head", "a", "b", "Verdict: Safe", "c", "tail"];
    for (old, wanted) in [
        ("head|…|Verdict: Safe|…", "head|…|Verdict: Safe|…"),
        ("…|Verdict: Fine|…", "…|Verdict: Safe|…"),
        ("head|b|…", "head|a|b|…"),
        ("…|c|tail|gone", "…|c|tail"),
        ("…|c", "…|c|tail"),
        ("", "head|a|b|Verdict: Safe|c|tail"),
    ] {
        let old: Vec<_> = old.split_terminator('|').collect();
        assert_eq!(updated(&old, &output).join("|"), wanted);
    }
}
