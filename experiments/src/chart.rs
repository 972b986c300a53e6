//! Line charts with bands, as SVG.

use plotters::prelude::*;

/// Okabe and Ito's palette, which colour-blind readers can tell apart.
const COLOURS: [RGBColor; 7] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(60, 60, 60),
];

const MOST_TITLE_LENGTH: usize = 95;

pub(crate) struct Chart {
    title: String,
    x_label: String,
    y_label: String,
    pub series: Vec<Series>,
}

/// A line, and a band around it.
pub(crate) struct Series {
    name: String,
    points: Vec<Spread>,
}

struct Spread {
    x: f64,
    low: f64,
    middle: f64,
    high: f64,
}

impl Series {
    /// The mean and the range of the samples at each x. NaN stands for no sample.
    pub fn spread(name: &str, samples: impl IntoIterator<Item = (f64, Vec<f64>)>) -> Self {
        let summarise = |(x, mut values): (f64, Vec<f64>)| {
            values.retain(|value| value.is_finite());
            let (low, high) = extent(values.iter().copied())?;
            Some(Spread { x, low, middle: values.iter().sum::<f64>() / values.len() as f64, high })
        };
        Self { name: name.to_owned(), points: samples.into_iter().filter_map(summarise).collect() }
    }
}

impl Chart {
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        let mut short: String = title.chars().filter(|c| !c.is_control()).take(MOST_TITLE_LENGTH).collect();
        if title.chars().count() > MOST_TITLE_LENGTH {
            short.push('…');
        }
        Self { title: short, x_label: x_label.to_owned(), y_label: y_label.to_owned(), series: Vec::new() }
    }

    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing to memory cannot fail");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let points = || self.series.iter().flat_map(|series| &series.points);
        let (left, right) = extent(points().map(|point| point.x)).unwrap_or((0.0, 1.0));
        let (low, high) = extent(points().flat_map(|point| [point.low, point.high])).unwrap_or((0.0, 1.0));
        let margin = ((high - low) * 0.06).max(0.01);
        let right = if right > left { right } else { left + 1.0 };

        let area = SVGBackend::with_string(svg, (960, 560)).into_drawing_area();
        area.fill(&WHITE)?;
        let mut chart = ChartBuilder::on(&area)
            .caption(&self.title, ("sans-serif", 22))
            .margin(18)
            .margin_right(36)
            .x_label_area_size(52)
            .y_label_area_size(72)
            .build_cartesian_2d(left..right, low - margin..high + margin)?;
        (chart.configure_mesh())
            .max_light_lines(0)
            .bold_line_style(BLACK.mix(0.08))
            .label_style(("sans-serif", 17))
            .axis_desc_style(("sans-serif", 19))
            .x_label_formatter(&|&x| short_number(x))
            .y_label_formatter(&|&y| short_number(y))
            .x_desc(&self.x_label)
            .y_desc(&self.y_label)
            .draw()?;
        for (Series { name, points }, &colour) in
            self.series.iter().filter(|series| !series.points.is_empty()).zip(COLOURS.iter().cycle())
        {
            let outline =
                points.iter().map(|at| (at.x, at.high)).chain(points.iter().rev().map(|at| (at.x, at.low)));
            chart.draw_series([Polygon::new(outline.collect::<Vec<_>>(), colour.mix(0.18))])?;
            let line = colour.stroke_width(2);
            (chart.draw_series(LineSeries::new(points.iter().map(|at| (at.x, at.middle)), line))?)
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], line));
        }
        (chart.configure_series_labels())
            .position(SeriesLabelPosition::LowerRight)
            .label_font(("sans-serif", 17))
            .background_style(WHITE.mix(0.85))
            .draw()?;
        Ok(area.present()?)
    }
}

fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.map(|value| (value, value)).reduce(|(low, high), (value, _)| (low.min(value), high.max(value)))
}

fn short_number(number: f64) -> String {
    let units = [(1e9, "G"), (1e6, "M"), (1e3, "k")];
    let (unit, suffix) = units.into_iter().find(|(unit, _)| number.abs() >= *unit).unwrap_or((1.0, ""));
    // Adding zero turns −0 into 0.
    format!("{}{suffix}", (number / unit * 1e4).round() / 1e4 + 0.0)
}
