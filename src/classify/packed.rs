//! Stores a long array as one string of little-endian bytes: `#[serde(with = "packed")]`.

use bytemuck::Pod;
use serde::de::{Error, Visitor};
use serde::{Deserializer, Serializer};
use std::fmt;

/// `T` is made of 32-bit numbers.
pub fn serialize<T: Pod, S: Serializer>(values: &[T], out: S) -> Result<S::Ok, S::Error> {
    let words: &[u32] = bytemuck::cast_slice(values);
    out.serialize_bytes(&words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<u8>>())
}

pub fn deserialize<'a, T: Pod, D: Deserializer<'a>>(from: D) -> Result<Vec<T>, D::Error> {
    let words = from.deserialize_byte_buf(Words)?;
    let values = bytemuck::try_cast_slice(&words).map_err(|_| D::Error::custom(CUT))?;
    Ok(values.to_vec())
}

const CUT: &str = "an array ends inside a value";

struct Words;

impl Visitor<'_> for Words {
    type Value = Vec<u32>;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("an array as bytes")
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Vec<u32>, E> {
        let (words, []) = bytes.as_chunks() else { return Err(E::custom(CUT)) };
        Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect())
    }
}
