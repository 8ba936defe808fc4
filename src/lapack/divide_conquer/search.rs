//! The safeguarded search for one root of a secular equation. It needs only `f64`.
//!
//! The root is held as an offset `m` from the nearer of its two poles, the *origin*. With
//! `w[j] = m / (pole[j] - root)`, the equation `1 + sum weight[j] / (pole[j] - root) = 0` reads
//! `m + sum weight[j] w[j] = weight[origin]`, where sums leave the origin out. No `w[j]` is much
//! above 1 in size, so nothing overflows.

/// The relative step under which Halley's method is sure to converge, with no bracket.
const NEAR: f64 = 1.0 / (1 << 18) as f64;
/// Steps after which every other one halves the bracket.
const FREE_STEPS: usize = 8;
/// Enough to narrow any bracket to [`NEAR`] in 30 halvings, and then to polish the root.
const MOST_STEPS: usize = 80;
/// Sums that are kept apart, so that the compiler can run them side by side.
const LANES: usize = 4;

/// The equation at a trial offset.
#[derive(Clone, Copy, Default)]
pub struct Moments {
    /// The weight of the origin.
    pub weight: f64,
    /// `m + sum weight[j] w[j]`.
    pub first: f64,
    /// `first - weight`, which is positive if the offset is too long.
    pub residual: f64,
    /// `sum weight[j] w[j]^2`.
    pub second: f64,
    /// `sum weight[j] w[j]^3`.
    pub third: f64,
    /// The sum of the sizes of the residual's terms, which bounds its rounding error.
    pub size: f64,
}

impl Moments {
    /// From the `w[j]`, with a zero at the origin.
    pub fn new(offset: f64, origin: usize, weights: &[f64], w: &[f64]) -> Self {
        let mut sums = [[0.0; LANES]; 4];
        let mut add = |lane: usize, weight: f64, w: f64| {
            let term = weight * w;
            for (sum, term) in sums.iter_mut().zip([term, term * w, term * w * w, term.abs()]) {
                sum[lane] += term;
            }
        };
        let ((weight_groups, last_weights), (groups, last)) =
            (weights.as_chunks::<LANES>(), w.as_chunks::<LANES>());
        for (weights, w) in weight_groups.iter().zip(groups) {
            (0..LANES).for_each(|lane| add(lane, weights[lane], w[lane]));
        }
        last_weights.iter().zip(last).for_each(|(&weight, &w)| add(0, weight, w));
        let [first, second, third, size] = sums.map(|[a, b, c, d]| (a + c) + (b + d));
        let (weight, first) = (weights[origin], offset + first);
        let size = size + offset.abs() + weight;
        Self { weight, first, residual: first - weight, second, third, size }
    }

    /// The `w` of the one pole that best stands for all but the origin.
    fn curvature(&self) -> f64 {
        if self.second > 0.0 { self.third / self.second } else { 0.0 }
    }

    /// Newton's step, relative to the offset.
    pub fn newton(&self) -> f64 {
        -self.residual / (self.second + self.weight)
    }

    /// What to add to `second + weight`, the denominator of Newton's step, to get Halley's.
    pub fn halley(&self) -> f64 {
        self.newton() * (self.third - self.weight)
    }

    /// Whether Halley's step leaves nothing to gain. Its error is its own cube, or its square times the
    /// error of [`halley`](Self::halley).
    pub fn is_last_step(&self, epsilon: f64) -> bool {
        let step = self.newton().abs();
        step * step * step.max(f64::EPSILON / 2.0) <= epsilon || self.is_noise(epsilon)
    }

    fn is_noise(&self, epsilon: f64) -> bool {
        self.residual.abs() <= 4.0 * epsilon * self.size
    }

    /// The factor that takes the offset to the root of a model with two poles: the origin, and one
    /// that matches three moments of the rest. NaN or negative if the model has no root.
    fn model(&self) -> f64 {
        let (first, second, k) =
            (self.first / self.weight, self.second / self.weight, self.curvature());
        let (a, b, c) = (second - k * first, first - second + k * (first + 1.0), 1.0 + k);
        let root = (b * b + 4.0 * a * c).sqrt();
        if b > 0.0 { 2.0 * c / (b + root) } else { (root - b) / (2.0 * a) }
    }
}

/// What to do with the offset next.
#[derive(Clone, Copy, PartialEq)]
pub enum Step {
    /// It is as good as the arithmetic can tell.
    Stop,
    /// Take Halley's step from it.
    Polish,
    /// Replace it by [`Search::offset`], from [`Search::origin`].
    Move,
}

/// The root above pole `index`.
#[derive(Clone, Copy)]
pub struct Search {
    index: usize,
    /// The distance to the next pole, which is infinite after the last.
    gap: f64,
    /// A bound on the distance from either pole.
    reach: f64,
    from_above: bool,
    distance: f64,
    bracket: [f64; 2],
    steps: usize,
}

impl Search {
    /// Starts halfway. `total` is the sum of the weights, which no root is farther from its pole.
    pub fn new(index: usize, gap: f64, total: f64) -> Self {
        let reach = gap.min(1.001 * total);
        let (distance, bracket) = (reach / 2.0, [0.0, reach]);
        Self { index, gap, reach, from_above: false, distance, bracket, steps: 0 }
    }

    pub fn origin(&self) -> usize {
        self.index + usize::from(self.from_above)
    }

    pub fn offset(&self) -> f64 {
        if self.from_above { -self.distance } else { self.distance }
    }

    /// Whether two words of a pole of this size tell the gap above it.
    pub fn is_resolved(&self, pole: f64) -> bool {
        self.gap > 1e-28 * pole.abs()
    }

    /// Opens the bracket again, for a wider type, which may find other signs.
    pub fn restart(&mut self) {
        (self.bracket, self.steps) =
            ([0.0, if self.from_above { self.gap } else { self.reach }], 0);
    }

    /// Finds the root as well as `f64` can, from the two leading words of the poles. `w` is scratch.
    pub fn guess(&mut self, [high, low]: [&[f64]; 2], weights: &[f64], w: &mut [f64]) {
        let mut step = Step::Move;
        while step == Step::Move {
            let (origin, offset) = (self.origin(), self.offset());
            let (origin_high, origin_low) = (high[origin], low[origin]);
            for (w, (high, low)) in w.iter_mut().zip(high.iter().zip(low)) {
                *w = offset / ((high - origin_high) + (low - origin_low) - offset);
            }
            w[origin] = 0.0;
            let moments = Moments::new(offset, origin, weights, w);
            step = self.step(&moments, f64::EPSILON / 4.0);
            if step == Step::Polish {
                let slope = moments.second + moments.weight + moments.halley();
                self.distance -= self.distance * (moments.residual / slope);
            }
        }
    }

    /// Takes in the equation at the present offset, as evaluated with this `epsilon`.
    pub fn step(&mut self, moments: &Moments, epsilon: f64) -> Step {
        self.steps += 1;
        if self.steps > MOST_STEPS {
            return Step::Stop;
        } else if moments.newton().abs() <= NEAR {
            return Step::Polish;
        } else if moments.is_noise(epsilon) {
            return Step::Stop;
        }
        self.bracket[usize::from(moments.residual > 0.0)] = self.distance;
        let ([low, high], proposal) = (self.bracket, self.distance * moments.model());
        let is_free = self.steps <= FREE_STEPS || self.steps.is_multiple_of(2);
        self.distance = if is_free && low < proposal && proposal < high {
            proposal
        } else {
            low.max(f64::MIN_POSITIVE).sqrt() * high.sqrt()
        };
        // A little past halfway, so that a root in the middle does not change sides at every step.
        if self.distance > 0.55 * self.gap {
            (self.from_above, self.distance) = (!self.from_above, self.gap - self.distance);
            self.bracket = [self.gap - high, self.gap - low];
        }
        Step::Move
    }
}
