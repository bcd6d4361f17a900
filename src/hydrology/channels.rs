//! Streams and water as areas, each 4-connected, so that they can be parcels among the land's.

use super::Streams;
use super::compass::{DIRECTION, LEAVES};
use super::padded::{Padded, each_where};
use super::patches::{Contact, Patches};
use super::sets::Sets;
use crate::grid::{Band, Cell, Raster, Window};
use crate::job::{Job, Result};
use crate::objects::borders;
use std::cmp::Reverse;

pub struct Channels {
    /// First the channels, then the bodies of water; 0 on land and without data. Cheap to read.
    pub labels: Raster<u32>,
    /// The label of the link of each channel. A channel that took in short links has the largest's.
    pub links: Vec<u32>,
    pub bodies: u32,
}

impl Channels {
    pub fn is_water(&self, label: u32) -> bool {
        label as usize > self.links.len()
    }
}

const LAND: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Channel(u32),
    Water,
    Land,
}

impl Streams<'_> {
    /// Widens each link at its diagonal steps by the side cell that is lower in `dem`.
    ///
    /// No speck of fewer than `min_cells` is left. Such a channel joins another that it touches, or
    /// else goes back to the land; such a piece of land joins the water or channel around it.
    pub fn channels(&self, job: &Job, dem: &Raster<f32>, min_cells: u32) -> Result<Channels> {
        job.expect_passes(2);
        let (links, count) = (self.labels(), self.links.len() as u32);
        let draw = |_, tile| self.draw(job, dem, &links, tile);
        let patches = Patches::find(job, &dem.grid, Contact::Sides, 0.0, draw)?;
        let kind = |patch: u32| match patches.all[patch as usize].value {
            LAND => Kind::Land,
            link if link <= count => Kind::Channel(link),
            _ => Kind::Water,
        };
        let feeds = |from: u32, to: u32| self.links[from as usize - 1].downstream == to;
        let rank = |[a, b]: [u32; 2]| match (kind(a).min(kind(b)), kind(a).max(kind(b))) {
            (Kind::Channel(a), Kind::Channel(b)) => u8::from(!feeds(a, b) && !feeds(b, a)),
            (Kind::Water, _) => 2,
            (_, Kind::Land) => 3,
            _ => 4,
        };
        let mut sizes: Vec<_> = patches.all.iter().map(|patch| patch.cells).collect();
        let mut contacts = borders(job, &patches.paint(|patch| patch as u32 + 1))?;
        contacts.iter_mut().for_each(|(pair, _)| *pair = pair.map(|label| label - 1));
        contacts.retain(|(pair, _)| pair.iter().any(|&patch| sizes[patch as usize] < min_cells));
        contacts.sort_by_cached_key(|&(pair, length)| (rank(pair), Reverse(length)));
        let mut sets = Sets::new(sizes.len());
        for (pair, _) in contacts {
            let mut roots = pair.map(|patch| sets.root(patch));
            roots.sort_by_key(|&root| sizes[root as usize]);
            let [small, large] = roots;
            if small != large && sizes[small as usize] < min_cells {
                sets.attach(small, large);
                sizes[large as usize] += sizes[small as usize];
            }
        }

        let roots: Vec<_> = (0..sizes.len() as u32).map(|patch| sets.root(patch)).collect();
        let mut kept: Vec<_> = (0..sizes.len() as u32)
            .filter(|&patch| roots[patch as usize] == patch && kind(patch) != Kind::Land)
            .collect();
        kept.sort_by_key(|&patch| kind(patch));
        let (mut labels, mut links) = (vec![0; sizes.len()], Vec::new());
        for (label, &patch) in (1..).zip(&kept) {
            labels[patch as usize] = label;
            if let Kind::Channel(link) = kind(patch) {
                links.push(link);
            }
        }
        let labels = patches.paint(|patch| labels[roots[patch] as usize]);
        let bodies = (kept.len() - links.len()) as u32;
        Ok(Channels { labels: labels.with_bands(vec![Band::named("channel")]), links, bodies })
    }

    /// A tile of widened links, then water, then [`LAND`].
    fn draw(
        &self,
        job: &Job,
        dem: &Raster<f32>,
        links: &Raster<u32>,
        tile: Window,
    ) -> Result<Vec<u32>> {
        // One choice of a side cell bears on the next, so the margin is wider than a step needs.
        let padded = Padded::new(tile, 4);
        let (links, codes) = (padded.read(job, links)?, padded.read(job, &self.flow.codes)?);
        let (heights, mut drawn) = (padded.read(job, dem)?, self.water_in(job, &padded)?);
        let count = self.links.len() as u32;
        for ((drawn, &link), code) in drawn.iter_mut().zip(&links).zip(&codes) {
            let ground = if code.is_valid() { LAND } else { 0 };
            let unless_link = if *drawn == 0 { ground } else { count + *drawn };
            *drawn = if link == 0 { unless_link } else { link };
        }
        for row in padded.rows(3) {
            let widen = |x: usize| {
                let (cell, code) = (row.start + x, codes[row.start + x]);
                if code % 2 == 0 || code & LEAVES != 0 {
                    return;
                }
                let (link, next) = (links[cell], drawn[padded.next(cell, code)]);
                let sides = [1, DIRECTION].map(|turn| padded.next(cell, code + turn));
                if sides.iter().any(|&side| drawn[side] == link || drawn[side] == next) {
                    return;
                }
                let free = sides.into_iter().filter(|&side| drawn[side] == LAND);
                if let Some(side) = free.min_by(|&a, &b| heights[a].total_cmp(&heights[b])) {
                    drawn[side] = link;
                }
            };
            each_where(&links[row.clone()], |link| link != 0, widen);
        }
        Ok(padded.strip(&drawn))
    }
}
