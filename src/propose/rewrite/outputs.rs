//! The outputs of a stack. 0.11 stored their scalars as strings, and other stacks compare them as such.

use super::code::Code;
use super::origin::Need;
use super::shape::Shape;
use super::writer::Writer;
use crate::config::Usage;
use crate::propose::rules;

impl Writer<'_> {
    /// A value of a root module's output, or an entry of one, with the type that it had in 0.11.
    pub fn published(&mut self, code: Code, is_whole_output: bool) -> Code {
        let is_scalar = matches!(code.shape, Shape::Scalar(_));
        if self
            .know
            .stack
            .root_of(self.module.id)
            .is_none_or(|root| root.usage == Usage::Module)
        {
            self.require_all(&code.shape, Need::Text);
            return if is_scalar { self.as_text(code) } else { code };
        }
        let written = code.text.clone();
        let code =
            if is_whole_output && code.shape.is_undecided() && self.is_stored_as_ambiguous_text() {
                Code::call("tostring", [&code], Shape::text())
            } else {
                let code = self.as_list(code);
                self.as_strings(code)
            };
        if code.text != written {
            self.changed(
                &rules::OUTPUT_TYPE,
                "0.11 stored this output as text, and other stacks read it so",
            );
        }
        code
    }

    /// Whether a state has the present output as text that 0.12 might hold as a number or a boolean.
    fn is_stored_as_ambiguous_text(&self) -> bool {
        let Some(label) = self
            .declaration
            .as_ref()
            .and_then(|output| output.labels.first())
        else {
            return false;
        };
        let states = self.know.inputs.states_of(self.module);
        let mut texts = states.filter_map(|state| state.outputs().get(&label.name)?.value.as_str());
        texts.any(|text| text.parse::<f64>().is_ok() || text.parse::<bool>().is_ok())
    }
}
