//! Reading no more of a file than its limit calls for.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub fn file(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    read(File::open(path)?, most)
}

pub fn stdin(most: u64) -> io::Result<Vec<u8>> {
    read(io::stdin(), most)
}

fn read(source: impl Read, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(most).read_to_end(&mut bytes)?;
    Ok(bytes)
}
