//! Tells when two spellings are one class name.

/// Latin letters, each with its accented forms.
const ACCENTED: [&str; 19] = [
    "aàáâãäåāăą",
    "cçćĉċč",
    "dďđ",
    "eèéêëēĕėęě",
    "gĝğġģ",
    "hĥħ",
    "iìíîïĩīĭįı",
    "jĵ",
    "kķ",
    "lĺļľł",
    "nñńņň",
    "oòóôõöøōŏő",
    "rŕŗř",
    "sśŝşšș",
    "tţťț",
    "uùúûüũūŭůűų",
    "wŵ",
    "yýÿŷ",
    "zźżž",
];

/// `name` without stray or invisible spaces.
pub fn tidy(name: &str) -> String {
    name.replace(['\u{feff}', '\u{200b}'], "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What spellings of one name share, whatever their case, spaces and accents.
pub fn key(name: &str) -> String {
    let bare = |letter: char| {
        let forms = ACCENTED.iter().find(|forms| !letter.is_ascii() && forms.contains(letter));
        forms.and_then(|forms| forms.chars().next()).unwrap_or(letter)
    };
    // Some systems store an accent as a character of its own.
    let is_accent = |letter: &char| ('\u{300}'..='\u{36f}').contains(letter);
    tidy(name).to_lowercase().chars().filter(|letter| !is_accent(letter)).map(bare).collect()
}
