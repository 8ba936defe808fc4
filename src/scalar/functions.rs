//! Roots, fused operations and the elementary functions, as methods.

use super::{MultiWord, Word};
use crate::math::elementary::Function;
use crate::math::{Op, SpecialFunction, arithmetic};

macro_rules! methods {
    ($($name:ident($($argument:ident),*) = $function:ident: $doc:literal;)*) => {$(
        #[doc = $doc]
        #[inline]
        pub fn $name(self, $($argument: Self),*) -> Self {
            Self::call(Op::Function(Function::$function), [self, $($argument),*])
        }
    )*};
}

impl<T: Word, const K: usize> MultiWord<T, K> {
    /// `self * y + c` by the fused network, within 34, 184 or 812 `u^K (|self * y| + |c|)`.
    #[inline(always)]
    pub fn mul_add(self, y: Self, c: Self) -> Self {
        Self::compute(arithmetic::MulAdd, Op::MulAdd, [self, y, c])
    }

    /// `self * y + c` with an error relative to the result, whatever cancels. It is about ten times
    /// slower than [`mul_add`](Self::mul_add).
    ///
    /// ```
    /// # use multiword::Dd;
    /// let x = Dd::from_words([1.0, 2f64.powi(-80)]);
    /// assert_eq!(x.mul_add_exact(x, -(x * x)), 2f64.powi(-160));
    /// ```
    #[inline]
    pub fn mul_add_exact(self, y: Self, c: Self) -> Self {
        Self::call(Op::MulAddExact, [self, y, c])
    }

    /// The square root.
    #[inline(always)]
    pub fn sqrt(self) -> Self {
        Self::compute(arithmetic::Sqrt, Op::Sqrt, [self])
    }

    /// `1 / self`.
    #[inline]
    pub fn recip(self) -> Self {
        Self::ONE / self
    }

    /// An integer power. It is exact if the result fits.
    #[inline]
    pub fn powi(self, n: i32) -> Self {
        if n == 2 { self * self } else { Self::call(Op::IntegerPower(n), [self]) }
    }

    /// The logarithm to any base.
    pub fn log(self, base: Self) -> Self {
        self.ln() / base.ln()
    }

    /// The sine and the cosine.
    pub fn sin_cos(self) -> (Self, Self) {
        (self.sin(), self.cos())
    }

    /// Converts radians to degrees.
    pub fn to_degrees(self) -> Self {
        self * Self::DEGREES_PER_RADIAN
    }

    /// Converts degrees to radians.
    pub fn to_radians(self) -> Self {
        self * Self::RADIANS_PER_DEGREE
    }

    /// The gamma function. It is infinite at zero, and NaN at the negative integers.
    ///
    /// ```
    /// # use multiword::Qd;
    /// assert_eq!(Qd::from(5).gamma(), 24.0);
    /// assert!((Qd::from(0.5).gamma() - Qd::PI.sqrt()).abs() < 1e-63);
    /// ```
    pub fn gamma(self) -> Self {
        Self::call(Op::Special(SpecialFunction::Gamma), [self])
    }

    /// `ln |Γ(self)|`, which stays in range where [`gamma`](Self::gamma) overflows.
    ///
    /// ```
    /// # use multiword::Dd;
    /// assert_eq!(format!("{:.20}", Dd::from(1000).ln_gamma()), "5905.22042320918121182608");
    /// ```
    pub fn ln_gamma(self) -> Self {
        Self::call(Op::Special(SpecialFunction::LnGamma), [self])
    }

    /// The error function.
    ///
    /// ```
    /// # use multiword::Dd;
    /// assert_eq!(format!("{:.20}", Dd::ONE.erf()), "0.84270079294971486934");
    /// ```
    pub fn erf(self) -> Self {
        Self::call(Op::Special(SpecialFunction::Erf), [self])
    }

    /// `1 - erf(self)`, accurate where that is tiny.
    ///
    /// ```
    /// # use multiword::Dd;
    /// assert_eq!(format!("{:.20e}", Dd::from(10).erfc()), "2.08848758376254475700e-45");
    /// ```
    pub fn erfc(self) -> Self {
        Self::call(Op::Special(SpecialFunction::Erfc), [self])
    }

    methods! {
        exp() = Exp: "`e^self`.";
        exp2() = Exp2: "`2^self`.";
        exp_m1() = ExpM1: "`e^self - 1`, accurate near zero.";
        ln() = Ln: "The natural logarithm.";
        log2() = Log2: "The logarithm to base 2.";
        log10() = Log10: "The logarithm to base 10.";
        ln_1p() = Ln1p: "`ln(1 + self)`, accurate near zero.";
        powf(exponent) = Powf: "A real power.";
        cbrt() = Cbrt: "The cube root.";
        hypot(other) = Hypot: "`sqrt(self^2 + other^2)`, without overflow or underflow on the way.";
        sin() = Sin: "The sine of an angle in radians.";
        cos() = Cos: "The cosine of an angle in radians.";
        tan() = Tan: "The tangent of an angle in radians.";
        asin() = Asin: "The arcsine, from -π/2 to π/2.";
        acos() = Acos: "The arccosine, from 0 to π.";
        atan() = Atan: "The arctangent, from -π/2 to π/2.";
        atan2(x) = Atan2: "The angle of the point `(x, self)`, from -π to π.";
        sinh() = Sinh: "The hyperbolic sine.";
        cosh() = Cosh: "The hyperbolic cosine.";
        tanh() = Tanh: "The hyperbolic tangent.";
        asinh() = Asinh: "The inverse hyperbolic sine.";
        acosh() = Acosh: "The inverse hyperbolic cosine.";
        atanh() = Atanh: "The inverse hyperbolic tangent.";
    }
}
