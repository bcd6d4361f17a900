//! A model file gives back its model, or a clear error.

use super::{KINDS, accuracy, blobs, fit, settings};
use crate::common::noise;
use arpent::classify::{Kind, ModelFile, Settings};
use arpent::job::Job;
use arpent::report::palette;

fn file(kind: Kind) -> ModelFile {
    let small =
        Settings { trees: 3, hidden: vec![8], epochs: Some(60), select: Some(3), ..settings(kind) };
    ModelFile {
        features: ["a", "b", "c", "d"].map(String::from).into(),
        classes: palette::legend([(1, "forêt".into()), (5, "<b>".into()), (9, "=1+1".into())]),
        recipe: serde_json::json!({"scales": [30, 80]}),
        model: fit(&blobs(30, 4, 2.0, 1), &small),
    }
}

fn refusal(bytes: &[u8]) -> String {
    ModelFile::from_bytes(bytes, "m.arpent").unwrap_err().to_string()
}

fn with_right_checksum(mut bytes: Vec<u8>) -> Vec<u8> {
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

#[test]
fn every_learner_comes_back_as_it_was_saved() {
    for file in KINDS.map(file) {
        assert_eq!(ModelFile::from_bytes(&file.to_bytes(), "m"), Ok(file));
    }
}

/// Never write this file again: it stands for those that users have. It holds every learner.
#[test]
fn a_file_of_the_first_format_still_opens() {
    let old = ModelFile::from_bytes(include_bytes!("format1.arpent"), "m").unwrap();
    assert_eq!((&old.classes[0].name[..], old.model.name()), ("forêt", "stack"));
    assert!(accuracy(&old.model, &blobs(90, 4, 2.0, 2)) > 0.95);
}

#[test]
fn damage_is_told_as_such() {
    let bytes = file(Kind::Forest).to_bytes();
    assert_eq!(refusal(b"II*\0 some picture"), "m.arpent is not an Arpent model");
    for at in 12..bytes.len() {
        assert!(refusal(&bytes[..at]).contains("damaged: it ends too soon"));
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert!(refusal(&flipped).starts_with("m.arpent is damaged"));
    }
}

#[test]
fn a_later_release_is_asked_for_only_when_it_is_needed() {
    let bytes = file(Kind::Forest).to_bytes();
    let changed = |mut bytes: Vec<u8>, old: &[u8], new: &[u8]| {
        let at = bytes.windows(old.len()).rposition(|part| part == old).unwrap();
        bytes[at..at + new.len()].copy_from_slice(new);
        with_right_checksum(bytes)
    };
    let format = changed(bytes.clone(), b"ARPENT\n\x01", b"ARPENT\n\x02");
    assert!(refusal(&format).contains("has model format 2"));
    let later = changed(bytes, b"\"arpent\":\"", b"\"arpent\":\"9");
    assert!(refusal(&changed(later.clone(), b"forest", b"jungle")).ends_with("use a newer Arpent"));
    assert!(ModelFile::from_bytes(&changed(later, b"\"recipe\"", b"\"future\""), "m").is_ok());
}

#[test]
fn whatever_passes_the_checks_can_be_applied() {
    let (bytes, rows, mut noise) =
        (file(Kind::Stack).to_bytes(), blobs(20, 4, 2.0, 2).features, noise(1));
    let mut refused = 0;
    Job::run(|job| {
        for at in 12..bytes.len() - 4 {
            for value in
                [bytes[at].wrapping_add(1), bytes[at].wrapping_sub(1), (noise() * 256.0) as u8]
            {
                let mut spoilt = bytes.clone();
                spoilt[at] = value;
                match ModelFile::from_bytes(&with_right_checksum(spoilt), "m") {
                    Ok(file) => assert_eq!(file.model.predict(job, rows.view())?.dim(), (20, 3)),
                    Err(_) => refused += 1,
                }
            }
        }
        Ok(())
    })
    .unwrap();
    assert!(refused > 1000);
}
