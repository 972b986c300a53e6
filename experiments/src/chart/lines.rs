//! Line charts with bands.

use super::{Frame, colour, extent, roomy};
use plotters::prelude::*;

pub(crate) struct Chart {
    frame: Frame,
    pub series: Vec<Series>,
    /// The lowest value to show; what lies below is drawn at it.
    pub floor: f64,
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

    /// A line through the points in their order, with no band.
    pub fn line(name: &str, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::spread(name, points.into_iter().map(|(x, y)| (x, vec![y])))
    }
}

impl Chart {
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        Self { frame: Frame::new(title, x_label, y_label), series: Vec::new(), floor: f64::MIN }
    }

    pub fn svg(&self) -> String {
        let series: Vec<&Series> = self.series.iter().filter(|series| !series.points.is_empty()).collect();
        let points = || series.iter().flat_map(|series| &series.points);
        let (left, right) = extent(points().map(|point| point.x)).unwrap_or((0.0, 1.0));
        let x = left..if right > left { right } else { left + 1.0 };
        let y = roomy(points().flat_map(|point| [point.low, point.high]).map(|y| y.max(self.floor)));
        let names: Vec<&str> = series.iter().map(|series| series.name.as_str()).collect();
        self.frame.svg(&names, [x, y], true, |_, plot| {
            let along = |series: &Series, y: fn(&Spread) -> f64| -> Vec<(f64, f64)> {
                series.points.iter().map(|at| (at.x, y(at).max(self.floor))).collect()
            };
            for (index, series) in series.iter().enumerate() {
                let (mut outline, low) = (along(series, |at| at.high), along(series, |at| at.low));
                if outline != low {
                    outline.extend(low.into_iter().rev());
                    plot.draw_series([Polygon::new(outline, colour(index).mix(0.15))])?;
                }
            }
            for (index, series) in series.iter().enumerate() {
                plot.draw_series(LineSeries::new(
                    along(series, |at| at.middle),
                    colour(index).stroke_width(2),
                ))?;
            }
            Ok(())
        })
    }
}
