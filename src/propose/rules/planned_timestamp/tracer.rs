//! Follows a value back to the calls that are unknown in a plan, and tells how often it changed under 0.11.

use std::collections::{HashMap, HashSet};

use regex::Regex;

use super::trace::{Pace, Trace};
use crate::config::Dialect;
use crate::propose::values::{Definitions, Place};
use crate::syntax::hcl2::{Expr, Kind, TraversalStep};
use crate::version::Release;

/// How many expressions are followed in a row. The rehearsal finds what lies further.
const MAX_DEPTH: usize = 96;

/// Where the seconds start in `2006-01-02T15:04:05Z`, and in the same without its separators.
const SECONDS: u8 = 17;
const SECONDS_IN_DIGITS: u8 = 12;

pub struct Tracer<'a> {
    definitions: &'a Definitions<'a>,
    target: Release,
    /// By what references lead to. An entry is made before it is worked out, which ends cycles.
    known: HashMap<*const Expr, Vec<Trace<'a>>>,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(definitions: &'a Definitions<'a>, target: Release) -> Self {
        Self {
            definitions,
            target,
            known: HashMap::new(),
            depth: 0,
        }
    }

    pub fn traces(&mut self, place: Place<'a>) -> Vec<Trace<'a>> {
        if self.depth >= MAX_DEPTH {
            return Vec::new();
        }
        self.depth += 1;
        let mut traces = self.of_expression(place.inner());
        self.depth -= 1;
        let mut seen = HashSet::new();
        traces.retain(|trace| {
            let ids = |merges: &[Place]| merges.iter().map(|merge| merge.id()).collect::<Vec<_>>();
            let levels: Vec<_> = trace
                .levels
                .iter()
                .map(|level| (level.key.clone(), ids(&level.merges)))
                .collect();
            seen.insert((trace.call.id(), trace.pace, ids(&trace.merges), levels))
        });
        traces
    }

    fn of_all(&mut self, places: &[Place<'a>]) -> Vec<Trace<'a>> {
        places
            .iter()
            .flat_map(|place| self.traces(*place))
            .collect()
    }

    /// For a result that is computed from all of `places`.
    fn mixed(&mut self, places: &[Place<'a>], pace: Pace) -> Vec<Trace<'a>> {
        self.of_all(places)
            .into_iter()
            .map(|trace| trace.at_pace(pace))
            .collect()
    }

    fn of_expression(&mut self, place: Place<'a>) -> Vec<Trace<'a>> {
        let parts = place.children();
        match &place.expr.kind {
            Kind::Call(call) => self.of_call(place, &call.name.text, &parts),
            Kind::List(_) => self
                .of_all(&parts)
                .into_iter()
                .map(|trace| trace.inside(None))
                .collect(),
            Kind::Object(entries) => {
                let mut traces = Vec::new();
                for (key, value) in entries {
                    traces.extend(self.mixed(&[place.with(key)], Pace::Changing));
                    let inner = self.traces(place.with(value)).into_iter();
                    traces.extend(inner.map(|trace| trace.inside(key.as_text())));
                }
                traces
            }
            Kind::Traversal(base, steps) => {
                let traces = self.traces(place.with(base));
                self.after_steps(place, traces, steps)
            }
            Kind::Reference(_, steps) => {
                let (sources, steps) = self
                    .definitions
                    .referent(place)
                    .unwrap_or((Default::default(), steps));
                let traces = sources
                    .places
                    .into_iter()
                    .flat_map(|source| self.remembered(source))
                    .collect();
                self.after_steps(place, traces, steps)
            }
            Kind::Conditional(_) => self.of_conditional(&parts),
            _ if matches!(
                place.operator(),
                Some("==" | "!=" | "<" | "<=" | ">" | ">=")
            ) =>
            {
                self.mixed(&parts, Pace::Steady)
            }
            _ => self.mixed(&parts, Pace::Changing),
        }
    }

    /// `x != "" ? x : y` is as new in every run as `x` is, although its condition is steady.
    fn of_conditional(&mut self, parts: &[Place<'a>]) -> Vec<Trace<'a>> {
        let Some((condition, outcomes)) = parts.split_first() else {
            return Vec::new();
        };
        let (mut traces, in_outcomes) = (self.traces(*condition), self.of_all(outcomes));
        let operands = condition.inner().children();
        if operands.iter().any(|one| one.expr.as_text() == Some("")) {
            traces.retain(|trace| {
                let is_new =
                    |own: &Trace| own.call.id() == trace.call.id() && own.pace != Pace::Steady;
                !in_outcomes.iter().any(is_new)
            });
        }
        traces.extend(in_outcomes);
        traces
    }

    fn remembered(&mut self, source: Place<'a>) -> Vec<Trace<'a>> {
        if let Some(traces) = self.known.get(&source.id()) {
            return traces.clone();
        }
        self.known.insert(source.id(), Vec::new());
        let traces = self.traces(source);
        self.known.insert(source.id(), traces.clone());
        traces
    }

    fn after_steps(
        &mut self,
        place: Place<'a>,
        mut traces: Vec<Trace<'a>>,
        steps: &'a [TraversalStep],
    ) -> Vec<Trace<'a>> {
        for step in steps {
            let (key, in_key) = match step {
                TraversalStep::Attribute(name) => (Some(name.text.as_str()), Vec::new()),
                TraversalStep::Index(key) => (
                    key.as_text(),
                    self.mixed(&[place.with(key)], Pace::Changing),
                ),
                TraversalStep::Splat => break,
            };
            traces = traces
                .into_iter()
                .filter_map(|trace| trace.element(key))
                .chain(in_key)
                .collect();
        }
        traces
    }

    fn of_call(
        &mut self,
        call: Place<'a>,
        function: &str,
        arguments: &[Place<'a>],
    ) -> Vec<Trace<'a>> {
        let source = |pace| {
            vec![Trace {
                call,
                pace,
                merges: Vec::new(),
                levels: Vec::new(),
            }]
        };
        let is_translated = call.module.dialect == Dialect::Legacy;
        match (function, arguments) {
            ("timestamp", _) if is_translated => source(Pace::Clock(SECONDS)),
            ("uuid" | "bcrypt", _) if is_translated => source(Pace::Changing),
            ("keys" | "length", _) => self
                .of_all(arguments)
                .into_iter()
                .filter_map(Trace::beside)
                .collect(),
            ("merge", _) => {
                let mut traces = self.of_all(arguments);
                if self.target == Release::V0_12 {
                    for level in traces
                        .iter_mut()
                        .filter_map(|trace| trace.levels.last_mut())
                    {
                        level.merges.push(call);
                    }
                }
                traces
            }
            ("element", [list, index]) => {
                let in_list = self
                    .traces(*list)
                    .into_iter()
                    .filter_map(|trace| trace.element(None));
                in_list
                    .chain(self.mixed(&[*index], Pace::Changing))
                    .collect()
            }
            ("lookup", [map, key, default @ ..]) => {
                // It is unknown as soon as any element is.
                let found = |trace: Trace<'a>| match trace.levels.last() {
                    Some(level)
                        if level.key.is_some() && level.key.as_deref() == key.expr.as_text() =>
                    {
                        trace.element(key.expr.as_text())
                    }
                    _ => Some(Trace {
                        merges: Vec::new(),
                        ..trace.at_pace(Pace::Steady)
                    }),
                };
                let mut traces: Vec<_> = self.traces(*map).into_iter().filter_map(found).collect();
                traces.extend(self.mixed(&[*key], Pace::Changing));
                traces.extend(self.of_all(default));
                traces
            }
            (
                "values" | "zipmap" | "flatten" | "formatlist" | "concat" | "coalescelist"
                | "coalesce" | "tolist" | "tomap" | "tostring" | "try" | "timeadd" | "lower"
                | "upper",
                _,
            ) => {
                let mut traces = self.of_all(arguments);
                if matches!(function, "values" | "zipmap") {
                    for level in traces
                        .iter_mut()
                        .filter_map(|trace| trace.levels.last_mut())
                    {
                        level.key = None;
                    }
                }
                traces
            }
            _ => {
                let traces = self.of_all(arguments).into_iter();
                traces
                    .map(|trace| {
                        let pace = pace_after(function, arguments, trace.pace);
                        trace.at_pace(pace)
                    })
                    .collect()
            }
        }
    }
}

/// The pace of a function's result, given that of an argument.
fn pace_after(function: &str, arguments: &[Place], pace: Pace) -> Pace {
    match (function, pace, arguments) {
        ("substr", Pace::Clock(seconds), [_, offset, length]) => {
            match (offset.number(), length.number()) {
                (Some(offset), Some(length))
                    if offset < 0.0 || length < 0.0 || offset + length > seconds.into() =>
                {
                    Pace::Changing
                }
                _ => Pace::Steady,
            }
        }
        ("replace", Pace::Clock(seconds), [_, search, _]) => {
            if drops_seconds(search.expr.as_text().unwrap_or_default(), seconds) {
                Pace::Steady
            } else {
                Pace::Clock(SECONDS_IN_DIGITS)
            }
        }
        ("split", Pace::Clock(_), _) => Pace::Fields,
        ("join", Pace::Fields, _) => Pace::Clock(SECONDS_IN_DIGITS),
        ("slice", Pace::Fields, _) | ("contains" | "index", ..) => Pace::Steady,
        _ => Pace::Changing,
    }
}

/// Whether `replace` with this search leaves the same of two times that are a second apart.
fn drops_seconds(search: &str, seconds: u8) -> bool {
    let times = if seconds == SECONDS {
        ["2006-01-02T15:04:37Z", "2006-01-02T15:04:38Z"]
    } else {
        ["20060102150437", "20060102150438"]
    };
    let pattern = search.strip_circumfix('/', '/');
    let Some(Ok(pattern)) = pattern.map(Regex::new) else {
        return false;
    };
    pattern.replace_all(times[0], "") == pattern.replace_all(times[1], "")
}
