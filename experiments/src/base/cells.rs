//! Writing numbers and rows as CSV.

/// Rounds to six decimals. Any further digits are below the solver's tolerance, so they are noise.
pub(crate) fn rounded(exact: f64) -> f64 {
    // Adding zero turns −0 into 0.
    (exact * 1e6).round() / 1e6 + 0.0
}

/// A number as a CSV cell: the shortest digits that read back as the same number, or nothing for NaN.
pub(crate) fn cell(number: f64) -> String {
    if number.is_nan() { String::new() } else { number.to_string() }
}

pub(crate) fn to_csv(rows: impl IntoIterator<Item = Vec<String>>) -> Vec<u8> {
    let mut writer = csv::WriterBuilder::new().flexible(true).from_writer(Vec::new());
    for row in rows {
        writer.write_record(row).expect("writing to memory cannot fail");
    }
    writer.into_inner().expect("writing to memory cannot fail")
}
