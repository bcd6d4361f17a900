//! Colours that suit the usual names of land cover.

use crate::grid::Class;
use crate::report::palette;

/// Places in the palette, and the beginnings of the words that they suit.
const CUSTOMARY: [(usize, &str); 7] = [
    (0, "water lake river sea ocean"),
    (2, "forest wood tree vegetat"),
    (5, "built building urban develop village city"),
    (6, "grass herb pasture meadow crop agricult"),
    (1, "bare soil sand sediment cleared dry"),
    (3, "hous resident suburb road"),
    (4, "wetland marsh snow ice"),
];

/// Deals the palette out anew, so that water is blue and forest green. All colours stay distinct.
pub fn recolour(legend: &mut [Class]) {
    let mut places = vec![None; legend.len()];
    for (place, stems) in CUSTOMARY {
        let suits = |name: &str| {
            let mut words = name.split(|letter: char| !letter.is_alphabetic());
            words.any(|word| stems.split(' ').any(|stem| word.starts_with(stem)))
        };
        let mut open = places.iter_mut().zip(&*legend).filter(|(place, _)| place.is_none());
        if let Some((own, _)) = open.find(|(_, class)| suits(&class.name.to_lowercase())) {
            *own = Some(place);
        }
    }
    let mut unused = (0..).filter(|&place| !places.contains(&Some(place)));
    for (class, place) in legend.iter_mut().zip(&places) {
        class.colour = palette::class(place.or_else(|| unused.next()).expect("a free place"));
    }
}
