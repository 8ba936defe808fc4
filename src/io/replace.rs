//! Writing a file all or nothing: beside the old one, and then renamed over it.

use std::fs::{self, File, Metadata};
use std::io::{Error, ErrorKind, Result};
use std::path::{Path, PathBuf};

/// Gives the file at `path` what `write` writes, or leaves it as it was.
///
/// A device or a pipe has no contents to keep, and is written directly.
pub fn replace(path: &Path, write: impl FnOnce(&File) -> Result<()>) -> Result<()> {
    let old = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return write(&File::create(path)?),
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let Some(target) = follow_links(path)? else {
        return write(&File::create(path)?);
    };
    if old.is_some() {
        // A rename would replace even a file that the user may not write.
        File::options().write(true).open(&target)?;
    }
    // `create_new` gives a new file the usual permissions, where tempfile's own are private.
    let new = tempfile::Builder::new()
        .make_in(directory_of(&target), |path| File::create_new(path))
        .map_err(|error| {
            Error::new(error.kind(), format!("cannot create a file in its directory: {error}"))
        })?;
    if let Some(old) = old {
        copy_access(&old, new.as_file())?;
    }
    write(new.as_file())?;
    // Some file systems report a full disk only now.
    new.as_file().sync_all()?;
    new.persist(&target)?;
    Ok(())
}

fn directory_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
///
/// It is `None` for the name of an open descriptor, such as `/dev/stdout`: whoever holds the
/// descriptor would never see a file that was renamed into its place.
fn follow_links(path: &Path) -> Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    loop {
        let directory = fs::canonicalize(directory_of(&path))?;
        if directory.starts_with("/proc") || directory.starts_with("/dev/fd") {
            return Ok(None);
        } else if !path.is_symlink() {
            return Ok(Some(path));
        }
        path = directory.join(fs::read_link(&path)?);
    }
}

/// Gives `new` the old file's permissions, and its group and owner as far as this user may.
fn copy_access(old: &Metadata, new: &File) -> Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(new, None, Some(old.gid()));
        let _ = fchown(new, Some(old.uid()), None);
    }
    new.set_permissions(old.permissions())
}
