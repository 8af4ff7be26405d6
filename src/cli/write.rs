//! Replacing a file all at once.

use std::fs::{self, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::signals;
use super::status::Failure;

/// Writes the file, so that it holds either the old content or the new whatever happens. It keeps
/// its permissions, and a symbolic link keeps pointing to it.
pub fn atomically(path: &Path, content: &[u8]) -> Result<(), Failure> {
    replace(path, content)
        .map_err(|error| Failure::Usage(format!("cannot write `{}`: {error}", path.display())))
}

fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let old = match fs::metadata(path) {
        // A device or a pipe cannot be replaced, and has nothing to lose.
        Ok(old) if !old.is_file() => return fs::write(path, content),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => Some(old),
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        Err(error) => return Err(error),
    };
    let target = behind_links(path);
    let directory = target.parent().filter(|parent| !parent.as_os_str().is_empty());

    signals::handle();
    let _no_temporary_left_behind = signals::uninterrupted();
    // Unlike tempfile's own, a file opened this way gets the permissions that the umask allows.
    let mut file = tempfile::Builder::new()
        .prefix(".mergeproof")
        .make_in(directory.unwrap_or(Path::new(".")), |path| fs::File::create_new(path))?;
    if let Some(old) = old {
        inherit(file.as_file(), &old)?;
    }
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(target).map(drop).map_err(|failure| failure.error)
}

fn inherit(file: &fs::File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only a privileged user can give a file away, and anyone else ends up owning it.
        let _ = fchown(file, Some(old.uid()), Some(old.gid()));
    }
    file.set_permissions(old.permissions())
}

/// Works for a link to a file that does not exist yet. `metadata` has ruled out a cycle.
fn behind_links(path: &Path) -> PathBuf {
    let mut path = path.to_owned();
    while let Ok(target) = fs::read_link(&path) {
        path.pop();
        path.push(target);
    }
    path
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn links_and_permissions_survive() {
        let directory = tempfile::tempdir().unwrap();
        let (file, link) = (directory.path().join("file"), directory.path().join("link"));
        symlink("file", &link).unwrap();
        atomically(&link, b"old").unwrap();
        fs::set_permissions(&file, fs::Permissions::from_mode(0o751)).unwrap();
        atomically(&link, b"new").unwrap();

        assert!(link.is_symlink());
        assert_eq!(fs::read(&file).unwrap(), b"new");
        assert_eq!(fs::metadata(&file).unwrap().permissions().mode() & 0o777, 0o751);
        assert_eq!(fs::read_dir(directory.path()).unwrap().count(), 2);
    }
}
