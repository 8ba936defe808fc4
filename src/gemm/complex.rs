//! A complex product as four real ones. Three would do, but not keep each part accurate by itself.

use super::{Route, direct};
use crate::driver::{Conjugate, Gemm, Scalar, TileSize, Update};
use crate::kernel::Table;
use crate::kernel::map::Source;
use crate::kernel::scratch::{Scratch, Slot};
use crate::math::Op;
use crate::view::{Buffer, View, ViewMut};

/// The most rows or columns of a product whose time goes to reading its larger factor.
const THIN: usize = 4;

/// Computes a complex product, given the table of its parts.
pub fn multiply(real: &Table, product: Gemm) {
    let (m, k, n) = product.shape();
    if m == 0 || k == 0 || n == 0 {
        return product.scale();
    }
    if m.min(n) <= THIN {
        let route = match Route::choose(real, (2 * m.min(n), k, m.max(n))) {
            Route::Large => Route::Fused,
            route => route,
        };
        let product = if n < m { product.transposed() } else { product };
        return product
            .in_tiles_and_blocks(route.tile_size(real), &|block| multiply_thin(route, block));
    }
    let format = &product.table.format;
    let is_real = |scalar: Scalar| format.leading_parts(&scalar.value(format))[1] == 0.0;
    if is_real(product.update.alpha) && is_real(product.update.beta) {
        return multiply_parts(real, product);
    }
    product.in_tiles(1, TileSize { mc: 512, nc: 512 }, &|_, _, tile| {
        let mut sums = Buffer::zeros(tile.c.dim(), format.size);
        multiply_parts(real, Gemm { c: sums.view_mut(), update: Update::OVERWRITE, ..tile });
        tile.add_sums(sums.view());
    });
}

/// Computes a block with few rows. Both parts of A are stacked, so each part of B is read once.
fn multiply_thin(route: Route, block: Gemm) {
    let ((m, k, n), real) = (block.shape(), block.table.real());
    let (format, size) = (&real.format, real.format.size);
    let mut scratch = Scratch::take(Slot::Widened);
    let (stacked, rest) = scratch.bytes((2 * k + 6 * n) * m * size).split_at_mut(2 * m * k * size);
    let (products, rest) = rest.split_at_mut(2 * m * n * size);
    let (sums, turned) = rest.split_at_mut(2 * m * n * size);

    let mut stacked = ViewMut::from_bytes(stacked, (2 * m, k), size);
    let ((mut upper, mut lower), [re, im]) =
        (stacked.view_mut().split_rows(m), block.a.view.parts());
    upper.copy_from(re);
    lower.copy_from(im);
    if block.a.conjugate == Conjugate::Yes {
        format.negate(lower);
    }
    // `sums` is A re(B), and `turned` is i A im(B), or its negative for a conjugated B.
    let [b_re, b_im] = block.b.view.parts();
    let mut all_finite = true;
    for (b, out, is_turned) in [(b_re, &mut *sums, false), (b_im, &mut *turned, true)] {
        all_finite &= direct::sums(route, real, stacked.view(), b, products);
        let (upper, lower) = View::from_bytes(products, (2 * m, n), size).split_rows(m);
        let [mut re, mut im] = ViewMut::from_bytes(out, (m, n), 2 * size).parts();
        re.copy_from(if is_turned { lower } else { upper });
        im.copy_from(if is_turned { upper } else { lower });
        if is_turned {
            format.negate(if block.b.conjugate == Conjugate::Yes { im } else { re });
        }
    }
    (real.map)(Op::Add, &[Source::Output, Source::Slice(turned)], sums);
    all_finite &= format.all_finite(View::from_row(sums, size));
    block.finish(sums, all_finite);
}

/// Computes a product whose scalars are real.
fn multiply_parts(real: &Table, product: Gemm) {
    let Gemm { table, a, b, c, update, part } = product;
    let (format, size) = (&real.format, real.format.size);
    let (alpha, beta) = (update.alpha.value(&table.format), update.beta.value(&table.format));
    let mut opposite = alpha;
    format.negate(ViewMut::from_row(&mut opposite, size));
    let add = |is_negated: bool, a: View, b: View, beta: Scalar, c: ViewMut| {
        let alpha = Scalar::alpha(format, &if is_negated { &opposite } else { &alpha }[..size]);
        super::multiply(Gemm { part, ..Gemm::new(real, a, b, c).with(alpha, beta) });
    };
    let [left, right] = [a, b].map(|factor| factor.conjugate == Conjugate::Yes);
    let ([a_re, a_im], [b_re, b_im], [mut re, mut im]) =
        (a.view.parts(), b.view.parts(), c.parts());
    let beta = Scalar::beta(format, &beta[..size]);
    add(false, a_re, b_re, beta, re.view_mut());
    add(left == right, a_im, b_im, Scalar::One, re);
    add(right, a_re, b_im, beta, im.view_mut());
    add(left, a_im, b_re, Scalar::One, im);
}
