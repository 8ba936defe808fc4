//! Parsing and printing.

use crate::support::{Exact, Rng, Tested};
use dashu_int::IBig;
use multiword::{Dd, Ds, Qd, Td};
use num_traits::Num;

fn printing_round_trips<T: Tested>() {
    let rng = &mut Rng::with_seed(1);
    let edges = [
        T::max_value(),
        T::min_value(),
        T::two_to(T::BOTTOM),
        T::of_words(&[1.0, 2f64.powi(T::BOTTOM / 3)]),
        -T::zero(),
    ];
    let scattered = (0..1500).map(|_| T::awkward(rng) * T::two_to(rng.i32(T::BOTTOM..T::TOP - 4)));
    for x in edges.into_iter().chain(scattered) {
        for text in [format!("{x}"), format!("{x:?}"), format!("{x:e}")] {
            let back: T = text.parse().unwrap();
            assert!(
                back == x
                    && back.is_normalised()
                    && back.is_sign_negative() == x.is_sign_negative(),
                "{text}"
            );
        }
        // One digit fewer must not do.
        let digits = format!("{:e}", x.abs()).find('e').unwrap() - 1;
        assert!(digits < 2 || format!("{x:.*e}", digits - 2).parse::<T>().unwrap() != x, "{x:e}");
    }
    let digits = format!("{}", T::PI()).len() - 1;
    assert!(digits.abs_diff(T::BITS as usize * 3 / 10) <= 4, "{digits}");
    for text in ["0.1", "1234.5678", "0.000000123", "100"] {
        assert_eq!(text.parse::<T>().unwrap().to_string(), text);
    }
}
for_six!(printing_round_trips);

fn parsing_rounds_correctly<T: Tested>() {
    let rng = &mut Rng::with_seed(2);
    for _ in 0..2000 {
        let digits: String = (0..rng.usize(1..90)).map(|_| rng.digit(10)).collect();
        let exponent = rng.i32(-T::TOP / 3..T::TOP / 4) - digits.len() as i32;
        let (integer, power) = (
            Exact::integer(digits.parse::<IBig>().unwrap()),
            Exact::integer(IBig::from(10).pow(exponent.unsigned_abs() as usize)),
        );
        let exact = if exponent < 0 { integer.over(&power) } else { &integer * &power };
        let x: T = format!("{digits}e{exponent}").parse().unwrap();
        let last = x.to_words()[T::WORDS - 1];
        let half_place =
            (Exact::float(last).order() - T::WORD_BITS as isize).max(T::BOTTOM as isize) - 1;
        assert!(
            x.is_normalised()
                && (&x.exact() - &exact).abs() <= Exact::integer(1).shifted(half_place),
            "{digits}e{exponent}"
        );
    }
}
for_six!(parsing_rounds_correctly);

#[test]
fn options_act_as_on_f64() {
    macro_rules! check {
        ($x:expr; $($format:literal)*) => {$(assert_eq!(format!($format, Qd::from($x)), format!($format, $x));)*};
    }
    let rng = &mut Rng::with_seed(3);
    let short = [
        0.0,
        -0.0,
        0.5,
        1.5,
        2.5,
        -0.125,
        99.5,
        1e15,
        1e16,
        1e21,
        2f64.powi(-13),
        2f64.powi(-14),
        f64::INFINITY,
        f64::NEG_INFINITY,
        f64::NAN,
    ];
    for x in short {
        check!(x; "{}" "{:?}" "{:e}" "{:E}" "{:+}" "{:12}" "{:<12}" "{:*^13?}" "{:012}" "{:+012e}" "{:#?}");
    }
    for x in
        short.into_iter().chain((0..2000).map(|_| f64::awkward(rng) * 10f64.powi(rng.i32(-30..30))))
    {
        check!(x; "{:.0}" "{:.1}" "{:.2?}" "{:+020.7}" "{:.60}" "{:.0e}" "{:.1e}" "{:>30.12E}" "{:.70e}");
    }
}

#[test]
fn the_parser_accepts_what_f64_accepts() {
    const PIECES: [&str; 20] = [
        "0",
        "1",
        "9",
        "00",
        "375",
        ".",
        ".",
        "e",
        "E",
        "+",
        "-",
        "-",
        "inf",
        "Infinity",
        "NaN",
        " ",
        "_",
        "x",
        "é",
        "99999999999999999999",
    ];
    let rng = &mut Rng::with_seed(4);
    let fuzzed = (0..100_000)
        .map(|_| (0..rng.usize(..7)).map(|_| PIECES[rng.usize(..PIECES.len())]).collect());
    for text in ["1E+1", ".5", "5.", "+1", "inf", "NaN"].map(String::from).into_iter().chain(fuzzed)
    {
        let canonical = |x: f64| if x.is_nan() { 1 } else { x.to_bits() };
        assert_eq!(
            text.parse::<Td>().map(|x| canonical(x.into())),
            text.parse().map(canonical),
            "{text:?}"
        );
    }
}

#[test]
fn huge_texts_are_answered() {
    let zeros = "0".repeat(1_000_000);
    assert_eq!("1e999999999999".parse(), Ok(Qd::INFINITY));
    assert_eq!("-1e-99999999999999999999999".parse::<Ds>().unwrap().to_string(), "-0");
    assert_eq!("0e999999999999".parse(), Ok(Qd::ZERO));
    assert_eq!(format!("1{zeros}e-1000000").parse(), Ok(Qd::ONE));
    assert_eq!(format!("0.{zeros}1e1000001").parse(), Ok(Qd::ONE));
    assert_eq!(format!("0.{}", "3".repeat(1_000_000)).parse(), Ok(Dd::ONE / 3.0));
    // A tie in the last word, broken by the millionth digit.
    let tie = format!("{:.200}", Td::from_words([1.0, 2f64.powi(-60), 2f64.powi(-113)]));
    assert_eq!(tie.parse::<Dd>().unwrap().words()[1], 2f64.powi(-60));
    assert_eq!(
        format!("{tie}{zeros}1").parse::<Dd>().unwrap().words()[1],
        2f64.powi(-60).next_up()
    );
}

#[test]
fn other_radices() {
    assert_eq!(Dd::from_str_radix("-ff.8", 16), Ok(Dd::from(-255.5)));
    assert_eq!(Dd::from_str_radix("0.1", 3), Ok(Dd::ONE / 3.0));
    for text in [
        "1.8p3", "-A.fP-12", "1p+1023", "1p1024", "1p-1022", ".8p1", "0p9", "1e", "1p", "1p1.5",
        "1p1p1", "1p+-1",
    ] {
        assert_eq!(
            Dd::from_str_radix(text, 16).ok().map(f64::from),
            f64::from_str_radix(text, 16).ok(),
            "{text}"
        );
    }
    let hexadecimal = |text| Dd::from_str_radix(text, 16).map(Dd::words);
    assert_eq!(hexadecimal("1.00000000000000000001p80"), Ok([2f64.powi(80), 1.0]));
    assert_eq!(hexadecimal("1p99999999999999999999"), Ok([f64::INFINITY, 0.0]));
    assert_eq!(hexadecimal("1p-99999999999999999999"), Ok([0.0, 0.0]));
    assert!(
        hexadecimal("1p99999999999999999999x").is_err() && Dd::from_str_radix("1p1", 8).is_err()
    );
    assert_eq!(Dd::from_str_radix("inf", 2), Ok(Dd::INFINITY));
    assert!(["", ".", "12", "1_0", "+-1"].iter().all(|text| Dd::from_str_radix(text, 2).is_err()));
}
