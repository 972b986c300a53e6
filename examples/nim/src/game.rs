//! A game: two players take stones from one heap. Whoever leaves a multiple of 4 can force a win.

use hexgym::env::input::{Folder, InputError, Result};
use hexgym::env::{
    Action, Agent, AnyGame, Chance, Game, Mask, Role, Sense, SenseKind, Sink, Spec, Status, Turn,
};

pub const MOST_STONES: usize = 40;
pub const TAKES: [&str; 3] = ["one", "two", "three"];

struct Nim {
    spec: Spec,
    stones: usize,
}

#[derive(Clone, Default)]
struct Heap {
    stones: usize,
    to_move: Agent,
}

/// `stones` is what follows `nim:`.
pub fn load(stones: &str, _folder: &Folder) -> Result<AnyGame> {
    let wrong = || InputError::new(format!("a heap has 1 to {MOST_STONES} stones, not `{stones}`"));
    let stones = stones.parse().ok().filter(|stones| (1..=MOST_STONES).contains(stones)).ok_or_else(wrong)?;
    let left = Sense::new("stones", SenseKind::Whole(0, stones as i32), "the stones that are left");
    let role = Role::new("player", vec![left], TAKES.map(String::from).to_vec());
    let spec = Spec::new(&format!("nim:{stones}"), 1, &["first", "second"], role);
    Ok(AnyGame::new(Nim { spec, stones }))
}

impl Game for Nim {
    type State = Heap;

    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn new_state(&self) -> Heap {
        Heap::default()
    }

    fn reset<C: Chance + ?Sized>(&self, heap: &mut Heap, _chance: &mut C) -> Turn {
        *heap = Heap { stones: self.stones, to_move: 0 };
        Turn::new(0, Status::Running)
    }

    fn step<C: Chance + ?Sized, S: Sink + ?Sized>(
        &self,
        heap: &mut Heap,
        actions: &[Action],
        _chance: &mut C,
        _sink: &mut S,
    ) -> Turn {
        heap.stones -= actions[heap.to_move] + 1;
        heap.to_move = 1 - heap.to_move;
        Turn::new(1, if heap.stones == 0 { Status::Ended } else { Status::Running })
    }

    fn due<'a>(&'a self, heap: &'a Heap) -> &'a [Agent] {
        if heap.stones == 0 { &[] } else { &[[0], [1]][heap.to_move] }
    }

    fn legal(&self, heap: &Heap, _agent: Agent) -> Mask {
        Mask::first(heap.stones.min(TAKES.len()))
    }

    fn sense(&self, heap: &Heap, _agent: Agent, _sense: usize) -> f32 {
        heap.stones as f32
    }

    fn rewards<'a>(&'a self, heap: &'a Heap) -> &'a [f32] {
        if heap.stones == 0 { &[[-1.0, 1.0], [1.0, -1.0]][heap.to_move] } else { &[] }
    }

    // These two are optional. With them, `solve`, `optimal` and the exact columns work.
    fn key(&self, heap: &Heap) -> Option<u128> {
        Some((2 * heap.stones + heap.to_move) as u128)
    }

    fn restore(&self, heap: &mut Heap, key: u128) {
        *heap = Heap { stones: key as usize / 2, to_move: key as usize % 2 };
    }

    fn draw(&self, heap: &Heap) -> String {
        "o".repeat(heap.stones) + "\n"
    }
}
