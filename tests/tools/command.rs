//! The `arpent` program.

use crate::common::{Folder, folder, program, write};
use crate::objects::landscape;
use arpent::grid::Grid;
use std::process::{Child, Command, Output, Stdio};
use std::time::Duration;

const ARPENT: &str = env!("CARGO_BIN_EXE_arpent");
const IMAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/data/landsat.tif");

fn arpent(folder: &Folder, arguments: &[&str]) -> Output {
    Command::new(ARPENT).current_dir(folder.root()).args(arguments).output().unwrap()
}

#[track_caller]
fn assert_fails(output: Output, status: i32, words: &str) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(status) && message.contains(words),
        "{}: {message}",
        output.status
    );
    assert!(output.stdout.is_empty());
}

#[test]
fn the_summary_goes_to_standard_output_and_messages_to_standard_error() {
    let folder = folder();
    let output =
        arpent(&folder, &["segment", IMAGE, "-o", "labels.tif", "--scale", "20,60", "--json"]);
    let summary: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(
        (summary["levels"].as_array().unwrap().len(), &summary["outputs"]["output"][0]),
        (2, &"labels.tif".into())
    );
    assert!(String::from_utf8_lossy(&output.stderr).contains("median size"));
    let quiet =
        arpent(&folder, &["polygonize", "labels.tif", IMAGE, "--polygons", "p.gpkg", "--quiet"]);
    assert!(quiet.status.success() && quiet.stdout.is_empty() && quiet.stderr.is_empty());
    assert_eq!(folder.names(), ["labels.tif", "p.gpkg"]);
}

#[test]
fn a_wrong_call_exits_with_2_and_a_failure_with_1() {
    let folder = folder();
    let segment =
        |more: &[&str]| arpent(&folder, &[&["segment", IMAGE, "-o", "out.tif"], more].concat());
    assert_fails(segment(&["--scal", "3"]), 2, "--scale");
    assert_fails(segment(&["--scale", "-3"]), 2, "more than 0");
    assert_fails(segment(&["--scale", "30,5"]), 2, "must rise");
    assert_fails(segment(&["--shape", "0,5"]), 2, "--shape");
    assert_fails(segment(&["--index", "nvdi"]), 2, "did you mean 'ndvi'");
    assert_fails(segment(&["--memory", "2"]), 2, "such as 512M or 2G");
    assert_fails(arpent(&folder, &["segment", IMAGE]), 2, "nothing would be written");
    assert_fails(segment(&["--extent", "-10,-10,0,0"]), 1, "does not overlap");
    assert_fails(segment(&["--mask", "none.gpkg"]), 1, "cannot read none.gpkg");
    assert!(folder.names().is_empty());
}

#[test]
fn every_example_is_a_call_that_lacks_only_its_files() {
    let folder = folder();
    for tool in arpent::tools::all() {
        let example = tool.example();
        assert!(
            program(ARPENT, &[tool.name, "--help"])
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .contains(&example)
        );
        assert_fails(
            arpent(&folder, &example.split(' ').skip(1).collect::<Vec<_>>()),
            1,
            "cannot read",
        );
    }
}

#[test]
fn the_reference_page_is_current() {
    let page = program(ARPENT, &["describe", "--markdown"]);
    let committed = std::fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/tools.md"));
    assert!(page == committed.unwrap(), "run: make generated");
}

#[test]
fn a_full_disk_is_noticed_and_the_older_output_stays() {
    let folder = folder();
    for (option, name) in [
        ("-o", "out.tif"),
        ("--polygons", "out.gpkg"),
        ("--polygons", "out.geojson"),
        ("--polygons", "out.shp"),
    ] {
        assert!(
            arpent(&folder, &["segment", IMAGE, "--scale", "900", option, name]).status.success()
        );
        let before = (folder.names(), std::fs::read(folder.path(name)).unwrap());
        // A limit on the size of files fails a write just as a full disk does.
        let script = r#"trap '' XFSZ; ulimit -f 100; exec "$@""#;
        let call = [
            "-c",
            script,
            "sh",
            ARPENT,
            "segment",
            IMAGE,
            "--scale",
            "5",
            "--overwrite",
            option,
            name,
        ];
        assert_fails(
            Command::new("sh").current_dir(folder.root()).args(call).output().unwrap(),
            1,
            "cannot write",
        );
        assert!(before == (folder.names(), std::fs::read(folder.path(name)).unwrap()), "{name}");
    }
}

/// A job that takes minutes, once it has begun its output.
fn start_long_job(folder: &Folder) -> Child {
    write(&folder.path("image.tif"), &Grid::plain(300, 300), &landscape(300, 300, 1, 1));
    let call = ["segment", "image.tif", "--cell", "0.01", "--threads", "1", "-o", "out.tif"];
    let child = Command::new(ARPENT)
        .current_dir(folder.root())
        .args(call)
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let begun =
        || folder.names().iter().any(|name| folder.root().join(name).join(".lock").exists());
    assert!((0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        begun()
    }));
    child
}

#[test]
fn a_signal_cancels_and_leaves_nothing() {
    let folder = folder();
    let child = start_long_job(&folder);
    program("sh", &["-c", &format!("kill -TERM {}", child.id())]);
    assert_fails(child.wait_with_output().unwrap(), 1, "cancelled");
    assert_eq!(folder.names(), ["image.tif"]);
}

#[test]
fn what_a_kill_leaves_is_hidden_and_goes_with_the_next_job() {
    let folder = folder();
    let mut child = start_long_job(&folder);
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(folder.names().iter().all(|name| name.starts_with('.') || name == "image.tif"));
    assert!(arpent(&folder, &["segment", "image.tif", "-o", "out.tif"]).status.success());
    assert_eq!(folder.names(), ["image.tif", "out.tif"]);
}
