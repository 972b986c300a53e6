//! Numbers as spreadsheets write them. Those of a body are all whole, which settles most doubts about separators.

/// A cell's number, and whether it had a percent sign.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Written {
    pub value: f64,
    pub is_percent: bool,
}

/// Why a cell is not one clear number.
#[derive(Debug, PartialEq)]
pub(super) enum Unclear {
    NotANumber,
    /// Its separator may be a decimal one or one of thousands, which give these numbers.
    Either(f64, f64),
}

impl Written {
    pub fn read(cell: &str) -> Result<Self, Unclear> {
        let bare: String =
            cell.replace('−', "-").chars().filter(|sign| !"%$€£¥ '’".contains(*sign)).collect();
        let (digits, sign) =
            bare.strip_prefix('-').map_or((bare.trim_start_matches('+'), 1.0), |digits| (digits, -1.0));
        let decimal = digits
            .replace(',', ".")
            .parse::<f64>()
            .ok()
            .filter(|_| digits.starts_with(|sign: char| sign.is_ascii_digit() || ",.".contains(sign)));
        // Spaces are dropped as separators of thousands, so "3 4" must not pass for 34.
        let words = cell.split(' ').filter(|word| word.starts_with(|sign: char| sign.is_ascii_digit()));
        let is_one_number =
            words.skip(1).all(|word| word.chars().take_while(char::is_ascii_digit).count() == 3);
        let value = match (decimal.filter(|value| value.is_finite()), grouped(digits)) {
            _ if !is_one_number => return Err(Unclear::NotANumber),
            (Some(small), Some(large)) if small.fract() == 0.0 => {
                return Err(Unclear::Either(sign * small, sign * large));
            }
            (small, large) => large.or(small).ok_or(Unclear::NotANumber)?,
        };
        Ok(Self { value: sign * value + 0.0, is_percent: cell.contains('%') })
    }

    /// Whether it may be a share of 1 that stands for a percent, as 0.75 does for 75%.
    pub fn is_fraction(self) -> bool {
        !self.is_percent && self.value != 0.0 && self.value.abs() < 1.0
    }
}

/// The number, if it has separators of thousands, as in `1,250` or `1.250,00`.
fn grouped(digits: &str) -> Option<f64> {
    let separator = digits.chars().find(|sign| ",.".contains(*sign))?;
    let (whole, decimals) =
        digits.split_once(if separator == ',' { '.' } else { ',' }).unwrap_or((digits, "0"));
    let groups: Vec<&str> = whole.split(separator).collect();
    let is_grouped = (1..=3).contains(&groups[0].len())
        && !whole.starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    let plain = format!("{}.{decimals}", groups.concat());
    plain
        .parse()
        .ok()
        .filter(|_| is_grouped && plain.chars().all(|sign| sign.is_ascii_digit() || sign == '.'))
}

/// The whole number that `value` is, allowing for a spreadsheet's rounding errors.
pub(super) fn whole(value: f64) -> Option<i64> {
    ((value - value.round()).abs() < 1e-6 && value.abs() < 1e15).then(|| value.round() as i64)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn each_spelling_gives_its_number_or_says_why_not() {
        let forms = [
            ("36", 36.0),
            ("36,0", 36.0),
            ("36.00", 36.0),
            ("3.6E+01", 36.0),
            ("+50 %", 50.0),
            ("−25%", -25.0),
            ("0,750", 0.75),
            (".75", 0.75),
            ("1,250", 1250.0),
            ("1.250,00", 1250.0),
            ("1,000.0", 1000.0),
            ("1 000", 1000.0),
            ("1'000", 1000.0),
            ("14,00 €", 14.0),
            ("$14", 14.0),
        ];
        for (cell, value) in forms {
            assert_eq!(Written::read(cell), Ok(Written { value, is_percent: cell.contains('%') }), "{cell}");
        }
        assert_eq!(Written::read("2,000"), Err(Unclear::Either(2.0, 2000.0)));
        for cell in
            ["", "%", "inf", "NaN", "3-5", "2d6", "3 4", "1,2,3", "x1.5", "1e999", "#REF!", "3/4", "--3"]
        {
            assert_eq!(Written::read(cell), Err(Unclear::NotANumber), "{cell}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..Default::default() })]
        #[test]
        fn a_whole_number_is_read_back_with_any_decimals_or_is_called_unclear(number in -99_999..99_999, zeros in 0..5usize, comma: bool) {
            let cell = format!("{:.zeros$}", f64::from(number)).replace('.', if comma { "," } else { "." });
            match Written::read(&cell) {
                Ok(written) => prop_assert_eq!(written.value, f64::from(number)),
                Err(unclear) => prop_assert!(zeros == 3 && unclear != Unclear::NotANumber),
            }
        }
    }
}
