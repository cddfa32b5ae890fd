//! Proves that a `count` stays within a limit, for every value of the variables.

use super::declarations::{Declarations, MAX_DEPTH, Written, split_reference};
use crate::syntax::hcl2::{Kind, TraversalStep};

#[derive(Clone, Copy)]
pub enum Limit<'a> {
    One,
    /// The length of this list.
    Length(Written<'a>),
    /// The number of instances of the resource with this address.
    Instances(&'a str),
}

pub fn is_within(module: &Declarations, count: Written, limit: Limit) -> bool {
    Proof { module, limit }.holds(count, &[], MAX_DEPTH)
}

struct Proof<'a> {
    module: &'a Declarations<'a>,
    limit: Limit<'a>,
}

impl<'a> Proof<'a> {
    /// `assumed` has the conditions that hold wherever `count` is the result.
    fn holds(&self, count: Written<'a>, assumed: &[&'a str], depth: usize) -> bool {
        let count = self.module.resolved(count);
        let Some(depth) = depth.checked_sub(1) else {
            return false;
        };
        if count.whole_number() == Some(0) || self.is_plainly_within(count, assumed) {
            return true;
        }
        let holds = |part| self.holds(count.with(part), assumed, depth);
        if let Kind::Conditional(parts) = &count.expr.kind
            && let [condition, then, otherwise] = &parts[..]
        {
            let known = [assumed, &self.conditions_in(count.with(condition), depth)].concat();
            return self.holds(count.with(then), &known, depth) && holds(otherwise);
        }
        if let Some(("*", [left, right])) = count.operation() {
            let one = Proof {
                limit: Limit::One,
                ..*self
            };
            // Neither factor is negative, so a factor of at most 1 keeps the other's limit.
            let is_switch = |factor| one.holds(count.with(factor), &[], depth);
            return is_switch(left) && holds(right) || is_switch(right) && holds(left);
        }
        false
    }

    fn is_plainly_within(&self, count: Written<'a>, assumed: &[&str]) -> bool {
        let measured = match count.arguments_of("length") {
            Some([list]) => Some(count.with(list)),
            _ => None,
        };
        match self.limit {
            Limit::One => count.whole_number() == Some(1),
            Limit::Length(list) => measured.is_some_and(|measured| self.are_same(measured, list)),
            Limit::Instances(address) => {
                let theirs = self.module.argument(address, "count");
                measured.is_some_and(|list| lists_instances(list, address))
                    || theirs.is_some_and(|theirs| self.is_at_most(count, theirs, assumed))
            }
        }
    }

    /// Whether `limit` is the same as `count`, or chooses such a value under the assumed conditions.
    fn is_at_most(&self, count: Written<'a>, mut limit: Written<'a>, assumed: &[&str]) -> bool {
        for _ in 0..MAX_DEPTH {
            limit = self.module.resolved(limit);
            if let (Some(count), Some(limit)) = (count.whole_number(), limit.whole_number()) {
                return count <= limit;
            }
            if self.are_same(count, limit) {
                return true;
            }
            let Kind::Conditional(parts) = &limit.expr.kind else {
                return false;
            };
            let [condition, then, _] = &parts[..] else {
                return false;
            };
            let needed = self.conditions_in(limit.with(condition), MAX_DEPTH);
            if !needed.iter().all(|condition| assumed.contains(condition)) {
                return false;
            }
            limit = limit.with(then);
        }
        false
    }

    /// The text of each operand of a chain of `&&`.
    fn conditions_in(&self, condition: Written<'a>, depth: usize) -> Vec<&'a str> {
        let condition = self.module.resolved(condition);
        match condition.operation() {
            Some(("&&", operands)) if depth > 0 => operands
                .iter()
                .flat_map(|operand| self.conditions_in(condition.with(operand), depth - 1))
                .collect(),
            _ => vec![condition.text()],
        }
    }

    /// Equal texts have equal values, unless a name in them is a variable of a `for` around them.
    fn are_same(&self, one: Written<'a>, other: Written<'a>) -> bool {
        let is_free = |value: Written| {
            let mut is_free = true;
            (value.expr).walk(&mut |expr| is_free &= !matches!(expr.kind, Kind::Bound(_)));
            is_free
        };
        is_free(one)
            && is_free(other)
            && self.module.resolved(one).text() == self.module.resolved(other).text()
    }
}

/// Whether it is `x` or `x[*].id`, for the resource `x`.
fn lists_instances(list: Written, resource: &str) -> bool {
    split_reference(list.expr).is_some_and(|(address, rest)| {
        address == resource
            && matches!(
                rest,
                [] | [TraversalStep::Splat, TraversalStep::Attribute(_)]
            )
    })
}
