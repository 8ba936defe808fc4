//! The spectrum of a matrix far from normal, in `f64` beside the true one.
//!
//! Hatano and Nelson's open chain is tridiagonal, with 1/2 above the diagonal and 2 below. A diagonal scaling
//! makes it symmetric, so its eigenvalues are real: `2 cos(k π / (n + 1))`. But they are so ill-conditioned
//! that rounding spreads them over an ellipse. Pass a file name to have that drawn as SVG.

use multiword::{Dd, Qd, Real, Td, prelude::*};
use ndarray::Array2;
use plotters::prelude::*;
use std::error::Error;

const ORDER: usize = 120;

type Points = Vec<(f64, f64)>;

fn true_values() -> impl Iterator<Item = Qd> {
    (1..=ORDER).map(|k| (Qd::PI * Qd::from(k) / Qd::from(ORDER + 1)).cos() * 2.0)
}

/// Prints how far off the values are, beside the library's own estimate, and returns them.
fn spectrum<R: Real>(name: &str) -> multiword::Result<Points> {
    let hop = |(i, j)| R::from_double(0.5 * f64::from(j == i + 1) + 2.0 * f64::from(i == j + 1));
    let eig = Array2::from_shape_fn((ORDER, ORDER), hop).eig_two_sided()?;
    let distance = |re: Qd, im: Qd| {
        true_values().map(|value| f64::from((re - value).hypot(im))).fold(f64::INFINITY, f64::min)
    };
    let error =
        eig.values.iter().map(|z| distance(z.re.convert(), z.im.convert())).fold(0.0, f64::max);
    let estimate = eig.errors.iter().copied().fold(0.0, f64::max);
    println!("{name:>3}: worst error {error:.0e}, estimated as {estimate:.0e}");
    Ok(eig.values.iter().map(|z| (z.re.convert(), z.im.convert())).collect())
}

fn draw(path: &str, series: [(&str, RGBColor, Points); 3]) -> Result<(), Box<dyn Error>> {
    let area = SVGBackend::new(path, (720, 440)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .caption(
            format!("Eigenvalues of a Hatano–Nelson chain of {ORDER} sites"),
            ("sans-serif", 22),
        )
        .margin(16)
        .set_left_and_bottom_label_area_size(52)
        .build_cartesian_2d(-2.6..2.6, -1.4..1.4)?;
    let font = ("sans-serif", 15);
    chart
        .configure_mesh()
        .disable_mesh()
        .label_style(font)
        .x_desc("real part")
        .y_desc("imaginary part")
        .draw()?;
    for (name, colour, points) in series {
        let dot = move |point| Circle::new(point, 3, colour.filled());
        let dots = points.into_iter().map(|point| EmptyElement::at(point) + dot((0, 0)));
        chart.draw_series(dots)?.label(name).legend(dot);
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperRight)
        .label_font(font)
        .draw()?;
    Ok(area.present()?)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (double, dd) = (spectrum::<f64>("f64")?, spectrum::<Dd>("Dd")?);
    spectrum::<Td>("Td")?;
    spectrum::<Qd>("Qd")?;
    let truth = true_values().map(|value| (value.into(), 0.0)).collect();
    let series = [
        ("f64", RGBColor(213, 94, 0), double),
        ("Dd", RGBColor(0, 158, 115), dd),
        ("true, and Qd", RGBColor(0, 114, 178), truth),
    ];
    std::env::args().nth(1).map_or(Ok(()), |path| draw(&path, series))
}
