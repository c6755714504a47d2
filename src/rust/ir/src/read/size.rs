//! The limit on how much IR is read.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use crate::{Error, ErrorKind, Result};

/// The most IR that is read, as text or as bitcode. A module takes several times as much memory.
const MAX_MEGABYTES: u64 = 1000;

pub fn read_file(path: &Path) -> Result<Vec<u8>> {
    let read = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        check_size(size)?;
        let mut bytes = Vec::with_capacity(size as usize + 1);
        // A pipe has no size until it is read.
        file.take(MAX_MEGABYTES * 1_000_000 + 1).read_to_end(&mut bytes)?;
        check_size(bytes.len() as u64).map(|()| bytes)
    };
    read().map_err(|cause| Error::file("read", path, &cause))
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_MEGABYTES * 1_000_000 {
        return Err(io::Error::other(format!("it is larger than the limit of {MAX_MEGABYTES} MB")));
    }
    Ok(())
}

/// Refuses IR in memory that is too large to read.
pub(super) fn check_length(bytes: &[u8], name: &str) -> Result<()> {
    check_size(bytes.len() as u64).map_err(|why| Error::new(ErrorKind::Parse, format!("{name}: {why}.")))
}
