//! Finding arguments that an interpreter would run as code.

use super::scope::{Scope, leading_text};
use crate::load::table::Item;
use crate::{Kind, Template};

/// How a program is given a script on its command line.
struct Interpreter {
    names: &'static [&'static str],
    script: Script,
    /// The short options that `script` speaks of, alone or in a cluster such as `-lc`.
    letters: &'static str,
    /// The other words that it speaks of, in any case.
    words: &'static [&'static str],
    /// The other short options whose value is the next argument.
    valued: &'static str,
    /// How to pass `{value}` safely.
    advice: &'static str,
}

#[derive(PartialEq, Eq)]
enum Script {
    /// The option's value. What follows is for that script.
    Value,
    /// The value of each such option.
    Values,
    /// The value of each such option, also after an operand.
    ValuesAnywhere,
    /// The value of each such option or, with none and no file of script, the first operand.
    ValuesOrOperand,
    /// The first operand after the option.
    Operand,
    /// The first operand, unless the option names a file instead.
    OperandUnlessFile,
    /// Everything after the option.
    Rest,
    /// Everything, unless the option names a file instead.
    AllUnlessFile,
    /// The value of each such option, and everything after the first operand, which is a host or a database.
    AfterOperand,
}

#[rustfmt::skip]
const INTERPRETERS: [Interpreter; 12] = [
    Interpreter { names: &["sh", "bash", "zsh", "dash", "ksh", "mksh", "ash", "csh", "tcsh", "fish"], script: Script::Operand,
        letters: "c", words: &["--command"], valued: "oO", advice: r#"`args: [-c, 'echo "$1"', sh, '{value}']`"# },
    Interpreter { names: &["python", "pythonw", "pypy", "py"], script: Script::Value,
        letters: "c", words: &[], valued: "WX", advice: "`args: [-c, 'import sys; print(sys.argv[1])', '{value}']`" },
    Interpreter { names: &["node", "nodejs", "bun", "deno", "tsx", "ts-node"], script: Script::Values,
        letters: "ep", words: &["--eval", "--print", "eval"], valued: "r", advice: "`args: [-e, 'console.log(process.argv[1])', --, '{value}']`" },
    Interpreter { names: &["perl", "ruby"], script: Script::Values,
        letters: "eE", words: &[], valued: "Ir", advice: "`args: [-e, SCRIPT, --, '{value}']`, and read `ARGV`" },
    Interpreter { names: &["php"], script: Script::Values,
        letters: "r", words: &["--run"], valued: "cd", advice: "`args: [-r, 'echo $argv[1];', --, '{value}']`" },
    Interpreter { names: &["lua", "luajit", "rscript", "osascript", "julia"], script: Script::Values,
        letters: "e", words: &["--eval"], valued: "l", advice: "`args: [SCRIPT_FILE, '{value}']`" },
    Interpreter { names: &["awk", "gawk", "mawk", "nawk"], script: Script::OperandUnlessFile,
        letters: "f", words: &["--file"], valued: "Fv", advice: "`args: [-v, 'x={value}', 'BEGIN { print x }']`" },
    Interpreter { names: &["sed", "gsed"], script: Script::ValuesOrOperand,
        letters: "e", words: &["--expression"], valued: "l", advice: "sed takes none, so use awk: `args: [-v, 'x={value}', SCRIPT]`" },
    Interpreter { names: &["pwsh"], script: Script::Rest,
        letters: "", words: &["-c", "-command", "-e", "-ec", "-encodedcommand"], valued: "", advice: "`args: [-File, script.ps1, '{value}']`" },
    Interpreter { names: &["powershell"], script: Script::AllUnlessFile,
        letters: "", words: &["-f", "-file"], valued: "", advice: "`args: [-File, script.ps1, '{value}']`" },
    Interpreter { names: &["cmd"], script: Script::Rest,
        letters: "", words: &["/c", "/k"], valued: "", advice: "make the program itself the `command`, with `args: ['{value}']`" },
    Interpreter { names: &["ssh"], script: Script::AfterOperand,
        letters: "", words: &[], valued: "BDEFIJLORSWbceilmopw", advice: "ssh gives all of them to a shell, so `{value}` needs an `enum`" },
];

/// A tool may hand its caller a whole query of these, but not a part of the author's.
#[rustfmt::skip]
const QUERY_RUNNERS: [Interpreter; 4] = [
    Interpreter { names: &["jq", "gojq", "jaq"], script: Script::OperandUnlessFile,
        letters: "f", words: &["--from-file"], valued: "L", advice: "`args: [--arg, x, '{value}', '.[$x]']`" },
    Interpreter { names: &["psql"], script: Script::ValuesAnywhere,
        letters: "c", words: &["--command"], valued: "", advice: "`args: [-v, 'x={value}', -f, query.sql]`, with `:'x'` in the file" },
    Interpreter { names: &["mysql", "mariadb"], script: Script::ValuesAnywhere,
        letters: "e", words: &["--execute"], valued: "", advice: "it binds no values, so give `{value}` an `enum` or write a function tool" },
    Interpreter { names: &["sqlite", "duckdb"], script: Script::AfterOperand,
        letters: "", words: &["-c", "-s", "-cmd", "--cmd"], valued: "", advice: "it binds no values, so give `{value}` an `enum` or write a function tool" },
];

/// jq's options that take a name and a value.
const PAIR_OPTIONS: [&str; 4] = ["--arg", "--argjson", "--rawfile", "--slurpfile"];

/// Long options whose value is the next argument, which is therefore not an operand.
const VALUED_OPTIONS: [&str; 8] =
    ["--assign", "--import", "--indent", "--init-file", "--input-type", "--loader", "--rcfile", "--require"];

/// Refuses free text inside a script. The interpreter may be the program, or one that the program
/// starts, as with `env` and `docker exec`.
pub(super) fn check(program: &str, items: &[Item<'_>], args: &[Template], scope: &Scope<'_>) {
    let words = args.iter().map(|arg| arg.as_text().unwrap_or_default());
    let mut read_up_to = 0;
    for (start, word) in [program].into_iter().chain(words).enumerate() {
        let Some((interpreter, runs_queries)) = interpreter(word).filter(|_| start >= read_up_to) else {
            continue;
        };
        // As an argument, `ssh` is most often the name of a service or a key.
        if start > 0 && interpreter.names == ["ssh"] {
            continue;
        }
        let (scripts, read) = interpreter.scripts(&args[start..]);
        read_up_to = start + read;
        let is_handed_over = |index: &usize| runs_queries && args[*index].as_argument().is_some();
        for index in scripts.into_iter().map(|index| start + index).filter(|index| !is_handed_over(index)) {
            for slot in args[index].arguments().filter(|it| is_free_text(*it, scope)) {
                let name = &scope.field(slot).name;
                let advice = interpreter.advice.replace("{value}", &format!("{{{name}}}"));
                items[index].findings.error(
                    scope.place(items[index], slot),
                    format!("`{name}` is used inside a script, so a caller could run any code"),
                    format!("pass it as an argument of its own: {advice}"),
                );
            }
        }
    }
}

fn is_free_text(slot: usize, scope: &Scope<'_>) -> bool {
    scope.is_free(slot) && !matches!(scope.schema(slot).kind, Kind::Number | Kind::Integer)
}

/// The program's rules, and whether it is one of the [`QUERY_RUNNERS`].
fn interpreter(program: &str) -> Option<(&'static Interpreter, bool)> {
    let file = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
    let name = file.trim_end_matches(".exe");
    let name = name.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.');
    let among = |table: &'static [Interpreter]| table.iter().find(|it| it.names.contains(&name));
    among(&INTERPRETERS).map(|it| (it, false)).or_else(|| Some((among(&QUERY_RUNNERS)?, true)))
}

impl Interpreter {
    /// The positions of the scripts among the arguments, and how many arguments were read.
    fn scripts(&self, args: &[Template]) -> (Vec<usize>, usize) {
        let mut scripts = Vec::new();
        let mut operand_is_script = matches!(self.script, Script::OperandUnlessFile | Script::ValuesOrOperand);
        let rest_from = |index| ((index..args.len()).collect(), args.len());
        let mut rest = args.iter().enumerate().peekable();
        while let Some((index, arg)) = rest.next() {
            let text = leading_text(arg);
            let is_bare = arg.as_text().is_some() && !text.contains('=');
            let is_option = text.starts_with(['-', '+']) && (text != "--" || operand_is_script);
            match (self.is_script_option(text), &self.script) {
                (true, Script::Rest) => return rest_from(index),
                (true, Script::OperandUnlessFile | Script::AllUnlessFile) => {
                    return (scripts, index);
                }
                (false, Script::Rest) if text.eq_ignore_ascii_case("-file") => {
                    return (scripts, index);
                }
                (false, Script::Rest) => {}
                (false, Script::AllUnlessFile) => scripts.push(index),
                (true, Script::Operand) if is_bare => {
                    operand_is_script = true;
                    if self.takes_value(text) {
                        rest.next();
                    }
                }
                (true, script) => {
                    // What looks like a cluster may be an option with its value, as in `-ualice`.
                    let is_value =
                        |(_, next): &(usize, &Template)| !next.as_text().is_some_and(|it| self.is_script_option(it));
                    let value = if is_bare { rest.next_if(is_value) } else { Some((index, arg)) };
                    scripts.extend(value.map(|(index, _)| index));
                    operand_is_script &= *script != Script::ValuesOrOperand;
                    if *script == Script::Value {
                        return (scripts, index);
                    }
                }
                (_, Script::ValuesOrOperand) if text == "-f" || text.starts_with("--file") => operand_is_script = false,
                _ if PAIR_OPTIONS.contains(&text) => drop(rest.nth(1)),
                _ if is_option && is_bare && self.takes_value(text) => drop(rest.next()),
                _ if is_option => {}
                (_, Script::ValuesAnywhere) => {}
                // An empty one is the suffix of BSD's `-i ''`.
                (_, Script::ValuesOrOperand) if arg.as_text() == Some("") => {}
                (_, Script::ValuesOrOperand) => scripts.extend(std::mem::take(&mut operand_is_script).then_some(index)),
                (_, Script::AfterOperand) => {
                    return (scripts.into_iter().chain(index + 1..args.len()).collect(), args.len());
                }
                _ => {
                    scripts.extend(operand_is_script.then_some(index));
                    return (scripts, index);
                }
            }
        }
        (scripts, args.len())
    }

    fn is_script_option(&self, text: &str) -> bool {
        let option = text.split(['=', ' ']).next().unwrap_or_default();
        let cluster = option.strip_prefix('-').filter(|it| !it.starts_with('-'));
        let is_letter = |c| self.letters.contains(c);
        // Outside a shell, a long cluster is an option with its value attached, as in `-Mautodie`.
        let in_cluster = cluster.is_some_and(|it| match self.script {
            Script::Operand => it.contains(is_letter),
            _ => it.starts_with(is_letter) || it.len() <= 6 && it.ends_with(is_letter),
        });
        in_cluster || self.words.iter().any(|it| option.eq_ignore_ascii_case(it))
    }

    fn takes_value(&self, option: &str) -> bool {
        // Only a shell's clusters end in such an option, as in `-euo pipefail`.
        let is_short = option.len() == 2 || self.script == Script::Operand && !option.starts_with("--");
        is_short && option.ends_with(|c| self.valued.contains(c)) || VALUED_OPTIONS.contains(&option)
    }
}
