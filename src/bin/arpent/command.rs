//! The command line's grammar, derived from the tools' declarations.

use super::manual;
use arpent::job::{Error, Result};
use arpent::tools::declare::{Kind, Param};
use arpent::tools::{self, Args, Entry};
use clap::{Arg, ArgAction, ArgMatches, Command};

pub fn build() -> Command {
    let describe = Command::new("describe")
        .about("Prints the tools and their options as JSON.")
        .arg(Arg::new("tool").value_name("TOOL").help("Only this tool."))
        .arg(
            flag("markdown", "Prints the reference page of the manual instead.")
                .conflicts_with("tool"),
        );
    Command::new("arpent")
        .version(env!("CARGO_PKG_VERSION"))
        .about("Object-based image and terrain analysis.")
        .after_help(format!(
            "Example:\n  {}\n\n'arpent TOOL --help' explains a tool.",
            arpent::tools::all().next().expect("a tool").example()
        ))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommand_value_name("TOOL")
        .subcommand_help_heading("Tools")
        .disable_help_subcommand(true)
        .max_term_width(100)
        .subcommands(arpent::tools::all().map(subcommand))
        .subcommand(describe)
}

fn subcommand(tool: &Entry) -> Command {
    let mut params = tool.params();
    params
        .sort_by_key(|param| (param.positional.is_none(), !param.kind.is_output(), param.advanced));
    Command::new(tool.name)
        .about(tool.summary())
        .before_help(tool.help())
        .help_template("{before-help}{usage-heading} {usage}\n\n{all-args}{after-help}")
        .after_help(format!("Example:\n  {}", tool.example()))
        .arg_required_else_help(true)
        .args(params.iter().map(option))
        .arg(flag("json", "Prints the result's summary on standard output."))
        .arg(flag("quiet", "Prints no progress and no messages, only errors.").short('q'))
}

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn option(param: &Param) -> Arg {
    let arg = Arg::new(param.name).help(manual::explain(param)).required(param.required);
    if let Some(placeholder) = param.positional {
        let action = if param.many { ArgAction::Append } else { ArgAction::Set };
        return arg.value_name(placeholder).action(action).help_heading("Inputs");
    }
    let heading = match param {
        _ if param.kind.is_output() => "Outputs",
        _ if param.advanced => "Advanced",
        _ => "Options",
    };
    let arg =
        arg.long(param.flag()).short((param.name == "output").then_some('o')).help_heading(heading);
    let arg = match param.kind {
        Kind::Flag => return arg.action(ArgAction::SetTrue),
        // Coordinates and lists may start with a minus sign.
        Kind::Extent | Kind::Number | Kind::Integer | Kind::Text => arg.allow_hyphen_values(true),
        _ if param.many && param.kind.is_input() => arg.num_args(1..),
        _ => arg,
    };
    arg.value_name(manual::placeholder(param)).action(if param.many {
        ArgAction::Append
    } else {
        ArgAction::Set
    })
}

/// What was typed for `tool`.
pub fn args(tool: &Entry, matches: &ArgMatches) -> Result<Args> {
    let (params, mut args) = (tool.params(), Args::default());
    for param in &params {
        if param.kind != Kind::Flag {
            for text in matches.get_many::<String>(param.name).into_iter().flatten() {
                args.push(param.name, tools::Arg::Text(text.clone()));
            }
        } else if matches.get_flag(param.name) {
            args.push(param.name, tools::Arg::Text("true".into()));
        }
    }
    let outputs: Vec<_> = params.iter().filter(|param| param.kind.is_output()).collect();
    // A tool that makes only tables and reports tells its result in its messages.
    let is_data =
        |param: &&Param| param.kind != Kind::TableOutput && param.extension != Some("html");
    if outputs.iter().any(is_data)
        && outputs.iter().all(|param| args.get(param.name).is_empty())
        && !matches.get_flag("json")
    {
        let names: Vec<_> = outputs.iter().map(|param| param.to_string()).collect();
        return Err(Error::Usage(format!(
            "nothing would be written; give {}, or --json for the summary alone",
            names.join(" or ")
        )));
    }
    Ok(args)
}
