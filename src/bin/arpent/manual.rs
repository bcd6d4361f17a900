//! Words for options: in `--help`, and in the manual's reference page.

use arpent::tools::Entry;
use arpent::tools::declare::{Kind, Param};

pub fn placeholder(param: &Param) -> String {
    let one = match param.kind {
        Kind::Flag => "",
        Kind::Integer => "N",
        Kind::Number => "X",
        Kind::Text => "TEXT",
        Kind::Field => "FIELD",
        Kind::Choice => "NAME",
        Kind::Memory => "SIZE",
        Kind::Extent => "BOX",
        Kind::Raster | Kind::RasterOutput => "RASTER",
        _ => "FILE",
    };
    if param.many && param.kind.splits_at_commas() { format!("{one},...") } else { one.into() }
}

pub fn explain(param: &Param) -> String {
    let mut text = param.label.clone();
    text.extend(param.unit.map(|unit| format!(" ({unit})")));
    text += format!(". {}", param.help).trim_end();
    if !param.choices.is_empty() {
        text += &format!(" Choices: {}.", param.choices.join(", "));
    }
    // Huge limits only guard the arithmetic, and would be noise here.
    if let (Some(min), Some(max @ ..1000.0)) = (param.min, param.max) {
        text += &format!(" From {min} to {max}.");
    }
    text.extend(param.default.map(|default| format!(" Default: {default}.")));
    text
}

/// The page `docs/tools.md`.
pub fn reference() -> String {
    let everywhere = |param: &Param| {
        arpent::tools::all()
            .all(|tool| tool.params().iter().any(|other| explain(other) == explain(param)))
    };
    let mut page = String::from(
        "# Tool reference\n\nThis page is the output of `arpent describe --markdown`.\n\n",
    );
    page += "| Group | Tool | What it does |\n|---|---|---|\n";
    for tool @ Entry { name, group, .. } in arpent::tools::all() {
        page += &format!("| {group} | [`{name}`](#{name}) | {} |\n", tool.summary());
    }
    for tool in arpent::tools::all() {
        page +=
            &format!("\n## {}\n\n{}\n\n```sh\n{}\n```\n", tool.name, tool.help(), tool.example());
        page += &table(tool.params().iter().filter(|param| !everywhere(param)));
    }
    page + "\n## Options of every tool\n"
        + &table(
            arpent::tools::all()
                .next()
                .expect("a tool")
                .params()
                .iter()
                .filter(|param| everywhere(param)),
        )
}

fn table<'a>(params: impl Iterator<Item = &'a Param>) -> String {
    let row = |param: &Param| {
        let call = match param.positional {
            Some(name) => {
                format!("`{name}{}` (`{}`)", if param.many { "..." } else { "" }, param.name)
            }
            None => {
                format!("`{}`", format!("--{} {}", param.flag(), placeholder(param)).trim_end())
            }
        };
        format!("| {call} | {} |\n", explain(param).replace('|', "\\|"))
    };
    "\n| Option | Meaning |\n|---|---|\n".to_string() + &params.map(row).collect::<String>()
}
