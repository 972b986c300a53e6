//! Discretises senses into the index of a table's state.

use hexgym_env::Decisions;
use hexgym_env::input::{InputError, Result, unknown};
use hexgym_env::simd::{self, Column};
use hexgym_env::{Axis, Bins, Role, SenseKind, View};

/// The most cells (states times actions) that a table may have.
const MOST_CELLS: u128 = 200_000_000;

const MOST_AXES: usize = 24;

/// 2²³. Adding a small whole number to it leaves that number in the float's low bits, which is
/// quicker than a saturating cast.
const WHOLE: f32 = 8_388_608.0;

/// A whole-number sense whose magnitude stays below this is binned by lookup table. Others are binned by binary search.
const MOST_LOOKED_UP: f32 = 4096.0;

/// A table's axes, bound to one role's senses.
#[derive(Clone, Debug)]
pub struct Grid {
    senses: Vec<usize>,
    binnings: Vec<Binning>,
    states: usize,
    in_lanes: Option<simd::Bins>,
}

/// How one sense's value contributes to the key, which is the state's index.
#[derive(Clone, Debug)]
struct Binning {
    /// The contribution of each value, starting from the sense's minimum. Empty if the sense is binned by search.
    offsets: Vec<u32>,
    /// [`WHOLE`] minus the sense's minimum.
    bias: f32,
    /// The bin edges to search for a value that is not in `offsets`.
    edges: Vec<f32>,
    stride: usize,
}

impl Grid {
    /// Binds `axes` to `role`. Fails if a sense is missing or the table would be too large.
    pub fn new(role: &Role, axes: &[Axis]) -> Result<Self> {
        let states = count_states(axes, role.actions.len())?;
        let mut grid = Self { senses: Vec::new(), binnings: Vec::new(), states, in_lanes: None };
        let mut stride = states;
        for axis in axes {
            stride /= axis.bins.count();
            let names = || role.senses.iter().map(|sense| &sense.name);
            let sense = role.sense(&axis.sense).ok_or_else(|| unknown("sense", &axis.sense, names()))?;
            let (least, most) = role.senses[sense].bounds();
            let offsets = match (&axis.bins, &role.senses[sense].kind) {
                (Bins::Names(known), SenseKind::Category(names)) => {
                    let bin = |name| known.iter().position(|known| known == name);
                    names.iter().map(|name| bin(name).map_or(states, |bin| bin * stride) as u32).collect()
                }
                (Bins::Names(_), _) | (_, SenseKind::Category(_)) => {
                    return Err(InputError::new(format!(
                        "the bins of `{}` are for another kind of sense",
                        axis.sense
                    )));
                }
                (Bins::Edges(edges), SenseKind::Flag | SenseKind::Whole(..))
                    if least.abs().max(most) < MOST_LOOKED_UP =>
                {
                    (least as i32..=most as i32)
                        .map(|value| (bin_of(edges, value as f32) * stride) as u32)
                        .collect()
                }
                (Bins::Edges(_), _) => Vec::new(),
            };
            let edges = if let Bins::Edges(edges) = &axis.bins { edges.clone() } else { Vec::new() };
            grid.senses.push(sense);
            grid.binnings.push(Binning { offsets, bias: WHOLE - least, edges, stride });
        }
        let axes = grid.senses.iter().zip(&grid.binnings);
        grid.in_lanes = simd::Bins::new(axes.map(|(&sense, axis)| (sense, &axis.offsets[..], axis.stride)));
        Ok(grid)
    }

    /// How many states there are.
    #[must_use]
    pub fn states(&self) -> usize {
        self.states
    }

    /// The index of the state that `view` is in, with the first axis the most significant. The index is at
    /// least [`states`](Self::states) if a category has a value that the axes do not list.
    #[inline(always)]
    pub fn key(&self, view: &(impl View + ?Sized)) -> usize {
        let mut values = [0.0; MOST_AXES];
        view.senses(&self.senses, &mut values[..self.senses.len()]);
        let offset = |(axis, value): (&Binning, &f32)| {
            let place = (value + axis.bias).to_bits().wrapping_sub(WHOLE.to_bits()) as usize;
            axis.offsets
                .get(place)
                .map_or_else(|| bin_of(&axis.edges, *value) * axis.stride, |&offset| offset as usize)
        };
        self.binnings.iter().zip(&values).map(offset).sum()
    }

    /// The [`key`](Self::key) of each decision in the batch.
    #[doc(hidden)]
    #[inline]
    #[must_use]
    pub fn keys(&self, decisions: &dyn Decisions) -> Column<i32> {
        if let Some((bins, columns)) = self.in_lanes.as_ref().zip(decisions.columns()) {
            return bins.keys(columns);
        }
        let mut keys = Column::default();
        decisions.look(&mut |row, view| keys[row] = self.key(view).min(self.states) as i32);
        keys
    }
}

#[inline(never)]
fn bin_of(edges: &[f32], value: f32) -> usize {
    edges.partition_point(|&edge| edge <= value)
}

/// Checks that the axes are valid and that a table over them is within the size limit. Returns the number of states.
pub(crate) fn count_states(axes: &[Axis], actions: usize) -> Result<usize> {
    if axes.len() > MOST_AXES {
        return Err(InputError::new(format!(
            "the table's state has {} senses, and the limit is {MOST_AXES}",
            axes.len()
        )));
    }
    axes.iter().try_for_each(check_bins)?;
    let states = axes.iter().fold(1u128, |states, axis| states.saturating_mul(axis.bins.count() as u128));
    let cells = states.saturating_mul(actions.max(1) as u128);
    if cells > MOST_CELLS {
        return Err(InputError::new(format!(
            "the table would have {cells} cells ({states} states by {actions} actions), and the limit is \
             {MOST_CELLS}; use fewer senses or fewer bins"
        )));
    }
    Ok(states as usize)
}

pub(crate) fn check_bins(axis: &Axis) -> Result<()> {
    let sound = match &axis.bins {
        Bins::Edges(edges) => edges.iter().all(|edge| edge.is_finite()) && edges.is_sorted_by(|a, b| a < b),
        Bins::Names(names) => !names.is_empty(),
    };
    if !sound {
        return Err(InputError::new(format!(
            "the bins of `{}` must be rising edges or a list of names",
            axis.sense
        )));
    }
    Ok(())
}
