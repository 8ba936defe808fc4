//! Tables of costs: `cargo bench --bench costs [-- TABLE [ROW...]]`.
//! In the place of a table, `plot` redraws `docs/gemm.svg`.
//!
//! A cost is the time for one unit of work, times the core's peak rate of `f64` multiply-adds.

#[path = "../common/mod.rs"]
mod common;
#[path = "../../examples/solve/plot.rs"]
mod plot;
mod tables;

use common::clock;

/// Parts of the names of the rows that are wanted. With none, all are.
struct Filter(Vec<String>);

impl Filter {
    fn admits(&self, row: &str) -> bool {
        self.0.is_empty() || self.0.iter().any(|part| row.contains(part))
    }
}

type Table = fn(&Filter);

const TABLES: &[(&str, Table)] = &[
    ("gemm", tables::gemm),
    ("data", tables::data),
    ("blas", tables::blas),
    ("functions", tables::functions),
    ("accurate", tables::accurate),
    ("solvers", tables::solvers),
    ("hermitian", tables::hermitian),
    ("threads", tables::threads),
    ("paper", tables::paper),
];

fn main() {
    let mut args = std::env::args().skip(1).filter(|arg| arg != "--bench");
    let (wanted, filter) = (args.next(), Filter(args.collect()));
    fastrand::seed(1);
    println!("{}", clock::describe());
    if wanted.as_deref() == Some("plot") {
        return clock::on_threads(1, tables::plot);
    }
    for (name, table) in
        TABLES.iter().filter(|(name, _)| wanted.as_deref().is_none_or(|wanted| wanted == *name))
    {
        println!("\n## {name}\n");
        clock::on_threads(1, || table(&filter));
    }
}
