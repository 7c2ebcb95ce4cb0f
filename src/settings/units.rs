//! Durations, sizes and counts as people write them.

use std::time::Duration;

/// Far beyond any use, and far short of what overflows a clock.
const LONGEST: Duration = Duration::from_secs(30 * 24 * 3600);

const MIB: f64 = (1 << 20) as f64;

/// A bare number past this was surely meant as bytes.
const MOST_BARE_MIB: f64 = 500_000.0;

/// A duration in which a bare number is seconds.
pub fn seconds(text: &str) -> Result<Duration, String> {
    duration(text, 1.0)
}

/// A duration in which a bare number is milliseconds.
pub fn milliseconds(text: &str) -> Result<Duration, String> {
    duration(text, 0.001)
}

fn duration(text: &str, bare: f64) -> Result<Duration, String> {
    let duration = match text.trim().parse::<f64>() {
        Ok(number) => Duration::try_from_secs_f64(number * bare).ok(),
        Err(_) => humantime::parse_duration(text).ok(),
    };
    let duration = duration.ok_or("expected a duration such as 500ms, 30s or 2m")?;
    let is_usable = !duration.is_zero() && duration <= LONGEST;
    is_usable.then_some(duration).ok_or_else(|| "expected a duration above zero and up to 30 days".into())
}

/// A size in bytes, in which a bare number is MiB. It may be zero.
pub fn size_or_zero(text: &str) -> Result<usize, String> {
    const EXPECTED: &str = "expected a size such as 64 (MiB), 512KiB or 2GB";
    let digits = text.trim().trim_end_matches(char::is_alphabetic);
    let number = digits.trim().parse::<f64>().ok().filter(|number| *number >= 0.0).ok_or(EXPECTED)?;
    let unit = match text.trim()[digits.len()..].to_ascii_lowercase().as_str() {
        "" if number > MOST_BARE_MIB => return Err(format!("a bare number is MiB; for bytes write {digits}B")),
        "b" => 1.0,
        "k" | "kib" => 1024.0,
        "" | "m" | "mib" => MIB,
        "g" | "gib" => 1024.0 * MIB,
        "kb" => 1e3,
        "mb" => 1e6,
        "gb" => 1e9,
        _ => return Err(EXPECTED.into()),
    };
    // Sizes get added up, so they stay well clear of overflow.
    Ok(((number * unit).ceil() as usize).min(usize::MAX >> 16))
}

/// As [`size_or_zero`], but not zero.
pub fn size(text: &str) -> Result<usize, String> {
    Some(size_or_zero(text)?).filter(|&bytes| bytes > 0).ok_or_else(|| "expected a size above zero".into())
}

/// A number of events a second. Zero, for no limit, is also spelt `off`.
pub fn rate(text: &str) -> Result<f64, String> {
    let rate = if text.eq_ignore_ascii_case("off") { Some(0.0) } else { text.parse().ok() };
    rate.filter(|rate| *rate == 0.0 || (1e-5..=1e6).contains(rate))
        .ok_or_else(|| "expected requests a second, such as 2 or 0.5, or off".into())
}

/// A count. Zero, for one that follows the machine, is also spelt `auto`.
pub fn count_or_auto(text: &str) -> Result<u16, String> {
    if text.eq_ignore_ascii_case("auto") { Ok(0) } else { text.parse().map_err(|_| "expected a count or auto".into()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bare_number_takes_the_unit_of_its_flag() {
        assert_eq!(seconds("1.5"), Ok(Duration::from_millis(1500)));
        assert_eq!(milliseconds("1500"), Ok(Duration::from_millis(1500)));
        assert_eq!(milliseconds("1m30s"), Ok(Duration::from_secs(90)));
        assert_eq!(seconds("250ms"), Ok(Duration::from_millis(250)));
        assert_eq!(
            [size("2"), size("32 MiB"), size("1.5k"), size("3MB")],
            [2 << 20, 32 << 20, 1536, 3_000_000].map(Ok)
        );
    }

    #[test]
    fn nonsense_is_refused() {
        for text in ["", "0", "-1", "NaN", "inf", "1e300", "soon", "5 parsecs", "99y"] {
            assert!(seconds(text).is_err() && size(text).is_err(), "{text}");
        }
        assert_eq!(size("1048576"), Err("a bare number is MiB; for bytes write 1048576B".into()));
        assert!(["NaN", "-2", "1e-30"].iter().all(|text| rate(text).is_err()));
    }
}
