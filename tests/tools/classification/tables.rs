//! `train`, `predict` and `select-features` on tables that have a class column.

use super::blobs;
use crate::common::{Call, Folder, call, folder};
use serde_json::json;
use std::fs::{read_to_string, write};

/// 90 rows with the columns id, a to d, x, site and class.
fn csv(names: [&str; 3]) -> String {
    let line = |(row, values): (usize, ndarray::ArrayView1<f32>)| {
        let values = Vec::from_iter(values.iter().map(|value| format!("{value:.4}"))).join(",");
        format!("{},{values},{row},s{},{}\n", row + 1, row % 12, names[row % 3])
    };
    let lines: String =
        blobs(90, 4, 2.0, 1).features.rows().into_iter().enumerate().map(line).collect();
    format!("id,a,b,c,d,x,site,class\n{lines}")
}

fn on(tool: &'static str, folder: &Folder, text: &str) -> Call {
    let path = folder.path(&format!("table {}.csv", folder.names().len()));
    write(&path, text).unwrap();
    call(tool).with("input", path)
}

#[test]
fn a_model_trained_on_one_table_classifies_another() {
    let folder = folder();
    let text = csv(["Forêt", "<b>", "=1+1"]);
    for kind in ["forest", "svm", "mlp", "stack"] {
        let [model, report, table] =
            ["arpent", "html", "csv"].map(|end| folder.path(&format!("{kind}.{end}")));
        let train = on("train", &folder, &text)
            .with("model", kind)
            .with("epochs", 50)
            .with("group", "site");
        let summary =
            train.with("save-model", &model).with("report", &report).run().outcome.summary;
        assert_eq!(
            [&summary["features"], &summary["groups"], &summary["overall_accuracy"]],
            [&json!(4), &json!(12), &json!(1.0)]
        );
        let page = read_to_string(report).unwrap();
        assert!(page.contains("&lt;b&gt;") && !page.contains("<b>"));

        let other = "d,c,b,a,class\n0.5,0.5,0.5,2.5,old\n,0.5,2.5,0.5,\n,,,,\n0.5,2.5,0.5,0.5,\n";
        let done =
            on("predict", &folder, other).with("load-model", &model).with("table", &table).run();
        assert_eq!(done.outcome.summary["unclassified"], 1);
        let written = read_to_string(table).unwrap().replace('"', "");
        let lines: Vec<_> = written.lines().collect();
        assert!(
            lines[0]
                .contains("input_class,class,class_name,second_class,second_name,confidence,p_")
        );
        assert!(
            lines[1].starts_with("old,3,Forêt,") && lines[2].starts_with(",1,<b>,"),
            "{written}"
        );
        assert!(lines[3].starts_with(",,,") && !written.contains(",=1+1"), "{written}");
    }
}

#[test]
fn a_kept_model_gives_the_users_codes_and_ranked_probabilities() {
    let (folder, text) = (folder(), csv(["30", "10", "20"]));
    let model = on("train", &folder, &text)
        .with("model", "svm")
        .keep("save-model")
        .run()
        .outcome
        .outputs["save_model"][0]
        .clone();
    let rows =
        on("predict", &folder, &text).arg("load-model", model).keep("table").run().rows("table", 0);
    let [class, second, confidence] =
        ["class", "second_class", "confidence"].map(|name| rows.numbers(name));
    for row in 0..90 {
        let chance = |code: f64| rows.numbers(&format!("p_{code}"))[row];
        assert_eq!(
            (class[row], chance(class[row])),
            ([30.0, 10.0, 20.0][row % 3], confidence[row])
        );
        assert!(chance(second[row]) >= chance(60.0 - class[row] - second[row]));
    }
}

#[test]
fn a_spreadsheets_csv_gives_the_same_model() {
    let (folder, clean) = (folder(), csv(["oak", "elm", "ash"]));
    let model = |text: &str, name: &str| {
        on("train", &folder, text).with("save-model", folder.path(name)).run();
        std::fs::read(folder.path(name)).unwrap()
    };
    let foreign =
        format!("\u{feff}{}", clean.replace(',', ";").replace('.', ",").replace('\n', "\r\n"));
    assert!(model(&clean, "a.arpent") == model(&foreign.replacen("oak", " OAK", 2), "b.arpent"));
}

#[test]
fn scarce_classes_are_named() {
    let (folder, text) = (folder(), csv(["oak", "elm", "ash"]));
    let done = on("train", &folder, &(text + "91,9,9,9,9,0,t,yew\n92,1,1,1,1,0,u,\n"))
        .with("group", "site")
        .with("folds", 10)
        .run();
    assert_eq!([&done.outcome.summary["folds"], &done.outcome.summary["tested"]], [4, 90]);
    for words in ["4 folds instead of 10", "leaves out 'yew'", "Skipped 1 row"] {
        assert!(done.notes.iter().any(|note| note.contains(words)), "{words}: {:?}", done.notes);
    }
    let done = on("train", &folder, "a,class\n1,oak\n2,elm\n").run();
    assert!(done.outcome.summary["overall_accuracy"].is_null());
    on("train", &folder, &csv(["oak"; 3])).fails("one class only, 'oak'");
}

#[test]
fn wrong_tables_and_models_are_refused_with_the_cause() {
    let (folder, text) = (folder(), csv(["oak", "elm", "ash"]));
    let model = folder.path("m.arpent");
    let train = on("train", &folder, &text);
    train.clone().with("save-model", &model).run();
    train.clone().with("field", "clas").fails("did you mean 'class'?");
    train.with("folds", 1).fails("--folds takes 2 or more");
    on("train", &folder, "a,b\n1,2\n")
        .fails("name its class column with --field, or give --labels");
    on("train", &folder, "site,class\np,oak\nq,elm\n").fails("no column of numbers");
    on("train", &folder, &(text.clone() + "91,1,oops,1,1,0,t,oak\n"))
        .fails("line 92, column 'b': 'oops' is not a number");

    let predict = |text: &str, model: &str| on("predict", &folder, text).with("load-model", model);
    predict("a,b,nir\n1,2,3\n", &model).fails(
        "lacks 2 of the model's 4 features: c, d; it has these that the model does not know: nir",
    );
    let odd = folder.path("model.csv");
    std::fs::copy(&model, &odd).unwrap();
    predict(&text, &odd).with("table", &odd).with("overwrite", true).fails("never overwritten");
    predict(&text, &folder.path("none.arpent")).fails("cannot read");
    write(&model, &std::fs::read(&model).unwrap()[..500]).unwrap();
    predict(&text, &model).fails("m.arpent is damaged");
}

#[test]
fn the_features_that_carry_the_classes_are_selected_first() {
    let folder = folder();
    let select = on("select-features", &folder, &csv(["oak", "elm", "elm"])).with("select", 3);
    let done = select.keep("table").with("report", folder.path("r.html")).run();
    let summary = &done.outcome.summary;
    assert_eq!(
        [&summary["selected"][0]["feature"], &summary["importances"][0]["feature"]],
        ["a"; 2]
    );
    assert_eq!(done.rows("table", 0).numbers("step")[..3], [1.0, 2.0, 3.0]);
    assert!(read_to_string(folder.path("r.html")).unwrap().contains("<svg"));
}
