//! The CUDA source for each type: its definitions, its networks as printed, and the kernels.

use super::print::Function;
use crate::arith::tape::{Name, Tape};
use crate::arith::{Arith, Ieee};
use crate::element::Real;
use crate::kernel::Format;
use crate::kernel::accumulator::{CARRY_PERIOD, FLUSH_PERIOD};
use crate::math::arithmetic::{Add, Arithmetic, Div, Mul, MulAdd, Sqrt};
use crate::math::words::normalise;
use crate::network::{self, biased, levels};
use crate::scalar::{Dd, Ds, Qd, Qs, Td, Ts};
use half::{bf16, f16};

/// Threads in a block, for every kernel: 16 by 16 in the matrix product.
pub const THREADS: usize = 256;

/// What a device array can hold: the six multi-word types, `f16` and `bf16`. The trait is sealed.
pub trait Storable: Sealed {}
/// The six multi-word types.
pub trait Number: Storable + Real {}
/// `f16` and `bf16`.
pub trait Half: Storable {}

pub trait Sealed: bytemuck::Pod + Default {
    /// The rows and columns of C that a block computes.
    const TILE: (usize, usize);

    fn source() -> String;
}

const fn tile(words: usize) -> (usize, usize) {
    if words == 2 { (64, 32) } else { (32, 32) }
}

macro_rules! storable {
    ($($kind:ident $type:ty: $word:ty, $x:literal, $k:literal, $input:literal;)*) => {$(
        impl Sealed for $type {
            const TILE: (usize, usize) = tile($k);

            fn source() -> String {
                module::<$word, $x, $k>($input, None)
            }
        }
        impl Storable for $type {}
        impl $kind for $type {}
    )*};
}

storable! {
    Number Dd: f64, 2, 2, "WORDS";
    Number Td: f64, 3, 3, "WORDS";
    Number Qd: f64, 4, 4, "WORDS";
    Number Ds: f32, 2, 2, "WORDS";
    Number Ts: f32, 3, 3, "WORDS";
    Number Qs: f32, 4, 4, "WORDS";
    Half f16: f32, 1, 2, "F16";
    Half bf16: f32, 1, 2, "BF16";
}

/// A multiply-add `(sums, x, y)` on the tape.
pub type Step<W, const X: usize, const K: usize> =
    fn(&Tape<W>, [Name; K], [Name; X], [Name; X]) -> [Name; K];

/// The module for factors of `X` words and sums of `K`. A benchmark may put its own `step` in the sums.
pub fn module<W: Ieee, const X: usize, const K: usize>(
    input: &str,
    step: Option<Step<W, X, K>>,
) -> String {
    let definitions = [
        ("K", K),
        ("X", X),
        ("MAX_EXPONENT", W::MAX_EXPONENT as usize),
        ("FULL_PRECISION", Format::real::<W, K>().full_precision.unsigned_abs() as usize),
        ("THREADS", THREADS),
        ("TILE_ROWS", tile(K).0),
        ("TILE_COLUMNS", tile(K).1),
        ("DEPTH", if K == 2 { biased::BLOCK } else { 16 }),
        ("CARRY_PERIOD", CARRY_PERIOD),
        ("BIASED_CARRY_PERIOD", biased::CARRY_PERIOD),
        ("FLUSH_PERIOD", FLUSH_PERIOD),
        ("BIASED", usize::from(K == 2 && step.is_none())),
    ];
    let mut text = format!(
        "typedef {} word;\n#define INPUT_{input}\n",
        if size_of::<W>() == 8 { "double" } else { "float" }
    );
    text.extend(definitions.map(|(name, value)| format!("#define {name} {value}\n")));
    text += include_str!("prelude.cu");
    text += &networks::<W, X, K>(step);
    text += &[
        operation::<Add, W, K, 2>("add"),
        operation::<Mul, W, K, 2>("mul"),
        operation::<MulAdd, W, K, 3>("mul_add"),
    ]
    .concat();
    text += &[operation::<Div, W, K, 2>("divide"), operation::<Sqrt, W, K, 1>("root")].concat();
    text + include_str!("kernels.cu")
}

fn networks<W: Ieee, const X: usize, const K: usize>(step: Option<Step<W, X, K>>) -> String {
    macro_rules! print {
        ($name:literal: |$a:ident, $($x:ident: $c_type:ident[$words:tt]),*| $result:expr) => {{
            let function = Function::<W>::default();
            $(let $x = function.parameter::<$words>(stringify!($c_type));)*
            let $a = &function.tape;
            let result = $result;
            function.print($name, &result, None)
        }};
    }
    let mut functions = vec![
        print!("fused": |a, x: number[K], y: number[K], c: number[K]| network::fma(a, x, y, c)),
        print!("accumulate": |a, sums: number[K], x: factor[X], y: factor[X]| match step {
            Some(step) => step(a, sums, x, y),
            None => levels::accumulate(a, sums, x, y),
        }),
        print!("carry": |a, sums: number[K]| if step.is_some() { sums } else { levels::sweep(a, sums) }),
        print!("merge": |a, total: number[K], sums: number[K]| levels::sweep(a, levels::merge(a, total, sums))),
        print!("normalise": |a, sums: number[K]| normalise(a, sums)),
    ];
    if K == 2 {
        functions.extend([
            print!("prescan": |a, sums: number[2], x: factor[X], y: factor[X]| biased::prescan(a, sums, x, y)),
            print!("biased_start": |a, prescan: number[2]| biased::start(a, prescan)),
            print!("biased_first": |a, start: number[2]| [start[0], a.number(0.0)]),
            print!("biased_step": |a, sums: number[2], x: factor[X], y: factor[X]| biased::step(a, sums, x[0], y[0])),
            print!("biased_carry": |a, sums: number[2]| biased::carry(a, sums)),
            print!("biased_finish": |a, sums: number[2], start: number[2]| biased::finish(a, sums, start)),
        ]);
    }
    functions.concat()
}

/// An operation with its special values: the common path, the rare one, and the choice between them.
fn operation<O: Arithmetic<N>, W: Ieee, const K: usize, const N: usize>(name: &str) -> String {
    let [common, special] = [(); 2].map(|()| Function::<W>::default());
    let arguments = |function: &Function<W>| [(); N].map(|()| function.parameter::<K>("number"));
    let (result, holds) = O::common(&common.tape, arguments(&common));
    let rare = O::special(&special.tape, arguments(&special));
    let list = |prefix: &str| Vec::from_iter((0..N).map(|i| format!("{prefix}p{i}"))).join(", ");
    let (declared, passed) = (list("number "), list(""));
    [
        common.print(&format!("{name}_common"), &result, Some(holds)),
        special.print(&format!("{name}_special"), &rare, None).replacen("DEVICE", "RARE", 1),
        format!("DEVICE number {name}({declared}) {{\n    bool holds;\n    number z = {name}_common({passed}, holds);\n"),
        format!("    return holds ? z : {name}_special({passed});\n}}\n\n"),
    ]
    .concat()
}
