//! Where Tiled puts each hexagon.

use super::xml::Element;
use crate::input::Result;

pub(super) struct Layout {
    /// The axis along which one staggered line of cells follows another: 0 (x) if the lines are columns, and 1 (y) if
    /// they are rows.
    across: usize,
    /// Which lines are shifted by half a cell: 0 for the even ones, and 1 for the odd ones.
    pushed: i32,
    /// A tile's width and height, in pixels.
    tile: [f64; 2],
    /// The pixels from one line to the next.
    pitch: f64,
    /// The pixel offset of the lowest tile layer. The methods of `Layout` measure pixels from it.
    pub origin: [f64; 2],
}

impl Layout {
    pub fn read(map: Element) -> Result<Self> {
        let orientation = map.get("orientation").unwrap_or("of no orientation");
        if orientation != "hexagonal" {
            return Err(map.error(format!("the map is {orientation}, not hexagonal")));
        }
        let pixels = |key| map.need::<u16>(key).map(f64::from);
        let (across, mut tile) =
            (usize::from(map.get("staggeraxis") != Some("x")), [pixels("tilewidth")?, pixels("tileheight")?]);
        let side: u16 = map.number("hexsidelength")?.unwrap_or(0);
        let pushed = i32::from(map.get("staggerindex") != Some("even"));
        let mut origin = [0.0; 2];
        if !map.is_version_1() {
            // Tiled halves the slanted part of a tile in integers, so an odd pixel is lost.
            let straight = |axis| if axis == across { f64::from(side) } else { 0.0 };
            tile = [0, 1].map(|axis| straight(axis) + 2.0 * ((tile[axis] - straight(axis)) / 2.0).trunc());
            origin = map.layers("layer").next().map_or(Ok(origin), Element::offset)?;
        }
        Ok(Self { across, pushed, tile, pitch: (tile[across] + f64::from(side)) / 2.0, origin })
    }

    /// The index of a cell's line, and the cell's position along that line in half cells.
    fn in_halves(&self, cell: [i32; 2]) -> [i32; 2] {
        let line = cell[self.across];
        [line, 2 * cell[1 - self.across] + i32::from(line & 1 == self.pushed)]
    }

    /// Like `in_halves`, but on the board, whose lines are always rows. A map whose lines are columns is rotated a
    /// quarter turn clockwise rather than transposed, so that it is not mirrored.
    pub fn on_board(&self, cell: [i32; 2]) -> [i32; 2] {
        let [line, along] = self.in_halves(cell);
        [line, if self.across == 1 { along } else { -along }]
    }

    /// The pixel at a cell's middle.
    pub fn middle(&self, cell: [i32; 2]) -> [f64; 2] {
        let ([line, along], mut middle) =
            (self.in_halves(cell).map(f64::from), self.tile.map(|side| side / 2.0));
        middle[self.across] += line * self.pitch;
        middle[1 - self.across] *= 1.0 + along;
        middle
    }

    /// Half the distance, in pixels, between the middles of two neighbouring cells in a line.
    pub fn radius(&self) -> f64 {
        self.tile[1 - self.across] / 2.0
    }

    /// The column and the row that a pixel is in, give or take one.
    pub fn near(&self, pixel: [f64; 2]) -> [i32; 2] {
        [0, 1].map(|axis| {
            (pixel[axis] / if axis == self.across { self.pitch } else { self.tile[axis] }).floor() as i32
        })
    }
}
