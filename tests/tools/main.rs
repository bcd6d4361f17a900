//! Tests of the tools as users call them. One program, because each costs a link.

mod common;
