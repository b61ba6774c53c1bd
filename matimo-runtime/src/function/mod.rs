//! What `#[matimo::tool]` expands to calls of.

mod generated;
mod input;
mod output;
mod schema;

use std::sync::Arc;

use matimo_spec::{Definition, Execution, Field, Schema, Types};
use serde_json::Value;

pub use generated::Origin;
pub use input::{Argument, Parameter, default};
pub use output::{Output, Plain, Returns, describe};

use crate::handler::{Handler, HandlerFn};
use crate::tool::Tool;
use crate::tool_options::ToolOptions;

/// What the attribute read from a function.
pub struct Function {
    /// The function's own name.
    pub name: &'static str,
    /// The attribute's options, and the description.
    pub options: ToolOptions,
    /// The note of its `#[deprecated]`.
    pub deprecated: Option<&'static str>,
    /// One for each argument; `None` for the context.
    pub parameters: Vec<Option<(Field, Types)>>,
    /// The schema of what it returns.
    pub output: Option<(Schema, Types)>,
}

impl Function {
    /// The tool, whose handler takes the arguments apart, calls the function and gives JSON text.
    pub fn into_tool<Kind>(self, handler: impl HandlerFn<Value, String, Kind>) -> Tool {
        let handler = Arc::new(handler);
        let start = move |arguments, context| handler.clone().start(arguments, context);
        Tool::new(self.into_definition()).handled_by(Handler(Arc::new(start)))
    }

    fn into_definition(self) -> Definition {
        let mut definition = Definition::default();
        definition.name = self.name.to_owned();
        definition.execution = Execution::Function { handler: self.name.to_owned() };
        definition.deprecated = self.deprecated.map(str::to_owned);
        for (mut field, types) in self.parameters.into_iter().flatten() {
            definition.types.merge(types, &mut field.schema);
            definition.parameters.push(field);
        }
        if let Some((output, types)) = self.output {
            definition.types.merge(types, definition.output.insert(output));
        }
        self.options.apply(&mut definition);
        definition
    }
}
