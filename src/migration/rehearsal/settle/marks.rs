//! Turns a plan's marks of sensitivity into the paths that a state stores.

use serde_json::{Value, json};

use crate::config::schema::Type;

/// `marks` has the shape of an object of type `ty`, with `true` where that is sensitive.
pub fn paths(marks: &Value, ty: &Type) -> Vec<Value> {
    let mut paths = Vec::new();
    collect(marks, ty, &mut Vec::new(), &mut paths);
    paths
}

fn collect(marks: &Value, ty: &Type, path: &mut Vec<Value>, paths: &mut Vec<Value>) {
    let index =
        |key: Value, ty: &str| json!({"type": "index", "value": {"value": key, "type": ty}});
    let mut inner: Vec<(Value, &Value, &Type)> = Vec::new();
    match (marks, ty) {
        (Value::Bool(true), _) => paths.push(path.clone().into()),
        (Value::Object(marks), Type::Map(element)) => {
            inner.extend(
                marks
                    .iter()
                    .map(|(key, marks)| (index(key.as_str().into(), "string"), marks, &**element)),
            );
        }
        (Value::Object(marks), _) => {
            for (name, marks) in marks {
                let field = if let Type::Object(fields) = ty {
                    fields.get(name)
                } else {
                    None
                };
                inner.push((
                    json!({"type": "get_attr", "value": name}),
                    marks,
                    field.unwrap_or(&Type::Dynamic),
                ));
            }
        }
        (Value::Array(marks), Type::List(element)) => {
            inner.extend(
                marks
                    .iter()
                    .enumerate()
                    .map(|(at, marks)| (index(at.into(), "number"), marks, &**element)),
            );
        }
        // Terraform marks a set only as a whole.
        _ => {}
    }
    for (step, marks, ty) in inner {
        path.push(step);
        collect(marks, ty, path, paths);
        path.pop();
    }
}
