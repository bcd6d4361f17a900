//! What a tool is, and how front ends list and call one by name.

use super::declare::{Arg, Args, Options, Param, unwrap_lines};
use super::run::{Common, Outcome, Run};
use crate::job::{Error, Limits, Monitor, Result, Runner, nearest_name};
use serde::Serialize;
use serde_json::{Value, json};

/// An options struct that can run. Its doc comment is its help, and the first paragraph its summary.
pub(super) trait Tool: Options + Send + 'static {
    const NAME: &'static str;
    const TITLE: &'static str;
    const GROUP: &'static str;
    /// The words after `arpent NAME` in a typical call.
    const EXAMPLE: &'static str;

    type Summary: Serialize;

    fn run(self, run: &mut Run) -> Result<Self::Summary>;
}

type Ready = Box<dyn FnOnce(&mut Run) -> Result<Value> + Send>;

/// A tool in the registry.
pub struct Entry {
    pub name: &'static str,
    pub title: &'static str,
    pub group: &'static str,
    example: &'static str,
    doc: &'static str,
    declare: fn(Param, &mut Vec<Param>),
    prepare: fn(&Args) -> Result<Ready>,
}

impl Entry {
    pub(super) const fn of<T: Tool>() -> Self {
        let prepare = |args: &Args| {
            let tool = T::take(&Param::new("", ""), args)?;
            let summarise = |summary| {
                serde_json::to_value(summary).map_err(|cause| Error::Internal(cause.to_string()))
            };
            Ok(Box::new(move |run: &mut Run| tool.run(run).and_then(summarise)) as Ready)
        };
        let (name, title, group, example) = (T::NAME, T::TITLE, T::GROUP, T::EXAMPLE);
        Self { name, title, group, example, doc: T::DOC, declare: T::declare, prepare }
    }

    pub fn help(&self) -> String {
        unwrap_lines(self.doc)
    }

    pub fn summary(&self) -> String {
        self.help().lines().next().unwrap_or_default().into()
    }

    pub fn example(&self) -> String {
        format!("arpent {} {}", self.name, self.example)
    }

    /// Its own options, then those of every tool. The first is its main input.
    pub fn params(&self) -> Vec<Param> {
        let mut params = Vec::new();
        (self.declare)(Param::new("", ""), &mut params);
        Common::declare(Param::new("", ""), &mut params);
        params
    }

    pub fn describe(&self) -> Value {
        json!({
            "name": self.name,
            "title": self.title,
            "group": self.group,
            "summary": self.summary(),
            "help": self.help(),
            "example": self.example(),
            "options": self.params(),
        })
    }

    /// Checks `args` and runs the tool. If they name no output, its first is kept in the outcome.
    /// The options `threads` and `memory` take the place of `limits`.
    pub fn run(
        &self,
        runner: &mut Runner,
        limits: Limits,
        monitor: &mut dyn Monitor,
        args: &Args,
    ) -> Result<Outcome> {
        let (params, mut args) = (self.params(), args.clone());
        check_names(self.name, &params, &args)?;
        let mut outputs = params.iter().filter(|param| param.kind.is_output());
        if outputs.clone().all(|param| args.get(param.name).is_empty())
            && let Some(first) = outputs.next()
        {
            args.push(first.name, Arg::Keep);
        }
        let ready = (self.prepare)(&args)?;
        Run::execute(runner, limits, monitor, self.name, &params, &args, ready)
    }
}

pub(super) fn check_names(tool: &str, params: &[Param], args: &Args) -> Result<()> {
    let known = || params.iter().map(|param| param.name);
    match args.names().find(|&name| !known().any(|known| known == name)) {
        Some(name) => Err(Error::Usage(format!(
            "{tool} has no option '{name}'{}",
            nearest_name(name, known())
        ))),
        None => Ok(()),
    }
}

/// The tool called `name`, in which `-` and `_` are the same.
pub fn find(name: &str) -> Result<&'static Entry> {
    super::all().find(|tool| tool.name == name.replace('_', "-")).ok_or_else(|| {
        Error::Usage(format!(
            "there is no tool '{name}'{}",
            nearest_name(name, super::all().map(|tool| tool.name))
        ))
    })
}

/// The declaration of one tool, or of all with the version.
pub fn describe(name: Option<&str>) -> Result<Value> {
    match name {
        Some(name) => Ok(find(name)?.describe()),
        None => Ok(json!({
            "version": env!("CARGO_PKG_VERSION"),
            "tools": super::all().map(Entry::describe).collect::<Vec<_>>(),
        })),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::collections::HashMap;

    const PYTHON_KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally \
        for from global if import in is lambda nonlocal not or pass raise return try while with yield";

    #[test]
    fn a_name_has_one_meaning_and_unit_and_is_no_python_keyword() {
        let mut seen = HashMap::new();
        for tool in crate::tools::all() {
            let params = tool.params();
            assert_eq!(params[0].name, "input", "{}", tool.name);
            for (index, param) in params.iter().enumerate().skip(1) {
                let place = format!("{} {param}", tool.name);
                assert!(!params[..index].iter().any(|other| other.name == param.name), "{place}");
                assert!(
                    !PYTHON_KEYWORDS.split_whitespace().any(|word| word == param.name),
                    "{place}"
                );
                assert!(!param.label.is_empty() && param.label.len() < 50, "{place}");
                let meaning = (param.kind, param.unit);
                assert_eq!(*seen.entry(param.name).or_insert(meaning), meaning, "{place}");
            }
        }
    }

    #[test]
    fn every_default_passes_its_own_rules() {
        for tool in crate::tools::all() {
            let mut args = Args::default();
            for param in tool.params().iter().filter(|param| param.required) {
                args.push(param.name, Arg::Text(param.choices.first().unwrap_or(&"1").to_string()));
            }
            assert_eq!((tool.prepare)(&args).err(), None, "{}", tool.name);
        }
    }
}
