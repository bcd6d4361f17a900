use super::Entry;

pub const TOOLS: &[Entry] = &[];
