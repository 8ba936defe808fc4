//! The interpreter that records operations, to count them or to print them in another language.

use super::{Arith, Ieee, Select};
use std::cell::RefCell;

/// The value that an instruction defines: its position on the tape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name(pub usize);

/// What an instruction computes from its operands, as the method of the same name does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opcode {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    Neg,
    Abs,
    MulAdd,
    Less,
    Equal,
    And,
    Or,
    Not,
    Select,
    Exponent,
    PowerOfTwo,
}

/// One recorded step.
#[derive(Clone, Debug, PartialEq)]
pub enum Instruction<W> {
    /// The next word of the arguments.
    Input,
    Constant(W),
    Apply(Opcode, Vec<Name>),
    /// A copy that `EndLoop` assigns to.
    Variable(Name),
    Loop,
    /// Leaves the loop unless the mask is set.
    While(Name),
    /// Assigns each variable its next value and goes round again.
    EndLoop(Vec<(Name, Name)>),
}

/// A recording. `&Tape` is the interpreter.
#[derive(Default)]
pub struct Tape<W>(RefCell<Vec<Instruction<W>>>);

impl<W: Ieee> Tape<W> {
    /// Declares an argument of `K` words.
    pub fn input<const K: usize>(&self) -> [Name; K] {
        std::array::from_fn(|_| self.push(Instruction::Input))
    }

    /// Everything recorded so far.
    pub fn instructions(&self) -> Vec<Instruction<W>> {
        self.0.borrow().clone()
    }

    /// The floating-point operations recorded. A change of sign is free, as it is in hardware.
    #[cfg(feature = "internals")]
    pub fn operation_count(&self) -> usize {
        use Opcode::{Add, Div, Mul, MulAdd, Sqrt, Sub};
        let counts = |step: &&_| {
            matches!(step, Instruction::Apply(Add | Sub | Mul | Div | Sqrt | MulAdd, _))
        };
        self.0.borrow().iter().filter(counts).count()
    }

    fn push(&self, instruction: Instruction<W>) -> Name {
        let mut instructions = self.0.borrow_mut();
        instructions.push(instruction);
        Name(instructions.len() - 1)
    }

    fn is_negative_zero(&self, name: Name) -> bool {
        matches!(self.0.borrow()[name.0], Instruction::Constant(w) if w.is_zero() && w.is_sign_negative())
    }
}

macro_rules! record {
    ($($name:ident => $opcode:ident($($operand:ident),*);)*) => {$(
        fn $name(self, $($operand: Name),*) -> Name {
            self.push(Instruction::Apply(Opcode::$opcode, vec![$($operand),*]))
        }
    )*};
}

impl<W: Ieee> Arith for &Tape<W> {
    type Word = W;
    type V = Name;

    fn constant(self, word: W) -> Name {
        self.push(Instruction::Constant(word))
    }

    fn add(self, x: Name, y: Name) -> Name {
        // Sums start from -0, which compilers drop too.
        if self.is_negative_zero(x) {
            y
        } else {
            self.push(Instruction::Apply(Opcode::Add, vec![x, y]))
        }
    }

    record! {
        sub => Sub(x, y);
        mul => Mul(x, y);
        div => Div(x, y);
        sqrt => Sqrt(x);
        neg => Neg(x);
        abs => Abs(x);
        mul_add => MulAdd(x, y, c);
    }
}

impl<W: Ieee> Select for &Tape<W> {
    type Mask = Name;

    record! {
        less => Less(x, y);
        equal => Equal(x, y);
        and => And(p, q);
        or => Or(p, q);
        not => Not(p);
        select => Select(mask, yes, no);
        exponent => Exponent(x);
        power_of_two => PowerOfTwo(exponent);
    }

    fn any(self, _mask: Name) -> bool {
        true
    }

    fn repeat<const N: usize>(
        self,
        state: [Name; N],
        unfinished: impl Fn([Name; N]) -> Name,
        step: impl Fn([Name; N]) -> [Name; N],
    ) -> [Name; N] {
        let variables = state.map(|value| self.push(Instruction::Variable(value)));
        self.push(Instruction::Loop);
        self.push(Instruction::While(unfinished(variables)));
        self.push(Instruction::EndLoop(variables.into_iter().zip(step(variables)).collect()));
        variables
    }
}
