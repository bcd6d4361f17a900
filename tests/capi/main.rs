//! What the library shows to C: its header and its symbols.
//! Its behaviour is tested from C++, by `check.sh` beside this file.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

fn path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(name)
}

fn generated_header() -> String {
    let config = cbindgen::Config::from_file(path("cbindgen.toml")).unwrap();
    let builder = cbindgen::Builder::new().with_config(config).with_src(path("src/capi/mod.rs"));
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    // cbindgen can prefix an enum's constants with the enum's name only, not with the library's.
    let prefixed = |line: &str| match line.strip_prefix("  ") {
        Some(constant) if constant.starts_with(char::is_uppercase) => {
            format!("  ARPENT_{constant}\n")
        }
        _ => format!("{line}\n"),
    };
    // Rust shares the context and locks it; to C, every call changes it.
    let header =
        String::from_utf8(header).unwrap().replace("const arpent_context", "arpent_context");
    header.lines().map(prefixed).collect()
}

fn declared_functions() -> BTreeSet<String> {
    let header = generated_header();
    let declarations = header.lines().filter(|line| line.starts_with(['a', 'v']));
    declarations
        .filter_map(|line| Some(line.split_once('(')?.0.rsplit(' ').next()?.into()))
        .collect()
}

#[test]
fn the_header_is_current() {
    let (file, header) = (path("include/arpent.h"), generated_header());
    if std::env::var_os("ARPENT_UPDATE_HEADER").is_some() {
        std::fs::write(&file, &header).unwrap();
    }
    assert!(
        std::fs::read_to_string(file).unwrap() == header,
        "include/arpent.h is stale; run ARPENT_UPDATE_HEADER=1 cargo test --test capi"
    );
}

#[test]
fn the_library_exports_the_functions_of_the_header_and_nothing_else() {
    let library = std::env::current_exe().unwrap().with_file_name("libarpent.so");
    let listed = Command::new("nm").args(["-D", "--defined-only", "-j"]).arg(library).output();
    let listed = String::from_utf8(listed.unwrap().stdout).unwrap();
    let exported: BTreeSet<_> = listed.lines().map(String::from).collect();
    assert_eq!(exported, declared_functions());
    assert!(exported.iter().all(|name| name.starts_with("arpent_")));
}

#[test]
fn every_tool_has_its_function_and_a_test_that_calls_it() {
    let declared = declared_functions();
    let calls = std::fs::read_to_string(path("tests/capi/tools.cpp")).unwrap();
    for tool in arpent::tools::all() {
        let function = format!("arpent_{}", tool.name.replace('-', "_"));
        assert!(declared.contains(&function), "add {function} to src/capi/tools.rs");
        assert!(calls.contains(&format!("TOOL({function},")), "add {function} to tools.cpp");
    }
}
