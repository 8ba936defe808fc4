//! Matrix Market files, read and written.
//!
//! Both formats (`coordinate`, `array`), every field and every symmetry are read, into a dense or a
//! sparse matrix. Digits are parsed straight into the element type, and repeated entries are summed.
//! Writing loses no digit: the file reads back as the same values in the same type. A write
//! that fails leaves the old file as it was.
//!
//! ```
//! use multiword::{Qd, io};
//! use ndarray::array;
//!
//! let path = std::env::temp_dir().join("multiword-thirds.mtx");
//! let a = array![[1, 2], [2, 4]].mapv(|x| Qd::from(x) / 3.0);
//! io::write_dense_as(&path, &a, io::Field::Real, io::Symmetry::Symmetric)?;
//! assert_eq!(io::read_dense::<Qd>(&path)?, a);
//! # std::fs::remove_file(path).unwrap();
//! # Ok::<(), multiword::Error>(())
//! ```

mod header;
mod lines;
mod parse;
mod read;
mod replace;
mod write;

pub use header::{Field, Format, Header, MAX_DIMENSION, Symmetry};
pub use read::{MAX_DENSE_ENTRIES, read_dense, read_header, read_sparse, read_vector};
pub use write::{write_dense, write_dense_as, write_sparse, write_sparse_as, write_vector};

use crate::error::Error;
use std::path::Path;

fn io_error(path: &Path) -> impl FnOnce(std::io::Error) -> Error {
    move |source| Error::Io { path: path.to_owned(), source }
}
