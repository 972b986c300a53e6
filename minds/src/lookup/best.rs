//! A branch-free argmax over the legal actions, which returns all ties.

use fearless_simd::f32x4;
use fearless_simd::prelude::*;
use hexgym_env::Mask;

/// [`best`] is quickest on rows padded to a multiple of this length. The padding may hold any values. This constant is
/// tuned for speed, and may change between releases.
pub const ROW_ALIGNMENT: usize = 8;

/// Indexed by four bits of a legal mask, gives what to add to those actions' values: 0 if legal, and −∞ if not.
static HANDICAPS: [[f32; 4]; 16] = {
    let mut table = [[f32::NEG_INFINITY; 4]; 16];
    let mut index = 0;
    while index < 16 * 4 {
        if (index / 4) >> (index % 4) & 1 == 1 {
            table[index / 4][index % 4] = 0.0;
        }
        index += 1;
    }
    table
};

/// The highest value of any legal action, and the set of legal actions that tie for it.
#[inline(always)]
#[must_use]
pub fn best(values: &[f32], legal: Mask) -> (f32, Mask) {
    match <&[f32; ROW_ALIGNMENT]>::try_from(values) {
        Ok(short) => best_of(short, legal),
        Err(_) => best_of_long(values, legal),
    }
}

fn best_of_long(values: &[f32], legal: Mask) -> (f32, Mask) {
    if values.len().is_multiple_of(4) {
        return best_of(values, legal);
    }
    let mut padded = [0.0; Mask::CAPACITY];
    padded[..values.len()].copy_from_slice(values);
    best_of(&padded[..values.len().next_multiple_of(4)], legal)
}

#[inline(always)]
fn best_of(values: &[f32], legal: Mask) -> (f32, Mask) {
    let (simd, fours) = (hexgym_env::simd::baseline(), values.as_chunks::<4>().0);
    let mut highest = f32x4::splat(simd, f32::NEG_INFINITY);
    for (four, first) in fours.iter().zip((0..).step_by(4)) {
        let handicap = f32x4::load_array_ref(simd, &HANDICAPS[(legal.bits() >> first) as usize % 16]);
        highest = highest.max(f32x4::load_array_ref(simd, four) + handicap);
    }
    let (highest, mut ties) = (highest.reduce_max(), 0);
    for (four, first) in fours.iter().zip((0..).step_by(4)) {
        ties |= f32x4::load_array_ref(simd, four).simd_ge(highest).to_bitmask() << first;
    }
    (highest, Mask::from_bits(ties) & legal)
}

#[cfg(test)]
mod tests {
    use super::*;
    use hexgym_env::Seed;

    #[test]
    fn it_agrees_with_a_plain_search_at_every_width() {
        let mut rng = Seed::new(5).rng();
        for width in (1..=Mask::CAPACITY).cycle().take(6400) {
            let values: Vec<f32> =
                (0..width).map(|_| [f32::NEG_INFINITY, -1.0, 0.0, 0.5][rng.below(4)]).collect();
            let legal = (Mask::from_bits(rng.word()) & Mask::first(width)).with(rng.below(width), true);
            let highest = legal.iter().map(|action| values[action]).fold(f32::NEG_INFINITY, f32::max);
            let ties = legal.iter().filter(|&action| values[action] == highest).collect();
            assert_eq!(best(&values, legal), (highest, ties));
        }
    }
}
