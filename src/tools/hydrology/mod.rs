mod catchments;
mod fill;
mod flow;

use super::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<fill::Fill>(),
    Entry::of::<flow::FlowRouting>(),
    Entry::of::<catchments::Catchments>(),
];
