//! The cells that an object covers.

use super::layout::Layout;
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
    ellipse: bool,
}

impl Object {
    pub fn read(own: Element) -> Result<Self> {
        let Some(template) = own.linked("template", "template")? else {
            return Self::from_parts(own, &[own]);
        };
        with_root(&template, "template", |root| {
            Self::from_parts(own, &[own, root.children("object").next().unwrap_or(own)])
        })
    }

    /// Each attribute comes from the first of `parts` that has it.
    fn from_parts(own: Element, parts: &[Element]) -> Result<Self> {
        let number =
            |key| parts.iter().find_map(|part| part.number::<f64>(key).transpose()).unwrap_or(Ok(0.0));
        let shape = |name| parts.iter().find_map(|part| part.children(name).next());
        let shift =
            |key| own.ancestors().map(|outer| Ok(outer.number(key)?.unwrap_or(0.0))).sum::<Result<f64>>();
        let (width, height) = (number("width")?, number("height")?);
        // A tile stands on its origin, and a shape hangs from it.
        let top = if parts.iter().any(|part| part.get("gid").is_some()) { -height } else { 0.0 };
        let corners = match shape("polygon").or(shape("polyline")) {
            Some(outline) => read_corners(outline)?,
            None => vec![[0.0, top], [width, top], [width, top + height], [0.0, top + height]],
        };
        let name = parts
            .iter()
            .find_map(|part| part.get("name"))
            .or_else(|| parts.iter().find_map(|part| part.class()));
        Ok(Self {
            name: name.map(str::to_owned),
            origin: [number("x")? + shift("offsetx")?, number("y")? + shift("offsety")?],
            turn: libm::sincos(number("rotation")?.to_radians()),
            corners,
            ellipse: shape("ellipse").is_some(),
        })
    }

    /// The cells from `least` to `most` whose middles are inside it or, if none is, the one nearest its own middle.
    pub fn cells(&self, layout: &Layout, [least, most]: [[i32; 2]; 2]) -> Vec<[i32; 2]> {
        let ((sin, cos), [left, top]) = (self.turn, self.origin);
        let pixels: Vec<[f64; 2]> =
            self.corners.iter().map(|[x, y]| [left + x * cos - y * sin, top + x * sin + y * cos]).collect();
        let [columns, rows] = [0, 1].map(|axis| {
            let along = || pixels.iter().map(|&pixel| layout.near(pixel)[axis]);
            let (first, last) = (along().min().unwrap_or(0), along().max().unwrap_or(0));
            first.saturating_sub(1).max(least[axis])..=last.saturating_add(1).min(most[axis])
        });
        let around = || rows.clone().flat_map(|y| columns.clone().map(move |x| [x, y]));
        let unturned =
            |[x, y]: [f64; 2]| [(x - left) * cos + (y - top) * sin, (y - top) * cos - (x - left) * sin];
        let inside: Vec<[i32; 2]> =
            around().filter(|&cell| self.holds(unturned(layout.middle(cell)))).collect();
        if !inside.is_empty() {
            return inside;
        }
        let middle =
            [0, 1].map(|axis| pixels.iter().map(|pixel| pixel[axis]).sum::<f64>() / pixels.len() as f64);
        let away = |&cell: &[i32; 2]| {
            libm::hypot(layout.middle(cell)[0] - middle[0], layout.middle(cell)[1] - middle[1])
        };
        around().min_by(|a, b| away(a).total_cmp(&away(b))).into_iter().collect()
    }

    fn holds(&self, [x, y]: [f64; 2]) -> bool {
        if let (true, &[_, _, [width, height], _]) = (self.ellipse, &self.corners[..]) {
            return libm::hypot(2.0 * x / width - 1.0, 2.0 * y / height - 1.0) <= 1.0;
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
