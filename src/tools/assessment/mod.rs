mod accuracy;
mod class_map;
mod parcels;

use super::Entry;

pub const TOOLS: &[Entry] =
    &[Entry::of::<accuracy::Assess>(), Entry::of::<parcels::AssessParcels>()];
