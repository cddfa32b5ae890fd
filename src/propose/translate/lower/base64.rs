//! `base64decode`, whose result could be any bytes in 0.11 and has to be UTF-8 in 0.12.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::scope::Scope;
use crate::propose::translate::expr::TypedExpr;
use crate::propose::translate::types::{Shape, ValueFacts, binary_base64};
use crate::propose::{Resolution, rules};

const CANNOT_DECODE: &str = "0.12's base64decode fails on data that is not UTF-8 text";

/// Reports a call of `base64decode` that is known to get binary data.
pub fn decoded(scope: Scope, call: TypedExpr) -> TypedExpr {
    let encoded = call.node().children().first().copied().cloned();
    if let Some(encoded) = encoded.filter(|text| text.facts().contains(ValueFacts::BINARY_BASE64)) {
        // A variable may be given another value than the one that we know.
        let resolution = if encoded.constant.is_some() {
            Resolution::Manual
        } else {
            Resolution::Note
        };
        let remedy = "Keep it encoded, and give it to an argument that takes Base64, such as user_data_base64 or content_base64.";
        scope
            .findings
            .report(&rules::BINARY_DATA, resolution, CANNOT_DECODE, remedy);
    }
    call
}

/// The value of `function(base64decode(encoded))` without the decoding, where that can be had.
pub fn without_decoding(scope: Scope, function: &str, encoded: &TypedExpr) -> Option<TypedExpr> {
    let value = match (function, encoded.constant.as_deref()) {
        ("base64encode", None) => {
            let arguments = [
                encoded.clone(),
                TypedExpr::string("/[\r\n]/"),
                TypedExpr::string(""),
            ];
            TypedExpr::call("replace", arguments, Shape::text())
                .explained("Decoding and encoding again only dropped the line ends, and now fails on binary data.")
        }
        ("base64encode", Some(text)) => TypedExpr::string(&STANDARD.encode(binary_base64(text)?)),
        (_, Some(text)) => {
            let call = format!("{function}(base64decode({text:?}))");
            TypedExpr::string(&digest(function, &binary_base64(text)?)?).explained(&format!(
                "The value of {call}, which now fails on binary data."
            ))
        }
        (_, None) => return None,
    };
    scope.findings.changed(&rules::BINARY_DATA, CANNOT_DECODE);
    Some(value)
}

fn digest(function: &str, bytes: &[u8]) -> Option<String> {
    let hexadecimal = |digest: &[u8]| digest.iter().map(|byte| format!("{byte:02x}")).collect();
    Some(match function {
        "md5" => hexadecimal(&Md5::digest(bytes)),
        "sha1" => hexadecimal(&Sha1::digest(bytes)),
        "sha256" => hexadecimal(&Sha256::digest(bytes)),
        "sha512" => hexadecimal(&Sha512::digest(bytes)),
        "base64sha256" => STANDARD.encode(Sha256::digest(bytes)),
        "base64sha512" => STANDARD.encode(Sha512::digest(bytes)),
        _ => return None,
    })
}
