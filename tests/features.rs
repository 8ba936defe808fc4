//! The optional features that implement other crates' traits.

#[cfg(feature = "serde")]
#[allow(dead_code, unused_macros)]
#[path = "suite/support/mod.rs"]
mod support;

#[cfg(feature = "serde")]
mod serde {
    use crate::support::{Rng, Tested, bits};
    use multiword::{Dd, Qs, Td};
    use serde::{Deserialize, Serialize};

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Row {
        x: Dd,
    }

    /// Each of serde's attributes that buffer a value before reading it.
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    struct Buffered {
        #[serde(flatten)]
        row: Row,
        tagged: Tagged,
        untagged: Vec<Untagged>,
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Tagged {
        Point { y: Qs },
    }

    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(untagged)]
    enum Untagged {
        Two(Dd),
        Three(Td),
    }

    #[test]
    fn both_forms_read_under_flatten_tag_and_untagged() {
        let mut value = Buffered {
            row: Row { x: Dd::PI },
            tagged: Tagged::Point { y: Qs::E },
            untagged: vec![Untagged::Two(Dd::LN_2)],
        };
        let text = serde_json::to_string(&value).unwrap();
        assert_eq!(serde_json::from_str::<Buffered>(&text).unwrap(), value);
        assert!(serde_json::from_str::<Untagged>("0.1").is_err());

        value.untagged.push(Untagged::Three(Td::PI));
        let mut binary = Vec::new();
        ciborium::into_writer(&value, &mut binary).unwrap();
        assert_eq!(ciborium::from_reader::<Buffered, _>(&binary[..]).unwrap(), value);
    }

    #[test]
    fn csv_keeps_every_digit() {
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.serialize(Row { x: Dd::ONE / 10.0 }).unwrap();
        let text = writer.into_inner().unwrap();
        assert_eq!(text, b"x\n0.1\n");
        let row: Row = csv::Reader::from_reader(&text[..]).deserialize().next().unwrap().unwrap();
        assert_eq!(row.x, Dd::ONE / 10.0);
    }

    #[test]
    fn an_array_of_complex_numbers_loses_nothing() {
        let a = ndarray::array![[num_complex::Complex::new(Td::PI, Td::E)]];
        let text = serde_json::to_string(&a).unwrap();
        assert_eq!(
            serde_json::from_str::<ndarray::Array2<num_complex::Complex<Td>>>(&text).unwrap(),
            a
        );
    }

    #[test]
    fn text_and_binary_forms_lose_nothing() {
        let rng = &mut Rng::with_seed(1);
        let mut values =
            vec![Td::MAX, -Td::ZERO, Td::NEG_INFINITY, Td::from_words([1.0, 1e-200, 0.0])];
        values.extend((0..500).map(|_| Td::awkward(rng)));
        assert_eq!(
            serde_json::from_str::<Vec<Td>>(&serde_json::to_string(&values).unwrap()).unwrap(),
            values
        );
        values.push(Td::NAN);
        let mut binary = Vec::new();
        ciborium::into_writer(&values, &mut binary).unwrap();
        let back: Vec<Td> = ciborium::from_reader(&binary[..]).unwrap();
        assert!(
            back[..504] == values[..504]
                && back[1].is_sign_negative()
                && bits(&back[504..]) == bits(&[Td::NAN])
        );
        assert!(ciborium::from_reader::<Vec<Dd>, _>(&binary[..]).is_err());
    }

    #[test]
    fn the_stored_forms_stay_as_they_are() {
        let tenth = Dd::ONE / 10.0;
        let binary =
            b"\x82\xfb\x3f\xb9\x99\x99\x99\x99\x99\x9a\xfb\xbc\x59\x99\x99\x99\x99\x99\x9a";
        assert_eq!(ciborium::from_reader::<Dd, _>(&binary[..]).unwrap(), tenth);
        let buffered = ciborium::from_reader::<Untagged, _>(&binary[..]);
        assert_eq!(buffered.unwrap(), Untagged::Two(tenth));
        let mut written = Vec::new();
        ciborium::into_writer(&tenth, &mut written).unwrap();
        assert_eq!(written, binary);
        assert_eq!(serde_json::to_string(&tenth).unwrap(), r#""0.1""#);
        assert!(serde_json::from_str::<Qs>(r#""NaN""#).unwrap().is_nan());
        assert!(
            serde_json::from_str::<Dd>("0.1").is_err()
                && serde_json::from_str::<Dd>(r#""x""#).is_err()
        );
    }
}

#[cfg(feature = "rand")]
#[test]
fn random_numbers_fill_every_word() {
    use multiword::{Ds, Qd};
    use rand::{RngExt, SeedableRng};
    let mut rng = rand::rngs::SmallRng::seed_from_u64(1);
    let samples: Vec<Qd> = (0..4000).map(|_| rng.random()).collect();
    assert!(samples.iter().all(|x| (Qd::ZERO..Qd::ONE).contains(x)));
    for place in [0, 50, 100, 150, 200] {
        let mean = samples.iter().map(|x| (x * 2f64.powi(place)).fract()).sum::<Qd>() / 4000.0;
        assert!((mean - 0.5).abs() < 0.02, "from bit {place}");
    }
    let range = Ds::from(-3)..Ds::PI;
    assert!((0..1000).all(|_| range.contains(&rng.random_range(range.clone()))));
}

#[cfg(feature = "slow-dev-dependencies")]
#[test]
fn nalgebra_runs_its_own_lu_and_svd() {
    use multiword::Qd;
    let a = nalgebra::DMatrix::from_fn(10, 10, |i, j| Qd::from(i + j + 1).recip());
    let ones = nalgebra::DVector::from_element(10, Qd::ONE);
    assert!((a.clone().lu().solve(&(&a * &ones)).unwrap() - ones).norm() < 1e-48);
    let svd = a.clone().svd(true, true);
    assert!(format!("{:.15e}", svd.singular_values.min()).starts_with("1.09315381937966"));
    assert!((svd.recompose().unwrap() - &a).norm() < 1e-58);
    assert_eq!(a.cast::<f64>()[(0, 2)], 1.0 / 3.0);
}

#[cfg(feature = "nalgebra")]
#[test]
fn the_methods_of_real_field_are_those_of_f64() {
    use multiword::Dd;

    const SPECIALS: [f64; 8] =
        [0.0, -0.0, 1.0, -1.0, 4.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

    fn all<T: nalgebra::RealField + Copy>([x, y, z]: [T; 3]) -> Vec<T> {
        let (modulus, direction) = x.to_exp();
        let root = x.try_sqrt().unwrap_or(y);
        vec![
            x.clamp(y, z),
            x.max(y),
            x.min(y),
            x.copysign(y),
            x.argument(),
            x.signum(),
            modulus,
            direction,
            root,
        ]
    }
    for (x, y, z) in SPECIALS
        .into_iter()
        .flat_map(|x| SPECIALS.map(|y| (x, y)))
        .flat_map(|(x, y)| SPECIALS.map(|z| (x, y, z)))
    {
        for (index, (ours, theirs)) in
            all([x, y, z].map(Dd::from)).into_iter().zip(all([x, y, z])).enumerate()
        {
            // Which of two zeros is the larger is left open.
            if !(x == 0.0 && y == 0.0 && matches!(index, 1 | 2)) {
                let [ours, theirs] = [f64::from(ours), theirs].map(|value| format!("{value:?}"));
                assert_eq!(ours, theirs, "method {index} of {x}, {y}, {z}");
            }
        }
    }
}
