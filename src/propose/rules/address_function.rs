//! `cidrhost` with a negative number in a large IPv6 network, where 0.11's arithmetic overflowed.

use crate::propose::check::{Check, ModuleContext, Violation};
use crate::propose::values::{Definitions, Place};
use crate::propose::{Example, Given, Rule};
use crate::syntax::hcl2::Kind;
use crate::version::Release;

pub static RULE: Rule = Rule {
    name: "address-function",
    since: Release::V0_12,
    is_routine: false,
    reason: "In an IPv6 network of /64 or larger, 0.11's `cidrhost` gave `::2` for host -2, an \
             address outside the network. Later releases count from the network's end.",
    example: Example {
        before: r#"last = "${cidrhost("fd00::/64", -2)}""#,
        after: Some(r#"last = cidrhost("fd00::/64", -2)"#),
        given: &[Given::Within("locals")],
    },
};

pub const CHECKS: &[Check] = &[Check::Module(check)];

/// The longest prefix that leaves more hosts than 0.11 could count.
const LONGEST_PREFIX: u8 = 64;

fn check(context: &ModuleContext) -> Vec<Violation> {
    let mut violations = Vec::new();
    if !context.is_legacy() {
        return violations;
    }
    let (module, definitions) = (context.module, Definitions::new(*context));
    for document in &context.documents_with(&["cidrhost"]) {
        document.body.walk(&mut |expr| {
            violations.extend(check_call(
                &definitions,
                Place {
                    module,
                    document,
                    expr,
                },
            ));
        });
    }
    violations
}

fn check_call<'a>(definitions: &'a Definitions<'a>, call: Place<'a>) -> Option<Violation> {
    let (Some("cidrhost"), &[prefix, host]) = (call.function(), &call.children()[..]) else {
        return None;
    };
    if !definitions.ingredients(host).into_iter().any(is_negated) {
        return None;
    }
    let message = "0.11's cidrhost gave ::N for the host -N of an IPv6 network of /64 or larger, and later releases count from the network's end";
    let parts = definitions.ingredients(prefix);
    if parts.iter().copied().any(is_large_ipv6) {
        return Some(Violation::manual(&RULE, call.location(), message).remedy(
            "To keep the old address, write it out. To take the right one, allow this finding and review the plan.",
        ));
    }
    // Any other address in the files tells what kind of network this is.
    let is_address = |part: &Place| part.expr.as_text().is_some_and(|text| text.contains('/'));
    let is_unknown = !parts
        .iter()
        .any(|part| is_address(part) || part.expr.dotted().ends_with("cidr_block"));
    is_unknown.then(|| {
        Violation::note(&RULE, call.location(), message)
            .remedy("Nothing changes if this network is IPv4.")
    })
}

/// Whether it is a negative number, `-x`, or `0 - x`.
fn is_negated(place: Place) -> bool {
    match (place.number(), place.operator(), &place.children()[..]) {
        (Some(number), ..) => number < 0.0,
        (_, Some("-"), [_]) => true,
        (_, Some("-"), [left, _]) => left.number() == Some(0.0),
        _ => false,
    }
}

/// Whether it is such a prefix or the start of one, or a reference whose name says IPv6.
fn is_large_ipv6(place: Place) -> bool {
    match &place.expr.kind {
        Kind::Text(text) if text.contains("::") || text.matches(':').count() == 7 => {
            let length = text
                .rsplit_once('/')
                .and_then(|(_, length)| length.parse::<u8>().ok());
            length.is_none_or(|length| length <= LONGEST_PREFIX)
        }
        Kind::Reference(root, _) => {
            !matches!(root.text.as_str(), "var" | "local") && place.text().contains("ipv6")
        }
        _ => false,
    }
}
