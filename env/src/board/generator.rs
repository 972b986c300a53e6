//! Random maps: terrain that is scattered over open ground, and never cuts that ground in two.

use super::{Hex, MOST_SIDE, Map, Palette, Travel};
use crate::Rng;
use crate::input::{Node, Result};
use std::ops::RangeInclusive;

const KEYS: &[&str] = &["width", "height", "count", "ground", "terrain", "clumping", "mirror", "keep_clear"];
/// A terrain is given up after this many failed placements for each cell of the map.
const TRIES_FOR_A_CELL: usize = 20;

/// A `[map.generate]` table.
pub(crate) struct Generator<'a> {
    table: &'a Node,
    palette: &'a Palette,
    pub widths: RangeInclusive<usize>,
    pub heights: RangeInclusive<usize>,
    ground: u8,
    scattered: Vec<Scattered<'a>>,
    /// The percent chance that a cell is placed beside the one before.
    clumping: usize,
    /// Whether the map is the same after a half turn.
    mirror: bool,
}

/// One terrain, and the percent of a map's cells that it covers.
struct Scattered<'a> {
    key: &'a Node,
    terrain: u8,
    percents: RangeInclusive<usize>,
}

/// A map that is being generated.
struct Canvas {
    width: usize,
    cells: Vec<u8>,
    /// For each cell, whether it is plain ground that may still be covered.
    free: Vec<bool>,
    /// For each cell, whether everyone who can enter the ground can enter it.
    open: Vec<bool>,
}

fn draw(range: &RangeInclusive<usize>, rng: &mut Rng) -> usize {
    range.start() + rng.below(range.end() - range.start() + 1)
}

impl<'a> Generator<'a> {
    pub fn read(table: &'a Node, palette: &'a Palette) -> Result<Self> {
        table.only(KEYS)?;
        let side = |key| table.need(key)?.span(|node| node.whole(2..=MOST_SIDE));
        let (widths, heights) = (side("width")?, side("height")?);
        let mirror = table.read_or("mirror", true, Node::flag)?;
        if mirror && (heights.start() % 2 == 1 || heights.end() % 2 == 1) {
            return Err(table.need("height")?.error(
                "a mirrored map is the same after a half turn, which takes an even number of rows; \
                 give an even height, or `mirror = false`",
            ));
        }
        let ground = palette
            .find(table.read_or("ground", "grass", Node::text)?, table.get("ground").unwrap_or(table))?;
        let scatter = |key: &'a Node| {
            let percents = key.span(|node| Ok(node.percent()? as usize))?;
            Ok(Scattered { key, terrain: palette.find(key.key(), key)?, percents })
        };
        let scattered: Vec<Scattered> =
            table.need("terrain")?.entries()?.iter().map(scatter).collect::<Result<_>>()?;
        let total: usize = scattered.iter().map(|own| own.percents.end()).sum();
        if total > 100 {
            return Err(table.need("terrain")?.error(format!("these percents add up to {total}")));
        }
        let clumping = table.read_or("clumping", 50, Node::percent)? as usize;
        Ok(Self { table, palette, widths, heights, ground, scattered, clumping, mirror })
    }

    /// Draws a map's size, and returns it as plain ground.
    pub fn blank(&self, rng: &mut Rng) -> Map {
        let (width, height) = (draw(&self.widths, rng), draw(&self.heights, rng));
        let odd_row = usize::from(self.mirror) * (height % 2);
        // An odd height goes up or down at random, and stays in the range because both ends are even.
        let height = height + 2 * odd_row * rng.below(2) - odd_row;
        self.palette.paint(width, vec![self.ground; width * height])
    }

    /// Scatters the terrains over a blank map, but not on the places that are `kept_clear`.
    pub fn scatter(&self, blank: &Map, kept_clear: &[[usize; 2]], rng: &mut Rng) -> Result<Map> {
        let (width, size) = (blank.width(), blank.width() * blank.height());
        let mut canvas =
            Canvas { width, cells: vec![self.ground; size], free: vec![true; size], open: vec![true; size] };
        for &[x, y] in kept_clear {
            self.images(y * width + x, size).for_each(|cell| canvas.free[cell] = false);
        }
        let (wanted, room): (usize, _) = (
            self.scattered.iter().map(|own| own.percents.end() * size / 100).sum(),
            canvas.free.iter().filter(|&&free| free).count(),
        );
        if wanted > room {
            return Err(self.table.need("terrain")?.error(format!(
                "this may cover {wanted} of the {size} cells, and only {room} lie outside the zones that are kept clear; \
                 ask for less, or name fewer zones in `keep_clear`"
            )));
        }
        // Obstacles go first, because they need the most room.
        let (obstacles, others): (Vec<_>, Vec<_>) =
            self.scattered.iter().partition(|own| self.blocks(own.terrain));
        obstacles.into_iter().chain(others).try_for_each(|own| self.cover(&mut canvas, own, rng))?;
        Ok(self.palette.paint(width, canvas.cells))
    }

    /// A cell and, on a mirrored map, the cell that a half turn takes it to.
    fn images(&self, cell: usize, size: usize) -> impl Iterator<Item = usize> + Clone + use<> {
        [cell].into_iter().chain(self.mirror.then_some(size - 1 - cell))
    }

    /// Whether a terrain stops anyone who can enter the ground.
    fn blocks(&self, terrain: u8) -> bool {
        let [ground, terrain] = [self.ground, terrain].map(|index| self.palette.terrain(index));
        Travel::ALL.into_iter().any(|travel| ground.admits(travel) && !terrain.admits(travel))
    }

    fn cover(&self, canvas: &mut Canvas, own: &Scattered, rng: &mut Rng) -> Result<()> {
        let (size, blocks) = (canvas.cells.len(), self.blocks(own.terrain));
        let (at_once, wanted) = (1 + usize::from(self.mirror), draw(&own.percents, rng) * size / 100);
        let (mut placed, mut failures, mut last) = (0, 0, None);
        while placed + at_once <= wanted {
            let beside = last
                .filter(|_| rng.below(100) < self.clumping)
                .and_then(|last| canvas.step(last, rng.below(6)));
            let cell = beside.unwrap_or_else(|| rng.below(size));
            let images = self.images(cell, size);
            if canvas.free[cell] && (!blocks || canvas.close(images.clone())) {
                images.for_each(|cell| (canvas.cells[cell], canvas.free[cell]) = (own.terrain, false));
                (placed, last) = (placed + at_once, Some(cell));
                continue;
            }
            failures += 1;
            // A clump that is hemmed in would never grow.
            last = last.filter(|_| failures % 6 != 0);
            if failures > TRIES_FOR_A_CELL * size {
                return Err(own.key.error(format!(
                    "only {placed} of these {wanted} cells fit, since the open ground must stay connected; ask for less"
                )));
            }
        }
        Ok(())
    }
}

impl Canvas {
    fn step(&self, cell: usize, direction: usize) -> Option<usize> {
        let (from, step) =
            (Hex::from_offset(cell % self.width, cell / self.width), Hex::DIRECTIONS[direction]);
        let (x, y) = Hex { q: from.q + step.q, r: from.r + step.r }.to_offset();
        let (x, y) = (usize::try_from(x).ok()?, usize::try_from(y).ok()?);
        Some(y * self.width + x).filter(|&next| x < self.width && next < self.cells.len())
    }

    /// Closes all of `cells` and returns true, or closes none if that might disconnect the open ground. A cell is safe
    /// to close if its open neighbours form one arc, because any path through it can then go round it.
    fn close(&mut self, cells: impl Iterator<Item = usize> + Clone) -> bool {
        let is_safe = cells.clone().all(|cell| {
            let open: [bool; 6] =
                std::array::from_fn(|way| self.step(cell, way).is_some_and(|next| self.open[next]));
            self.open[cell] = false;
            open.contains(&true) && (0..6).filter(|&way| open[way] && !open[(way + 1) % 6]).count() <= 1
        });
        cells.for_each(|cell| self.open[cell] = !is_safe);
        is_safe
    }
}
