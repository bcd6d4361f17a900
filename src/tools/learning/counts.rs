//! The options that say how many components and classes there are, and how they are found.

use crate::job::{Error, Result};
use crate::learn::{Algorithm, Keep, Scores};
use crate::tools::declare::{Arg, Kind, Param, Value, choice};

choice!(Algorithm { HartiganWong: "hartigan-wong", Lloyd: "lloyd", MacQueen: "macqueen" });
choice!(Scores { Standard: "standard", Scaled: "scaled", Raw: "raw" });

/// Numbers of classes, rising: `19`, `3..100` or `5,19,31`.
pub struct ClassCounts(pub Vec<usize>);

impl ClassCounts {
    /// What a class raster with colours can hold.
    const MOST: usize = 254;
}

impl Value for ClassCounts {
    const KIND: Kind = Kind::Text;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        let text = String::parse(param, arg)?;
        let count = |text: &str| text.trim().parse().ok().filter(|k| (1..=Self::MOST).contains(k));
        let mut counts = Vec::new();
        for item in text.split(',') {
            let ends = ["..", "-", ":"].into_iter().find_map(|mark| item.split_once(mark));
            let (first, last) = ends.unwrap_or((item, item));
            let range = count(first).zip(count(last)).filter(|(first, last)| first <= last);
            let (first, last) = range.ok_or_else(|| {
                Error::Usage(format!(
                    "{param} takes a number from 1 to {}, or a rising range such as 3..100, not '{text}'",
                    Self::MOST
                ))
            })?;
            counts.extend(first..=last);
        }
        counts.sort_unstable();
        counts.dedup();
        Ok(Self(counts))
    }
}

/// `kaiser`, `parallel`, a count or a percentage.
pub struct ComponentRule(Keep);

impl ComponentRule {
    pub fn keep(&self, seed: u64) -> Keep {
        if let Keep::Parallel { .. } = self.0 { Keep::Parallel { seed } } else { self.0 }
    }
}

impl Value for ComponentRule {
    const KIND: Kind = Kind::Text;

    fn parse(param: &Param, arg: &Arg) -> Result<Self> {
        let text = String::parse(param, arg)?.to_lowercase();
        let keep = match (text.as_str(), text.strip_suffix('%')) {
            ("kaiser", _) => Some(Keep::Kaiser),
            ("parallel", _) => Some(Keep::Parallel { seed: 0 }),
            (_, Some(percent)) => (percent.trim().parse::<f64>().ok())
                .filter(|&percent| percent > 0.0 && percent <= 100.0)
                .map(|percent| Keep::Variance(percent / 100.0)),
            (count, None) => count.parse().ok().filter(|&count| count > 0).map(Keep::Count),
        };
        keep.map(Self).ok_or_else(|| {
            Error::Usage(format!(
                "{param} takes kaiser, parallel, a count such as 4 or a share such as 90%, not '{text}'"
            ))
        })
    }
}
