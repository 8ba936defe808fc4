//! The networks: published vectors, operation counts, error bounds and normalisation.

use crate::support::{Rng, Tested, bits};
use multiword::internals::network::{self, biased, levels};
use multiword::internals::tape::Tape;
use multiword::internals::{Ieee, Plain};
use multiword::{MultiWord, Word};

const TRIALS: usize = 40_000;

fn published_vectors<W: Word, const K: usize>() {
    let name = format!("{}{} ", ["D", "T", "Q"][K - 2], if W::PRECISION == 53 { "d" } else { "s" });
    let word = |text: &str| {
        let bits = u64::from_str_radix(text, 16).unwrap();
        W::narrow(if W::PRECISION == 53 {
            f64::from_bits(bits)
        } else {
            f32::from_bits(bits as u32).into()
        })
    };
    let check = |file: &str, operation: fn(&[MultiWord<W, K>]) -> MultiWord<W, K>| {
        let cases: Vec<_> = file.lines().filter_map(|line| line.strip_prefix(&name)).collect();
        assert_eq!(cases.len(), 24);
        for case in cases {
            let words: Vec<W> = case.split_whitespace().map(word).collect();
            let (expected, arguments) =
                bytemuck::cast_slice::<W, MultiWord<W, K>>(&words).split_last().unwrap();
            assert_eq!(operation(arguments).words(), expected.words(), "{case}");
        }
    };
    check(include_str!("../vectors/add.txt"), |x| x[0] + x[1]);
    check(include_str!("../vectors/mul.txt"), |x| x[0] * x[1]);
    check(include_str!("../vectors/fma.txt"), |x| x[0].mul_add(x[1], x[2]));
}

fn operation_counts<W: Word, const K: usize>() {
    type Number<const K: usize> = [multiword::internals::tape::Name; K];
    let count = |record: fn(&Tape<W>, [Number<K>; 3]) -> Number<K>| {
        let tape = Tape::default();
        record(&tape, [tape.input(), tape.input(), tape.input()]);
        tape.operation_count()
    };
    assert_eq!(count(|a, [x, y, c]| network::fma(a, x, y, c)), [17, 72, 176][K - 2]);
    assert_eq!(count(|a, [x, y, c]| network::fma_safe(a, x, y, c)), [20, 84, 206][K - 2]);
    assert_eq!(count(|a, [x, y, _]| network::add(a, x, y)), [20, 63, 124][K - 2]);
    assert_eq!(count(|a, [x, y, _]| network::mul(a, x, y)), [9, 45, 124][K - 2]);
    assert_eq!(count(|a, [x, y, c]| levels::accumulate(a, c, x, y)), [12, 45, 112][K - 2]);
}

#[test]
fn a_biased_step_takes_seven_operations() {
    let a = &Tape::<f64>::default();
    let (x, y) = (a.input::<2>(), a.input());
    biased::prescan(a, a.input(), x, y);
    biased::step(a, a.input(), x[0], y[0]);
    assert_eq!(a.operation_count(), 7);
}

/// A number that agrees with `-x` to a random depth, or to none, or wholly.
fn cancelling<T: Tested>(rng: &mut Rng, x: T) -> T {
    match rng.u8(..8) {
        0 => -x,
        1 | 2 => T::awkward(rng) * T::two_to(rng.i32(-20..20)),
        3 => -T::of_words(&x.to_words()[..rng.usize(1..=T::WORDS)]),
        _ => x * T::awkward(rng) * T::two_to(-rng.i32(0..T::BITS + 10)) - x,
    }
}

/// Away from underflow, where `f32` words have little room.
fn operand<T: Tested>(rng: &mut Rng) -> T {
    T::awkward(rng) * T::two_to(40)
}

fn fused_multiply_add_meets_its_bound<W: Word, const K: usize>()
where
    MultiWord<W, K>: Tested,
{
    let rng = &mut Rng::with_seed(1);
    for _ in 0..TRIALS {
        let (x, y): (MultiWord<W, K>, _) = (operand(rng), operand(rng));
        let c = cancelling(rng, x * y);
        let product = &x.exact() * &y.exact();
        let (sum, scale) = (&product + &c.exact(), &product.abs() + &c.exact().abs());
        let safe =
            bytemuck::cast(network::fma_safe(Plain::default(), x.words(), y.words(), c.words()));
        for z in [x.mul_add(y, c), safe] {
            assert!(
                z.error_against(&sum, &scale) <= [34.0, 184.0, 812.0][K - 2],
                "{:?}",
                [x, y, c].map(|x| x.words())
            );
        }
        assert!(
            x.mul_add_exact(y, c).relative_error(&sum) <= 4.0,
            "{:?}",
            [x, y, c].map(|x| x.words())
        );
        let results =
            |x: MultiWord<W, K>, y| bits(&[x.mul_add(y, c), x.mul_add_exact(y, c), x * y, x + y]);
        assert_eq!(results(x, y), results(y, x));
    }
}

fn the_other_operations_meet_theirs<W: Word, const K: usize>()
where
    MultiWord<W, K>: Tested,
{
    let rng = &mut Rng::with_seed(2);
    for _ in 0..TRIALS {
        let (x, y): (MultiWord<W, K>, MultiWord<W, K>) = (operand(rng), Tested::awkward(rng));
        let c = cancelling(rng, x);
        let (exact_x, exact_y) = (x.exact(), y.exact());
        let errors = [
            (x + c).relative_error(&(&exact_x + &c.exact())),
            (x - y).relative_error(&(&exact_x - &exact_y)),
            (x * y).relative_error(&(&exact_x * &exact_y)) / [1.0, 4.0, 16.0][K - 2],
            (x / y).relative_error(&exact_x.over(&exact_y)),
            x.abs().sqrt().relative_error(&exact_x.abs().sqrt()),
        ];
        assert!(
            errors.iter().all(|&error| error <= 16.0),
            "{errors:?} for {:?}",
            [x, y, c].map(|x| x.words())
        );
    }
}

fn any_words_normalise_without_loss<W: Word, const K: usize>()
where
    MultiWord<W, K>: Tested,
{
    let rng = &mut Rng::with_seed(3);
    for _ in 0..TRIALS {
        let spread = [2, 30, 90][rng.usize(..3)];
        let words: [W; K] = std::array::from_fn(|_| {
            W::narrow(f64::awkward(rng) * 2f64.powi(rng.i32(-spread..spread)))
        });
        let x = MultiWord::from_words(words);
        assert!(
            x.is_normalised()
                && x.exact() == words.iter().map(|word| Ieee::widen(*word).exact()).sum(),
            "{words:?}"
        );
    }
    let (max, one) = (W::max_value(), W::one());
    assert_eq!(MultiWord::from_words([max, max, -max]), max);
    assert_eq!(MultiWord::from_words([max, max]), W::infinity());
    assert_eq!(MultiWord::from_words([one, W::neg_infinity()]), W::neg_infinity());
    assert!(MultiWord::from_words([one, W::nan()]).is_nan());
}

for_words!(
    published_vectors,
    operation_counts,
    fused_multiply_add_meets_its_bound,
    the_other_operations_meet_theirs,
    any_words_normalise_without_loss
);
