//! Matrix Market files.

use crate::sparse::compressed;
use crate::support::*;
use multiword::io::{self, Field, Symmetry};
use multiword::{Dd, Ds, Element, Error, Qd};
use ndarray::{Array2, array};
use num_complex::Complex;
use tempfile::NamedTempFile;

fn file(text: impl AsRef<[u8]>) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    file
}

/// Reads the text after `%%MatrixMarket matrix`, both ways.
fn read<T: Element>(text: &str) -> Result<Array2<T>, Error> {
    let file = file(format!("%%MatrixMarket matrix {text}"));
    let dense = io::read_dense::<T>(&file)
        .inspect_err(|_| assert!(io::read_sparse::<T>(&file).is_err()))?;
    assert_eq!(io::read_sparse::<T>(&file).unwrap().to_dense(), dense);
    Ok(dense)
}

#[test]
fn every_format_field_and_symmetry() {
    let real = |text| read::<f64>(text).unwrap();
    assert_eq!(
        real("array integer general\n2 3\n1\n2\n3\n4\n5\n6"),
        array![[1.0, 3.0, 5.0], [2.0, 4.0, 6.0]]
    );
    assert_eq!(real("array real symmetric\n2 2\n1\n2\n3\n"), array![[1.0, 2.0], [2.0, 3.0]]);
    assert_eq!(
        real("array real skew-symmetric\n3 3\n1\n2\n3\n"),
        array![[0.0, -1.0, -2.0], [1.0, 0.0, -3.0], [2.0, 3.0, 0.0]]
    );
    assert_eq!(
        real("coordinate real skew-symmetric\n2 2 1\n1 2 4\n"),
        array![[0.0, 4.0], [-4.0, 0.0]]
    );
    assert_eq!(
        real("coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"),
        array![[1.0, 1.0], [1.0, 0.0]]
    );
    assert_eq!(real("coordinate real general\n1 2 3\n1 2 1\n1 1 5\n1 2 .5\n"), array![[5.0, 1.5]]);
    assert_eq!(real("coordinate real general\n0 0 0\n").dim(), (0, 0));
    let z = Complex::new;
    let hermitian = array![[z(1.0, 0.0), z(2.0, -3.0)], [z(2.0, 3.0), z(4.0, 0.0)]];
    assert_eq!(
        read::<Complex<f64>>("array complex hermitian\n2 2\n1 0\n2 3\n4 0\n").unwrap(),
        hermitian
    );
    assert_eq!(
        read::<Complex<f64>>("coordinate complex hermitian\n2 2 3\n1 1 1 0\n2 1 2 3\n2 2 4 0\n")
            .unwrap(),
        hermitian
    );
}

#[test]
fn the_fields_of_scipy() {
    let real = |text| read::<Dd>(text).unwrap().mapv(f64::from);
    assert_eq!(real("array double general\n1 2\n1.5\n2\n"), array![[1.5, 2.0]]);
    assert_eq!(real("coordinate pattern general\n1 2 1\n1 2 7.5\n"), array![[0.0, 1.0]]);
    let largest = read::<Dd>("array unsigned-integer general\n1 1\n18446744073709551615\n");
    assert_eq!(largest.unwrap(), array![[Dd::from(u64::MAX)]]);
}

/// Each case has a file as version 0.1.0 wrote it, under a banner that the format does not allow.
#[test]
fn banners_are_valid_and_the_invalid_ones_of_old_files_still_read() {
    use {Field::*, Symmetry::*};
    let (even, odd) = (array![[0.0, 1.0], [1.0, 0.0]], array![[0.0, -1.0], [1.0, 0.0]]);
    let cases = [
        (&even, Real, Hermitian, "real hermitian\n2 2 1\n2 1 1e0\n", "real symmetric"),
        (&even, Integer, Hermitian, "integer hermitian\n2 2 1\n2 1 1\n", "integer symmetric"),
        (&even, Pattern, Hermitian, "pattern hermitian\n2 2 1\n2 1\n", "pattern symmetric"),
        (
            &odd,
            Pattern,
            SkewSymmetric,
            "pattern skew-symmetric\n2 2 1\n2 1\n",
            "integer skew-symmetric",
        ),
    ];
    let file = file("");
    for (a, field, symmetry, old, banner) in cases {
        assert_eq!(&read::<f64>(&format!("coordinate {old}")).unwrap(), a);
        io::write_sparse_as(&file, &compressed(a), field, symmetry).unwrap();
        let text = std::fs::read_to_string(&file).unwrap();
        assert!(
            text.starts_with(&format!("%%MatrixMarket matrix coordinate {banner}\n")),
            "{text}"
        );
        assert_eq!(&io::read_dense::<f64>(&file).unwrap(), a);
    }
    assert_eq!(read::<f64>("array real hermitian\n2 2\n0e0\n1e0\n0e0\n").unwrap(), even);
}

#[test]
fn a_vector_is_a_column_or_a_row() {
    let read = |text| io::read_vector::<f64>(file(format!("%%MatrixMarket matrix {text}")));
    assert_eq!(read("array real general\n1 2\n1\n2\n").unwrap(), array![1.0, 2.0]);
    assert_eq!(read("coordinate real general\n3 1 1\n2 1 5\n").unwrap(), array![0.0, 5.0, 0.0]);
    assert!(read("coordinate real general\n2 2 0\n").unwrap_err().to_string().contains("2 x 2"));
}

#[test]
fn a_slice_of_a_sparse_matrix_is_written_as_it_is() {
    let (a, file) = (array![[7.0, 7.0], [4.0, 0.0], [1.0, 3.0]], file(""));
    io::write_sparse(&file, &compressed(&a).slice_outer(1..3).to_owned()).unwrap();
    assert_eq!(io::read_dense::<f64>(&file).unwrap(), a.slice(ndarray::s![1.., ..]));
}

#[test]
fn errors_keep_their_source() {
    use std::error::Error as _;
    let missing = io::read_header("no such file.mtx").unwrap_err();
    let source = missing.source().unwrap().downcast_ref::<std::io::Error>();
    assert_eq!(source.unwrap().kind(), std::io::ErrorKind::NotFound);

    let parse = |text: &str| -> multiword::Result<Qd> { Ok(text.parse::<Qd>()?) };
    assert_eq!(parse("2.5").unwrap(), 2.5);
    assert!(parse("2,5").unwrap_err().source().unwrap().is::<multiword::ParseError>());
}

#[test]
fn files_as_people_save_them() {
    let text = b"\xef\xbb\xbf%%matrixmarket MATRIX Coordinate REAL General\r\n% caf\xe9\r\n\r\n\t1\t5  5 \r\n1 1 .1\r\n% a note\r\n\r\n1 2 1.0D-01\r\n1 3 +10q-2 % another\r\n01 4 1E-1\r\n1 5 0.1000+000";
    assert_eq!(
        io::read_dense::<Qd>(file(text)).unwrap(),
        Array2::from_elem((1, 5), "0.1".parse::<Qd>().unwrap())
    );
}

#[test]
fn a_bad_file_gives_the_line_and_the_cause() {
    let cases = [
        ("coordinate real\n", 1, "banner"),
        ("coordinate quaternion general\n", 1, "\"quaternion\""),
        ("array pattern general\n", 1, "coordinate format"),
        ("array complex general\n1 1\n1 2\n", 1, "complex element type"),
        ("array real general\n% only a comment\n", 2, "size line"),
        ("array real general\n2 -2\n", 2, "whole number"),
        ("array real symmetric\n2 3\n", 2, "square"),
        ("array real general\n100000 100000\n", 2, "limit"),
        ("coordinate real general\n99999999999999999999999 1 1\n", 2, "limit"),
        ("coordinate real general\n9000 9000 999999999999\n1 1 1\n", 3, "after 1 of"),
        ("array real general\n1 1\n1\n2\n", 4, "more than the 1"),
        ("coordinate real general\n2 2 1\n\n3 1 1\n", 4, "row \"3\""),
        ("coordinate real general\n2 2 1\n1 0 1\n", 3, "count from 1"),
        ("coordinate real general\n2 2 1\n1 1\n", 3, "expected row, column, value"),
        ("coordinate real general\n2 2 1\n1 1 1,5\n", 3, "not a number"),
        ("coordinate real general\n2 2 1\n1 1 1e60\n", 3, "range"),
        ("coordinate real general\n1 1 2\n1 1 3e38\n1 1 3e38\n", 4, "sum"),
        ("coordinate pattern general\n2 2 1\n1 1 x\n", 3, "not a number"),
        ("coordinate real skew-symmetric\n2 2 1\n1 1 1\n", 3, "diagonal"),
        ("coordinate real symmetric\n2 2 2\n1 2 1\n2 1 1\n", 3, "both triangles"),
    ];
    for (text, expected, part) in cases {
        let error = read::<Ds>(text).unwrap_err();
        assert!(
            matches!(&error, Error::BadFile { line, cause, .. } if *line == expected && cause.contains(part)),
            "{error}"
        );
    }
    assert!(io::read_dense::<Dd>(file("")).unwrap_err().to_string().contains("empty"));
    assert!(
        io::read_dense::<Dd>(file("1,2\n"))
            .unwrap_err()
            .to_string()
            .contains("not a Matrix Market file")
    );
    assert!(matches!(io::read_sparse::<Dd>("no such file.mtx"), Err(Error::Io { .. })));
}

#[test]
fn damaged_files_never_panic() {
    const PIECES: [&[u8]; 14] = [
        b"",
        b" ",
        b"\n",
        b"0",
        b"9",
        b"-",
        b"+",
        b"%",
        b"e",
        b"D",
        b".",
        b"\xff",
        b"\xc3\xa9",
        b"18446744073709551615",
    ];
    let seeds = [
        "coordinate complex hermitian\n3 3 3\n1 1 1.5 0\n3 1 -2e1 4\n2 2 1 0\n",
        "array real skew-symmetric\n3 3\n1.0\n2.5+001\n3\n",
    ];
    let (rng, file) = (&mut Rng::with_seed(1), file(""));
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut bytes = format!("%%MatrixMarket matrix {}", seeds[rng.usize(..2)]).into_bytes();
        for _ in 0..rng.usize(1..4) {
            let at = rng.usize(rng.clone().usize(..bytes.len())..bytes.len());
            bytes
                .splice(at..at + rng.usize(..2), PIECES[rng.usize(..PIECES.len())].iter().copied());
        }
        std::fs::write(&file, &bytes).unwrap();
        match (io::read_dense::<Complex<Dd>>(&file), io::read_sparse::<Complex<Dd>>(&file)) {
            (Ok(dense), Ok(sparse)) => {
                assert_eq!(dense, sparse.to_dense(), "{:?}", String::from_utf8_lossy(&bytes));
                accepted += 1;
            }
            (Err(dense), Err(sparse)) => {
                assert!([dense, sparse].iter().all(|error| error.to_string().lines().count() == 1));
            }
            _ => panic!("the readers disagree on {:?}", String::from_utf8_lossy(&bytes)),
        }
    }
    assert!(accepted > 500);
}

fn writing_loses_nothing<T: Checked>() {
    let rng = &mut Rng::with_seed(2);
    let (file, field) = (file(""), if T::IS_COMPLEX { Field::Complex } else { Field::Real });
    let a = Array2::from_shape_simple_fn((7, 7), || {
        T::from_parts(Tested::awkward(rng), Tested::awkward(rng)) * number(rng.bool())
    });
    let whole =
        a.mapv(|x| T::from_real(num_traits::Float::round(x.real_part() * Tested::two_to(70))));
    let forms = [
        (a.slice(ndarray::s![.., ..4]).to_owned(), field, Symmetry::General),
        (&a + &a.t(), field, Symmetry::Symmetric),
        (&a - &a.t(), field, Symmetry::SkewSymmetric),
        (&a + &adjoint(&a), field, Symmetry::Hermitian),
        (whole, Field::Integer, Symmetry::General),
    ];
    for (a, field, symmetry) in forms {
        io::write_dense_as(&file, &a, field, symmetry).unwrap();
        assert_eq!(io::read_dense::<T>(&file).unwrap(), a);
        io::write_sparse_as(&file, &compressed(&a).to_csc(), field, symmetry).unwrap();
        assert_eq!(io::read_sparse::<T>(&file).unwrap(), compressed(&a));
        let is_real_hermitian = symmetry == Symmetry::Hermitian && !T::IS_COMPLEX;
        let declared = if is_real_hermitian { Symmetry::Symmetric } else { symmetry };
        assert_eq!(io::read_header(&file).unwrap().symmetry, declared);
    }
    io::write_sparse_as(
        &file,
        &compressed(&Array2::<T>::ones((3, 3))),
        Field::Pattern,
        Symmetry::Symmetric,
    )
    .unwrap();
    assert_eq!(io::read_dense::<T>(&file).unwrap(), Array2::ones((3, 3)));
    io::write_vector(&file, &a.column(2)).unwrap();
    assert_eq!(io::read_vector::<T>(&file).unwrap(), a.column(2));
    assert_eq!(io::read_dense::<T>(&file).unwrap().dim(), (7, 1));
    io::write_sparse(&file, &compressed(&a)).unwrap();
    assert_eq!(io::read_dense::<T>(&file).unwrap(), a);
    io::write_dense(&file, &a).unwrap();
    assert!(
        io::write_dense_as(&file, &a, field, Symmetry::Symmetric).is_err()
            && io::write_dense_as(&file, &a, Field::Integer, Symmetry::General).is_err()
    );
    assert_eq!(io::read_dense::<T>(&file).unwrap(), a);
}
for_six!(writing_loses_nothing, double = f64, complex_qd = super::Complex<super::Qd>);

#[cfg(unix)]
mod replacing {
    use multiword::{Dd, Error, io};
    use ndarray::{Array1, array};
    use std::fs::{self, File, Permissions};
    use std::io::Read;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{PermissionsExt, symlink};
    use std::path::Path;
    use std::process::Command;

    const ONE: &str = "%%MatrixMarket matrix array real general\n1 1\n1e0\n";

    fn write_one(path: impl AsRef<Path>) -> multiword::Result<()> {
        io::write_vector(path, &array![Dd::ONE])
    }

    /// The test runs itself again under a limit on the size of files, which acts as a full disk.
    #[test]
    fn a_failed_write_leaves_everything_as_it_was() {
        if let Some(directory) = std::env::var_os("MULTIWORD_FULL_DIRECTORY") {
            for name in ["old.mtx", "new.mtx"] {
                let path = Path::new(&directory).join(name);
                let result = io::write_vector(path, &Array1::from_elem(1000, Dd::PI));
                assert!(matches!(result, Err(Error::Io { .. })));
            }
            return;
        }
        let directory = tempfile::tempdir().unwrap();
        write_one(directory.path().join("old.mtx")).unwrap();
        let child = Command::new("sh")
            .args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$@\"", "sh"])
            .args(std::env::var("MULTIWORD_TEST_RUNNER").iter().flat_map(|line| line.split(' ')))
            .arg(std::env::current_exe().unwrap())
            .arg("a_failed_write_leaves_everything_as_it_was")
            .env("MULTIWORD_FULL_DIRECTORY", directory.path())
            .output()
            .unwrap();
        assert!(String::from_utf8_lossy(&child.stdout).contains(" 1 passed"), "{child:?}");
        assert_eq!(fs::read_to_string(directory.path().join("old.mtx")).unwrap(), ONE);
        assert_eq!(fs::read_dir(&directory).unwrap().count(), 1);
    }

    #[test]
    fn permissions_and_links_are_kept() {
        let directory = tempfile::tempdir().unwrap();
        let at = |name| directory.path().join(name);
        let mode = |name| fs::metadata(at(name)).unwrap().permissions().mode() & 0o777;
        fs::create_dir(at("inner")).unwrap();
        symlink("inner/link", at("link")).unwrap();
        symlink("../target", at("inner/link")).unwrap();
        write_one(at("link")).unwrap();
        fs::write(at("usual"), "").unwrap();
        assert_eq!(mode("target"), mode("usual"));

        fs::write(at("target"), "old").unwrap();
        fs::set_permissions(at("target"), Permissions::from_mode(0o606)).unwrap();
        write_one(at("link")).unwrap();
        assert!(at("link").is_symlink() && at("inner/link").is_symlink());
        assert_eq!((&*fs::read_to_string(at("target")).unwrap(), mode("target")), (ONE, 0o606));

        // Only a privileged user may write a read-only file.
        fs::set_permissions(at("target"), Permissions::from_mode(0o444)).unwrap();
        let may_write = File::options().write(true).open(at("target")).is_ok();
        assert_eq!(write_one(at("target")).is_ok(), may_write);

        symlink("loop", at("loop")).unwrap();
        assert!(write_one(at("loop")).is_err() && write_one(at("inner")).is_err());
    }

    #[test]
    fn pipes_and_open_descriptors_are_written_directly() {
        let name = |descriptor: &dyn AsRawFd| format!("/dev/fd/{}", descriptor.as_raw_fd());
        let (mut reader, writer) = std::io::pipe().unwrap();
        write_one(name(&writer)).unwrap();
        let mut text = [0; ONE.len()];
        reader.read_exact(&mut text).unwrap();
        assert_eq!(text, ONE.as_bytes());

        let redirected = tempfile::NamedTempFile::new().unwrap();
        write_one(name(redirected.as_file())).unwrap();
        assert_eq!(redirected.as_file().metadata().unwrap().len(), ONE.len() as u64);
    }
}
