//! The syntax of one line: the banner, the size line or an entry.

use super::header::{Field, Format, Header, Keyword, MAX_DIMENSION, Symmetry};
use crate::element::{Element, Real};
use num_traits::Zero;

/// A row and a column, from 0.
pub type Position = (usize, usize);
/// A result whose error is the cause, still without its line.
type Parsed<T> = Result<T, String>;

/// Text from the file, short and printable enough for a message.
fn quoted(text: &str) -> String {
    let start: String = text.chars().take(40).collect();
    format!("{start:?}{}", if start.len() < text.len() { "..." } else { "" })
}

fn keyword<K: Keyword>(word: &str, role: &str) -> Parsed<K> {
    let found = K::ALL.iter().find(|(_, name)| name.eq_ignore_ascii_case(word));
    found.map(|&(keyword, _)| keyword).ok_or_else(|| {
        let names: Vec<_> = K::ALL.iter().map(|&(_, name)| name).collect();
        format!("the {role} {} is not one of {}", quoted(word), names.join(", "))
    })
}

pub fn parse_banner(line: &str) -> Parsed<(Format, Field, Symmetry)> {
    let words: Vec<&str> = line.trim_start_matches('%').split_whitespace().take(6).collect();
    if !words.first().is_some_and(|first| first.eq_ignore_ascii_case("MatrixMarket")) {
        return Err(format!(
            "not a Matrix Market file: it starts with {}, not %%MatrixMarket (it must be uncompressed ASCII or UTF-8)",
            quoted(line)
        ));
    }
    let [_, object, format, field, symmetry] = words[..] else {
        return Err("the banner must be one line of %%MatrixMarket matrix FORMAT FIELD SYMMETRY, ended by LF or CRLF".into());
    };
    if !object.eq_ignore_ascii_case("matrix") {
        return Err(format!("the object {} is not a matrix", quoted(object)));
    }
    match (keyword(format, "format")?, keyword(field, "field")?, keyword(symmetry, "symmetry")?) {
        (Format::Array, Field::Pattern, _) => Err("a pattern needs the coordinate format".into()),
        banner => Ok(banner),
    }
}

/// The words of a line, which must be as many as they have roles.
fn words<'a>(line: &'a str, roles: &[&str]) -> Parsed<Vec<&'a str>> {
    let words: Vec<&str> = line.split_whitespace().take(roles.len() + 1).collect();
    if words.len() == roles.len() {
        Ok(words)
    } else {
        Err(format!("expected {}, but found {}", roles.join(", "), quoted(line)))
    }
}

fn count(word: &str, role: &str, limit: usize) -> Parsed<usize> {
    match word.parse() {
        Ok(count) if count <= limit => Ok(count),
        _ if word.bytes().all(|byte| byte.is_ascii_digit()) => {
            Err(format!("the {role} {} is past the limit of {limit}", quoted(word)))
        }
        _ => Err(format!("the {role} {} is not a whole number", quoted(word))),
    }
}

pub fn parse_sizes(line: &str, format: Format, field: Field, symmetry: Symmetry) -> Parsed<Header> {
    let words = words(
        line,
        &["rows", "columns", "entries"][..if format == Format::Array { 2 } else { 3 }],
    )?;
    let (rows, columns) = (
        count(words[0], "row count", MAX_DIMENSION)?,
        count(words[1], "column count", MAX_DIMENSION)?,
    );
    if symmetry != Symmetry::General && rows != columns {
        return Err(format!("a {} matrix must be square, not {rows} x {columns}", symmetry.name()));
    }
    let entries = match (format, symmetry) {
        (Format::Coordinate, _) => count(words[2], "entry count", usize::MAX)?,
        (_, Symmetry::General) => rows.saturating_mul(columns),
        (_, Symmetry::SkewSymmetric) => rows.saturating_mul(rows.saturating_sub(1)) / 2,
        _ => rows.saturating_mul(rows + 1) / 2,
    };
    Ok(Header { format, field, symmetry, rows, columns, entries })
}

/// An entry of an `array` file comes with its `position`, and any other gives its own.
pub fn parse_entry<T: Element>(
    line: &str,
    header: Header,
    position: Option<Position>,
) -> Parsed<(Position, T)> {
    // SciPy writes and reads patterns that have values, and ignores the values.
    let roles: &[&str] = match header.field {
        Field::Pattern if line.split_whitespace().nth(2).is_none() => &["row", "column"],
        Field::Pattern | Field::Real | Field::Integer => &["row", "column", "value"],
        Field::Complex => &["row", "column", "real part", "imaginary part"],
    };
    let indices = if position.is_some() { 0 } else { 2 };
    let words = words(line, &roles[2 - indices..])?;
    let index = |at: usize, limit| {
        count(words[at], roles[at], limit)?
            .checked_sub(1)
            .ok_or_else(|| format!("the {} is 0, but they count from 1", roles[at]))
    };
    let (row, column) = match position {
        Some(position) => position,
        None => (index(0, header.rows)?, index(1, header.columns)?),
    };
    let value = match words[indices..] {
        [real, imaginary] => T::from_parts(parse_number(real)?, parse_number(imaginary)?),
        [ignored] if header.field == Field::Pattern => {
            parse_number::<f64>(ignored).map(|_| T::one())?
        }
        [real] => T::from_real(parse_number(real)?),
        _ => T::one(),
    };
    match header.symmetry {
        Symmetry::SkewSymmetric if row == column && !value.is_zero() => {
            Err("the diagonal of a skew-symmetric matrix must be zero".into())
        }
        Symmetry::Hermitian if row == column && !value.imaginary_part().is_zero() => {
            Err("the diagonal of a hermitian matrix must be real".into())
        }
        _ => Ok(((row, column), value)),
    }
}

fn parse_number<R: Real>(word: &str) -> Parsed<R> {
    let value: R = match (word.parse(), split_fortran_exponent(word)) {
        (Err(_), Some((significand, exponent))) => {
            let mut standard = String::new();
            standard
                .try_reserve_exact(word.len() + 1)
                .map_err(|_| "not enough memory for the line")?;
            standard.extend([significand, "e", exponent]);
            standard.parse()
        }
        (parsed, _) => parsed,
    }
    .map_err(|_| format!("{} is not a number", quoted(word)))?;
    if value.is_infinite() && word.contains(|c: char| c.is_ascii_digit()) {
        return Err(format!("{} is beyond the range of the element type", quoted(word)));
    }
    Ok(value)
}

/// Fortran writes the exponent's letter as D or Q, and leaves it out before three digits.
fn split_fortran_exponent(word: &str) -> Option<(&str, &str)> {
    word.split_once(['d', 'D', 'q', 'Q']).or_else(|| {
        let (significand, exponent) = word.split_at(word.rfind(['+', '-'])?);
        let is_decimal =
            significand.contains('.') && significand.ends_with(|c: char| c.is_ascii_digit());
        (is_decimal && exponent.len() == 4).then_some((significand, exponent))
    })
}
