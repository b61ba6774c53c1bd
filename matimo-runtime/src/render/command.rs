//! A command line: one entry is one argument, and no value becomes an option.

use matimo_spec::{Command, Part, Style, Template};
use serde_json::Value;

use super::{Values, item_text};
use crate::error::Result;

#[derive(Clone, PartialEq)]
pub struct CommandLine {
    pub argv: Vec<String>,
    pub cwd: Option<String>,
    pub env: Vec<(String, String)>,
}

pub(crate) fn command<'a>(command: &'a Command, values: &Values<'a>) -> Result<CommandLine> {
    let text = |template: &'a Template| -> Result<Option<String>> {
        values.refuse_characters(template, |c| c == '\0', "holds a NUL character, which a program can't be given")?;
        Ok((!values.is_absent(template)).then(|| values.text(template).into_owned()))
    };
    let mut argv = vec![command.program.clone()];
    let mut options_ended = false;
    for template in &command.args {
        let Some(whole) = text(template)? else {
            continue;
        };
        let lone = template
            .as_argument()
            .filter(|slot| values.style(*slot).is_none_or(|it| it != Style::Json && it.delimiter().is_none()));
        match lone.and_then(|slot| values.argument(slot)) {
            Some(Value::Array(items)) => {
                for item in items {
                    let argument = item_text(item).into_owned();
                    if !options_ended && !item.is_number() {
                        refuse_option(template, &argument, values)?;
                    }
                    argv.push(argument);
                }
            }
            _ => {
                if !options_ended {
                    refuse_option(template, &whole, values)?;
                }
                argv.push(whole);
            }
        }
        options_ended |= template.as_text() == Some("--");
    }
    let mut env = Vec::new();
    for (name, template) in &command.env {
        env.extend(text(template)?.map(|value| (name.clone(), value)));
    }
    Ok(CommandLine { argv, cwd: command.cwd.as_ref().map(text).transpose()?.flatten(), env })
}

/// An argument may start with `-` only where the author meant it to. An empty value counts too,
/// since it would uncover the dash in `{name}-backup`.
fn refuse_option<'a>(template: &'a Template, argument: &str, values: &Values<'a>) -> Result<()> {
    if !argument.starts_with('-') {
        return Ok(());
    }
    for part in &template.0 {
        let Part::Argument(slot) = part else { break };
        let may_be_option = values.is_authors(*slot)
            || values.parameter(*slot).is_some_and(|field| field.allow_flag)
            || values.argument(*slot).is_some_and(Value::is_number);
        if !may_be_option {
            return Err(
                values.refuse(part, "would start an argument with `-`, which the program would take for an option")
            );
        }
        if values.part(part).is_some_and(|text| !text.is_empty()) {
            break;
        }
    }
    Ok(())
}
