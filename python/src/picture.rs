//! A game's state as numbers, as text or as pixels.

use crate::setup::Setup;
use font8x8::legacy::BASIC_LEGACY;
use hexgym::env::scene::{Colour, Place, Scene, Stage, faction_colours, terrain_colour};
use hexgym::env::{AnyState, Game};
use numpy::ndarray::Array3;
use numpy::{PyArray1, PyArray3};
use pyo3::prelude::*;
use pyo3::types::PyString;

const BACKGROUND: Colour = [20, 23, 28];
const INK: Colour = [232, 232, 226];
const HP: Colour = [112, 214, 112];
const FP: Colour = [240, 200, 80];
/// The vertical distance between rows of hexagons, as a share of a hexagon's width.
const ROW_HEIGHT: f32 = 0.866;

pub struct Shown<'a> {
    pub setup: &'a Setup,
    pub state: &'a AnyState,
}

impl Shown<'_> {
    pub fn as_form<'py>(&self, py: Python<'py>, form: &str) -> PyResult<Bound<'py, PyAny>> {
        let Setup { game, faction, .. } = self.setup;
        Ok(match form {
            "state" => {
                let mut values = vec![0.0; game.global_state_size()];
                game.global_state(self.state, *faction, &mut values);
                PyArray1::from_vec(py, values).into_any()
            }
            "rgb_array" => {
                let Canvas(pixels) =
                    Stage::of(game, self.state).map_or_else(|| self.text(), |stage| self.board(stage));
                PyArray3::from_owned_array(py, pixels).into_any()
            }
            _ => PyString::new(py, &game.draw(self.state)).into_any(),
        })
    }

    fn board(&self, stage: Stage) -> Canvas {
        let (map, spec, scene) =
            (stage.map(), self.setup.game.spec(), Scene::of(&self.setup.game, self.state));
        let size = (960.0 / map.width().max(map.height()) as f32).clamp(4.0, 40.0);
        let middle = |[x, y]: Place| {
            [(x as f32 + 0.5 * (1 + y % 2) as f32) * size, (y as f32 * ROW_HEIGHT + 0.6) * size]
        };
        let mut canvas = Canvas::new([
            (map.width() as f32 + 0.5) * size,
            (map.height() as f32 * ROW_HEIGHT + 0.35) * size,
        ]);
        let hexagon = |[x, y]: [f32; 2]| x.abs().max(0.5 * x.abs() + ROW_HEIGHT * y.abs()) < 0.48 * size;
        map.places().for_each(|(x, y)| {
            canvas.shape(middle([x, y]), size, terrain_colour(map.terrain(x, y)), hexagon)
        });
        let colours = faction_colours(&spec.factions);
        for thing in &scene.things {
            let (radius, colour) = if thing.flag { (0.35, INK) } else { (0.2, FP) };
            canvas.shape(middle(thing.place), size, colour, |[x, y]| x.abs() + y.abs() < radius * size);
        }
        for (agent, figure) in scene.figures.iter().enumerate().filter(|(_, figure)| figure.present) {
            let (Some([x, y]), Some(body)) = (figure.place.map(middle), stage.body(agent)) else { continue };
            canvas
                .shape([x, y], size, colours[spec.agents[agent].faction], |[x, y]| x.hypot(y) < 0.33 * size);
            let share = figure.hp as f32 / spec.bodies[body].hp as f32;
            canvas.bar([x - 0.35 * size, y + 0.3 * size], [0.7 * size, 0.12 * size], share, HP);
        }
        canvas
    }

    /// Draws a game that has no board as its text, with hp and fp bars under each duellist's line.
    fn text(&self) -> Canvas {
        let (game, mut canvas) = (&self.setup.game, Canvas::new([1024.0, 192.0]));
        let (figures, mut top) = (Scene::of(game, self.state).figures, 16.0);
        let colours = faction_colours(&game.spec().factions);
        for (row, line) in game.draw(self.state).lines().enumerate() {
            canvas.write(
                [16.0, top],
                line,
                figures.get(row).and(colours.get(row)).map_or(INK, |colour| *colour),
            );
            top += 24.0;
            if let Some((figure, body)) =
                figures.get(row).and_then(|figure| Some((figure, game.spec().agents[row].body?)))
            {
                let body = &game.spec().bodies[body];
                canvas.bar([16.0, top], [992.0, 20.0], figure.hp as f32 / body.hp as f32, HP);
                canvas.bar([16.0, top + 24.0], [992.0, 10.0], figure.fp as f32 / body.fp as f32, FP);
                top += 62.0;
            }
        }
        canvas
    }
}

struct Canvas(Array3<u8>);

impl Canvas {
    /// Rounds each side up to a multiple of 16, which video encoders want.
    fn new(size: [f32; 2]) -> Self {
        let [width, height] = size.map(|side| (side as usize).next_multiple_of(16));
        Self(Array3::from_shape_fn((height, width, 3), |(.., channel)| BACKGROUND[channel]))
    }

    /// Colours the pixels of a rectangle for which `inside` holds. `inside` gets coordinates relative to the top
    /// left corner.
    fn paint(
        &mut self,
        [left, top]: [f32; 2],
        [width, height]: [f32; 2],
        colour: Colour,
        inside: impl Fn([f32; 2]) -> bool,
    ) {
        let (rows, columns, _) = self.0.dim();
        for y in top as usize..((top + height).ceil() as usize).min(rows) {
            for x in left as usize..((left + width).ceil() as usize).min(columns) {
                if inside([x as f32 + 0.5 - left, y as f32 + 0.5 - top]) {
                    (0..3).for_each(|channel| self.0[[y, x, channel]] = colour[channel]);
                }
            }
        }
    }

    /// Colours the pixels around a cell's centre for which `inside` holds. `inside` gets coordinates relative to
    /// that centre.
    fn shape(&mut self, [x, y]: [f32; 2], size: f32, colour: Colour, inside: impl Fn([f32; 2]) -> bool) {
        let reach = 0.6 * size;
        self.paint([x - reach, y - reach], [2.0 * reach; 2], colour, |[x, y]| inside([x - reach, y - reach]));
    }

    fn bar(&mut self, corner: [f32; 2], [width, height]: [f32; 2], share: f32, colour: Colour) {
        self.paint(corner, [width, height], [48, 52, 60], |_| true);
        self.paint(corner, [width, height], colour, |[x, _]| x < width * share);
    }

    fn write(&mut self, [left, top]: [f32; 2], text: &str, colour: Colour) {
        for (column, letter) in text.chars().enumerate() {
            let glyph = BASIC_LEGACY.get(letter as usize).unwrap_or(&BASIC_LEGACY[usize::from(b'?')]);
            let inked = |[x, y]: [f32; 2]| glyph[y as usize / 2] >> (x as usize / 2) & 1 == 1;
            self.paint([left + 16.0 * column as f32, top], [16.0; 2], colour, inked);
        }
    }
}
