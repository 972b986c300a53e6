//! Hexagon geometry, in integers.

/// A hexagon, or a move between two, in axial coordinates: `q` grows eastward and `r` down the rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Hex {
    pub q: i32,
    pub r: i32,
}

impl Hex {
    /// The moves to the six neighbours, anticlockwise from east. A facing is an index into this array.
    #[doc(hidden)]
    pub const DIRECTIONS: [Self; 6] = [
        Self { q: 1, r: 0 },
        Self { q: 1, r: -1 },
        Self { q: 0, r: -1 },
        Self { q: -1, r: 0 },
        Self { q: -1, r: 1 },
        Self { q: 0, r: 1 },
    ];

    pub(crate) const DIRECTION_NAMES: [&str; 6] =
        ["east", "north-east", "north-west", "west", "south-west", "south-east"];

    /// The hexagon in column `x` of row `y`, where odd rows sit half a cell to the right.
    #[must_use]
    pub fn from_offset(x: usize, y: usize) -> Self {
        Self { q: x as i32 - (y / 2) as i32, r: y as i32 }
    }

    /// The column and the row of this hexagon: the inverse of `from_offset`.
    #[doc(hidden)]
    #[must_use]
    pub fn to_offset(self) -> (i32, i32) {
        (self.q + self.r.div_euclid(2), self.r)
    }

    /// The length of this move, in steps between neighbouring hexagons.
    #[inline]
    #[must_use]
    pub fn length(self) -> u32 {
        self.q.unsigned_abs().max(self.r.unsigned_abs()).max((self.q + self.r).unsigned_abs())
    }

    /// This move, turned anticlockwise by `sixths` times 60°.
    pub(crate) fn turned(self, sixths: usize) -> Self {
        (0..sixths % 6).fold(self, |Self { q, r }, _| Self { q: q + r, r: -q })
    }

    /// This move as seen by someone who faces the direction `facing`: how many half cells it goes ahead, and how many
    /// rows to the right.
    #[inline]
    pub(crate) fn bearing(self, facing: usize) -> [i32; 2] {
        let axes = [self.q, -self.r, -self.q - self.r, -self.q, self.r, self.q + self.r];
        let (q, r) = (axes[facing % 6], axes[(facing + 4) % 6]);
        [2 * q + r, r]
    }

    /// The move that has this bearing for someone who faces `facing`: the inverse of `bearing`.
    #[doc(hidden)]
    #[must_use]
    pub fn from_bearing([ahead, right]: [i32; 2], facing: usize) -> Self {
        Self { q: (ahead - right) / 2, r: right }.turned(facing)
    }

    /// Every move of up to `radius` steps, nearest first. Each ring starts at `facing` and runs anticlockwise.
    pub(crate) fn spiral(radius: u32, facing: usize) -> impl Iterator<Item = Self> {
        let ring = move |far: i32| {
            (0..6).flat_map(move |side| {
                (0..far).map(move |along| Self { q: far, r: -along }.turned(side + facing))
            })
        };
        std::iter::once(Self::default()).chain((1..=radius as i32).flat_map(ring))
    }

    /// The hexagons strictly between the origin and this one, as two lists. They differ only where the line runs along
    /// an edge between two hexagons: there each list takes one side, so the result is the same from either end.
    pub(crate) fn lines(self) -> [Vec<Self>; 2] {
        let steps = self.length() as i32;
        let in_first_sixth = |sixths: &usize| {
            let Self { q, r } = self.turned(6 - sixths);
            q == steps && r <= 0
        };
        let sixths = (0..6).find(in_first_sixth).unwrap_or(0);
        let r = self.turned(6 - sixths).r;
        [0, 1].map(|lean| {
            (1..steps)
                .map(|q| Self { q, r: (2 * q * r + steps - lean).div_euclid(2 * steps) }.turned(sixths))
                .collect()
        })
    }
}

impl std::ops::Add for Hex {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self { q: self.q + other.q, r: self.r + other.r }
    }
}

impl std::ops::Sub for Hex {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self { q: self.q - other.q, r: self.r - other.r }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_a_chain_of_neighbours() {
        assert_eq!(Hex::spiral(10, 2).count(), 331);
        for end in Hex::spiral(12, 0).skip(1) {
            for line in end.lines() {
                let chain: Vec<Hex> = [Hex::default()].into_iter().chain(line).chain([end]).collect();
                assert!(chain.windows(2).all(|pair| (pair[1] - pair[0]).length() == 1), "{end:?}");
            }
        }
    }

    #[test]
    fn a_bearing_is_the_same_for_every_facing() {
        for facing in 0..6 {
            assert_eq!(Hex::DIRECTIONS[facing].bearing(facing), [2, 0]);
            assert!(Hex::spiral(4, 0).all(|hex| Hex::from_bearing(hex.bearing(facing), facing) == hex));
            assert!(
                Hex::spiral(4, facing)
                    .zip(Hex::spiral(4, 0))
                    .all(|(turned, plain)| turned.bearing(facing) == plain.bearing(0))
            );
        }
    }
}
