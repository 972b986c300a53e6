//! The cells that an object covers.

use super::layout::Layout;
use super::tilesets::Tilesets;
use super::xml::{Element, with_root};
use crate::input::Result;

const MOST_CORNERS: usize = 1000;

pub(super) struct Object {
    pub name: Option<String>,
    origin: [f64; 2],
    /// The sine and the cosine of its rotation.
    turn: (f64, f64),
    /// The corners relative to `origin`, before rotation. An ellipse or a capsule has those of its bounding box.
    corners: Vec<[f64; 2]>,
    shape: Shape,
}

enum Shape {
    Polygon,
    Ellipse,
    /// A box with half a circle at each of its shorter ends.
    Capsule,
    Line,
}

impl Object {
    pub fn read(own: Element, tilesets: &Tilesets) -> Result<Self> {
        let Some(template) = own.linked("template", "template")? else {
            return Self::from_parts(own, &[own], tilesets);
        };
        with_root(&template, "template", |root| {
            let parts = [own, root.children("object").next().unwrap_or(own)];
            match own.get("gid") {
                Some(_) => Self::from_parts(own, &parts, tilesets),
                None if own.is_version_1() => Self::from_parts(own, &parts, &Tilesets::default()),
                None => Self::from_parts(own, &parts, &Tilesets::read(root)?),
            }
        })
    }

    /// Takes each attribute from the first of `parts` (the object, then its template) that has it. `tilesets` must be
    /// those of the part that gives the tile id.
    fn from_parts(own: Element, parts: &[Element], tilesets: &Tilesets) -> Result<Self> {
        let number =
            |key| parts.iter().find_map(|part| part.number::<f64>(key).transpose()).unwrap_or(Ok(0.0));
        let shape = |name| parts.iter().find_map(|part| part.children(name).next());
        let tile = parts.iter().find_map(|part| part.number::<u32>("gid").transpose()).transpose()?;
        let (picture, tile_class) = tile.map(|id| tilesets.as_object(id)).unzip();
        let [across, down] = picture.map_or([0.0; 2], |picture| picture.anchor);
        // A tile object that gives no size takes the size of its picture.
        let usual = picture.filter(|_| !own.is_version_1()).map_or([0.0; 2], |picture| picture.size);
        let side = |key, usual: f64| number(key).map(|side| if side == 0.0 { usual } else { side });
        let (width, height, offset) = (side("width", usual[0])?, side("height", usual[1])?, own.offset()?);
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
            .or(tile_class.flatten());
        Ok(Self {
            name: name.map(str::to_owned),
            origin: [number("x")? + offset[0], number("y")? + offset[1]],
            turn: libm::sincos(number("rotation")?.to_radians()),
            corners,
            shape: match (shape("ellipse"), shape("polyline")) {
                (Some(_), _) => Shape::Ellipse,
                (_, Some(_)) => Shape::Line,
                _ if shape("capsule").is_some() && !own.is_version_1() => Shape::Capsule,
                _ => Shape::Polygon,
            },
        })
    }

    /// The cells from `least` to `most` whose centres are inside the object or, if there are none, the cell nearest the
    /// object's centre.
    ///
    /// `allowed` is the remaining budget of tests of a cell against a corner. This spends from it, and returns `None`
    /// if it is too small.
    pub fn cells(
        &self,
        layout: &Layout,
        [least, most]: [[i32; 2]; 2],
        allowed: &mut usize,
    ) -> Option<Vec<[i32; 2]>> {
        let ((sin, cos), [left, top]) =
            (self.turn, [0, 1].map(|axis| self.origin[axis] - layout.origin[axis]));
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

    /// Whether the shape contains a point, given in the coordinates of `corners`. A line contains the points within
    /// `radius` of it.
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
            (Shape::Capsule, &[_, _, [width, height], _]) => {
                let round = width.abs().min(height.abs()) / 2.0;
                let past_axis =
                    |at: f64, side: f64| ((at - side / 2.0).abs() - (side.abs() / 2.0 - round)).max(0.0);
                return libm::hypot(past_axis(x, width), past_axis(y, height)) <= round;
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
