//! What a band means.

use rustc_hash::FxHashSet;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Band {
    /// Empty if the band has none.
    pub name: String,
    pub unit: String,
    pub role: Option<Role>,
    /// The legend of a class band.
    pub classes: Vec<Class>,
}

impl Band {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Class {
    pub code: i32,
    pub name: String,
    pub colour: [u8; 3],
}

/// The part of the spectrum that a band records.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Blue,
    Green,
    Red,
    RedEdge,
    Nir,
}

impl Role {
    pub const ALL: [Role; 5] = [Self::Blue, Self::Green, Self::Red, Self::RedEdge, Self::Nir];

    pub fn name(self) -> &'static str {
        ["blue", "green", "red", "rededge", "nir"][self as usize]
    }

    /// The role that a band's description or a user's word names, in any case or spacing.
    pub fn from_name(name: &str) -> Option<Self> {
        let mut word = name.to_lowercase();
        word.retain(|letter| letter.is_alphabetic());
        let word = if word == "nearinfrared" { "nir" } else { &word };
        Self::ALL.into_iter().find(|role| role.name() == word)
    }
}

/// Lower-case words joined by underscores, which any format takes as a column's name.
pub fn plain_name(name: &str) -> String {
    let words = name.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_").to_lowercase()
}

/// The bands' own names, or their numbers if two would be alike or one is `taken`.
pub fn column_names(bands: &[Band], mut taken: FxHashSet<String>) -> Vec<String> {
    let numbers = (1..=bands.len()).map(|number| number.to_string());
    let name = |(band, number): (&Band, String)| {
        Some(plain_name(&band.name)).filter(|name| !name.is_empty()).unwrap_or(number)
    };
    let names: Vec<_> = bands.iter().zip(numbers.clone()).map(name).collect();
    if names.iter().all(|name| taken.insert(name.clone())) { names } else { numbers.collect() }
}
