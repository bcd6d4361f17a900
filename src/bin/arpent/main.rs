//! The `arpent` command.

mod command;
mod manual;
mod terminal;

use arpent::job::{Error, Limits, Result, Runner};
use arpent::tools;
use clap::ArgMatches;
use std::io::Write;
use std::process::ExitCode;
use terminal::Terminal;

fn main() -> ExitCode {
    let matches = command::build().get_matches();
    let (name, matches) = matches.subcommand().expect("clap requires one");
    match if name == "describe" { describe(matches) } else { run(name, matches) } {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let _ = writeln!(std::io::stderr(), "arpent {name}: {error}");
            ExitCode::from(if matches!(error, Error::Usage(_)) { 2 } else { 1 })
        }
    }
}

fn describe(matches: &ArgMatches) -> Result<()> {
    if matches.get_flag("markdown") {
        return print(&manual::reference());
    }
    print(&format!(
        "{:#}\n",
        tools::describe(matches.get_one::<String>("tool").map(String::as_str))?
    ))
}

fn run(name: &str, matches: &ArgMatches) -> Result<()> {
    let tool = tools::find(name)?;
    let args = command::args(tool, matches)?;
    let mut terminal = Terminal::new(matches.get_flag("quiet"));
    let outcome = tool.run(&mut Runner::default(), Limits::default(), &mut terminal, &args)?;
    if matches.get_flag("json") {
        print(&format!("{:#}\n", outcome.summary))?;
    }
    Ok(())
}

fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::Output(format!("cannot print: {cause}")))
        }
        _ => Ok(()),
    }
}
