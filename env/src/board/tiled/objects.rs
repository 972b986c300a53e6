//! The cells that an object covers.

use super::layers::FLAGS;
use super::layout::Layout;
use super::tilesets::{Tilesets, anchor};
use super::xml::{Element, with_root};
use crate::input::Result;

const MOST_CORNERS: usize = 1000;

pub(super) struct Object {
    pub name: Option<String>,
    origin: [f64; 2],
    /// The sine and the cosine of its rotation.
    turn: (f64, f64),
    /// From the origin, before the rotation. An ellipse has those of its box.
    corners: Vec<[f64; 2]>,
    shape: Shape,
}

enum Shape {
    Polygon,
    Ellipse,
    Line,
}

impl Object {
    pub fn read(own: Element, tilesets: &Tilesets) -> Result<Self> {
        let Some(template) = own.linked("template", "template")? else {
            return Self::from_parts(own, &[own], tilesets);
        };
        with_root(&template, "template", |root| {
            Self::from_parts(own, &[own, root.children("object").next().unwrap_or(own)], tilesets)
        })
    }

    /// Each attribute comes from the first of `parts` that has it.
    fn from_parts(own: Element, parts: &[Element], tilesets: &Tilesets) -> Result<Self> {
        let number =
            |key| parts.iter().find_map(|part| part.number::<f64>(key).transpose()).unwrap_or(Ok(0.0));
        let shape = |name| parts.iter().find_map(|part| part.children(name).next());
        let shift =
            |key| own.ancestors().map(|outer| Ok(outer.number(key)?.unwrap_or(0.0))).sum::<Result<f64>>();
        let (width, height) = (number("width")?, number("height")?);
        // A template's ids are of its own tilesets.
        let tile = own.number::<u32>("gid")?.map(|id| id & !FLAGS);
        let [across, down] = match tile.and_then(|id| tilesets.anchors.range(..=id).next_back()) {
            Some((_, anchor)) => *anchor,
            None if parts.iter().any(|part| part.get("gid").is_some()) => anchor(None),
            None => [0.0; 2],
        };
        let (left, top) = (-across * width, -down * height);
        let corners = match shape("polygon").or(shape("polyline")) {
            Some(outline) => read_corners(outline)?,
            None => {
                vec![[left, top], [left + width, top], [left + width, top + height], [left, top + height]]
            }
        };
        let name = parts
            .iter()
            .find_map(|part| part.get("name"))
            .or_else(|| parts.iter().find_map(|part| part.class()))
            .or_else(|| Some(tilesets.classes.get(&tile?)?));
        Ok(Self {
            name: name.map(str::to_owned),
            origin: [number("x")? + shift("offsetx")?, number("y")? + shift("offsety")?],
            turn: libm::sincos(number("rotation")?.to_radians()),
            corners,
            shape: match (shape("ellipse"), shape("polyline")) {
                (Some(_), _) => Shape::Ellipse,
                (_, Some(_)) => Shape::Line,
                _ => Shape::Polygon,
            },
        })
    }

    /// The cells from `least` to `most` whose middles are inside it or, if none is, the one nearest its own middle.
    /// `None` if that would take more tests of a cell against a corner than `allowed`, which it lowers.
    pub fn cells(
        &self,
        layout: &Layout,
        [least, most]: [[i32; 2]; 2],
        allowed: &mut usize,
    ) -> Option<Vec<[i32; 2]>> {
        let ((sin, cos), [left, top]) = (self.turn, self.origin);
        let pixels: Vec<[f64; 2]> =
            self.corners.iter().map(|[x, y]| [left + x * cos - y * sin, top + x * sin + y * cos]).collect();
        let [columns, rows] = [0, 1].map(|axis| {
            let along = || pixels.iter().map(|&pixel| layout.near(pixel)[axis]);
            let (first, last) = (along().min().unwrap_or(0), along().max().unwrap_or(0));
            first.saturating_sub(1).max(least[axis])..=last.saturating_add(1).min(most[axis])
        });
        *allowed = allowed.checked_sub(columns.clone().count() * rows.clone().count() * pixels.len())?;
        let around = || rows.clone().flat_map(|y| columns.clone().map(move |x| [x, y]));
        let unturned =
            |[x, y]: [f64; 2]| [(x - left) * cos + (y - top) * sin, (y - top) * cos - (x - left) * sin];
        let inside: Vec<[i32; 2]> =
            around().filter(|&cell| self.holds(unturned(layout.middle(cell)), layout.radius())).collect();
        if !inside.is_empty() {
            return Some(inside);
        }
        let middle =
            [0, 1].map(|axis| pixels.iter().map(|pixel| pixel[axis]).sum::<f64>() / pixels.len() as f64);
        let away = |&cell: &[i32; 2]| {
            libm::hypot(layout.middle(cell)[0] - middle[0], layout.middle(cell)[1] - middle[1])
        };
        Some(around().min_by(|a, b| away(a).total_cmp(&away(b))).into_iter().collect())
    }

    /// A line holds what is within `radius` of it.
    fn holds(&self, [x, y]: [f64; 2], radius: f64) -> bool {
        let passes = |ends: &[[f64; 2]]| {
            let ([dx, dy], [x, y]) =
                ([0, 1].map(|axis| ends[1][axis] - ends[0][axis]), [x - ends[0][0], y - ends[0][1]]);
            let share = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
            libm::hypot(x - share * dx, y - share * dy) <= radius
        };
        match (&self.shape, &self.corners[..]) {
            (Shape::Ellipse, &[_, _, [width, height], _]) => {
                return libm::hypot(2.0 * x / width - 1.0, 2.0 * y / height - 1.0) <= 1.0;
            }
            (Shape::Line, corners) => return corners.windows(2).any(passes),
            _ => {}
        }
        let edges = self.corners.iter().zip(self.corners.iter().cycle().skip(1));
        let crosses = |(a, b): &(&[f64; 2], &[f64; 2])| {
            (a[1] > y) != (b[1] > y) && x < a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0])
        };
        edges.filter(crosses).count() % 2 == 1
    }
}

fn read_corners(outline: Element) -> Result<Vec<[f64; 2]>> {
    let corner =
        |pair: &str| pair.split_once(',').and_then(|(x, y)| Some([x.parse().ok()?, y.parse().ok()?]));
    let corners: Option<Vec<_>> =
        outline.get("points").unwrap_or_default().split_whitespace().map(corner).collect();
    (corners.filter(|corners| (1..=MOST_CORNERS).contains(&corners.len())))
        .ok_or_else(|| outline.error(format!("`points` must be 1 to {MOST_CORNERS} pairs of numbers")))
}
