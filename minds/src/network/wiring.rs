//! How a network's inputs and outputs map to one role's senses and actions. The mapping does not depend on the
//! weights, so a search's candidates share it.

use super::lanes::Readings;
use super::{Input, Network};
use hexgym_env::input::{InputError, Result};
use hexgym_env::{Action, Axis, Bins, Role, SenseKind, Spec};
use std::sync::{Arc, OnceLock};

/// A sense that is always 0 in its game has an observation scale above this. Training never saw that input
/// vary, so the network ignores it in a game where it does.
const UNTRAINED_SCALE: f32 = 1e37;

/// A network's mapping to one role. It reorders the inputs so that the numeric ones come before the binned ones.
pub(super) struct Wiring {
    pub role: Role,
    /// For each row of the reordered first layer, its index as the network stores it.
    pub rows: Vec<usize>,
    /// For each reordered input, the index of its sense in the role.
    pub senses: Vec<usize>,
    /// The centre of each numeric input. `scales` has the matching scales.
    pub centres: Vec<f32>,
    pub scales: Vec<f32>,
    /// The bins of each binned input.
    pub binned: Vec<Binned>,
    /// For each output, the index of its action, or `None` if the role lacks that action.
    pub actions: Vec<Option<Action>>,
    /// The lookup tables for playing many duels at once, if the senses allow them.
    pub readings: Option<Readings>,
}

/// Maps a binned sense's value to the row of the first layer that it activates.
pub(super) enum Binned {
    /// The first bin's row, and the lower edge of each later bin.
    Edges(usize, Vec<f32>),
    /// The row for each of the category's values in this game, if the network knows that value.
    Names(Vec<Option<usize>>),
}

impl Binned {
    #[inline(always)]
    pub fn row(&self, value: f32) -> Option<usize> {
        match self {
            Self::Edges(first, edges) => Some(first + edges.iter().filter(|&&edge| edge <= value).count()),
            Self::Names(rows) => rows.get(value as usize).copied().flatten(),
        }
    }
}

impl Wiring {
    pub fn new(network: &Network, spec: &Spec, role: &Role) -> Result<Self> {
        network.origin.check_names(spec, role, network.inputs.iter().map(Input::sense), &network.actions)?;
        crate::missing::check_spelling(role, network.axes())?;
        let (mut inputs, mut first) = (Vec::new(), 0);
        for input in network.inputs.iter() {
            inputs.push((input, first..first + input.width()));
            first += input.width();
        }
        inputs.sort_by_key(|(input, _)| matches!(input, Input::Binned(_)));
        let (mut senses, mut centres, mut scales, mut binned, mut row) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new(), 0);
        for (input, _) in &inputs {
            let sense = role.sense(input.sense()).expect("the names were checked");
            match (input, &role.senses[sense].kind) {
                (Input::Binned(Axis { bins: Bins::Names(known), .. }), SenseKind::Category(names)) => {
                    let row_of = |name| Some(row + known.iter().position(|known| known == name)?);
                    binned.push(Binned::Names(names.iter().map(row_of).collect()));
                }
                (Input::Binned(Axis { bins: Bins::Names(_), .. }), _) | (_, SenseKind::Category(_)) => {
                    return Err(InputError::new(format!(
                        "the input `{}` is for another kind of sense",
                        input.sense()
                    )));
                }
                (Input::Binned(Axis { bins: Bins::Edges(edges), .. }), _) => {
                    binned.push(Binned::Edges(row, edges.clone()))
                }
                (Input::Number { centre, scale, .. }, _) => {
                    centres.push(*centre);
                    scales.push(if scale.abs() < UNTRAINED_SCALE { *scale } else { 0.0 });
                }
            }
            senses.push(sense);
            row += input.width();
        }
        let read = |input: usize, value: f32| match input.checked_sub(centres.len()) {
            None => (input, (value - centres[input]) * scales[input]),
            Some(index) => binned[index].row(value).map_or((0, 0.0), |row| (row, 1.0)),
        };
        let readings = Readings::new(role, &senses, read);
        let rows = inputs.into_iter().flat_map(|(_, rows)| rows).collect();
        let actions = network.actions.iter().map(|name| role.action(name)).collect();
        Ok(Self { role: role.clone(), rows, senses, centres, scales, binned, actions, readings })
    }

    pub fn fits(&self, role: &Role) -> bool {
        let alike = |&index: &usize| {
            let own = &self.role.senses[index];
            role.senses.get(index).is_some_and(|sense| sense.name == own.name && sense.kind == own.kind)
        };
        role.actions == self.role.actions && self.senses.iter().all(alike)
    }
}

/// A cache of the first value that a network or any of its clones has needed. Comparisons of networks ignore it.
pub(super) struct Remembered<T>(Arc<OnceLock<Arc<T>>>);

impl<T> Remembered<T> {
    /// The cached value if it `fits`, and otherwise a new one.
    pub fn get(&self, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> Result<T>) -> Result<Arc<T>> {
        if let Some(known) = self.0.get().filter(|known| fits(known)) {
            return Ok(known.clone());
        }
        let made = Arc::new(make()?);
        self.0.get_or_init(|| made.clone());
        Ok(made)
    }
}

impl<T> Default for Remembered<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Clone for Remembered<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Remembered<T> {
    fn eq(&self, _other: &Self) -> bool {
        true
    }
}

impl<T> std::fmt::Debug for Remembered<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("..")
    }
}
