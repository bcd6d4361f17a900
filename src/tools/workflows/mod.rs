mod land_parcels;

use super::Entry;

pub const TOOLS: &[Entry] = &[Entry::of::<land_parcels::LandParcels>()];
