//! Vectors on disk, a file to a text, so that editing one example costs one pass of the model.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

pub struct Kept {
    folder: PathBuf,
    width: usize,
}

impl Kept {
    /// `signature` is a vector that only this model gives.
    pub fn new(cache: &Path, signature: &[f32]) -> Self {
        Self {
            folder: cache.join("vectors").join(name_of(&bytes_of(signature))),
            width: signature.len(),
        }
    }

    /// Files are not synced, so one that a crash left short or empty counts as missing.
    pub fn get(&self, tokens: &[u32]) -> Option<Vec<f32>> {
        let bytes = fs::read(self.path(tokens)).ok()?;
        let numbers = bytes.as_chunks().0.iter().copied();
        let vector: Vec<_> = numbers.map(f32::from_le_bytes).collect();
        let length: f32 = vector.iter().map(|it| it * it).sum();
        (vector.len() == self.width && (length - 1.0).abs() < 1e-3).then_some(vector)
    }

    pub fn put(&self, tokens: &[u32], vector: &[f32]) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(&bytes_of(vector))?;
        file.persist(self.path(tokens))?;
        Ok(())
    }

    fn path(&self, tokens: &[u32]) -> PathBuf {
        let bytes: Vec<_> = tokens.iter().flat_map(|it| it.to_le_bytes()).collect();
        self.folder.join(name_of(&bytes))
    }
}

fn bytes_of(vector: &[f32]) -> Vec<u8> {
    vector.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn name_of(bytes: &[u8]) -> String {
    hex::encode(&Sha256::digest(bytes)[..16])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vector_comes_back_unless_its_file_is_damaged() {
        let cache = tempfile::tempdir().unwrap();
        let kept = Kept::new(cache.path(), &[1.0, 0.0]);
        kept.put(&[7], &[0.6, 0.8]).unwrap();
        assert_eq!(kept.get(&[7]), Some(vec![0.6, 0.8]));
        assert_eq!(kept.get(&[8]), None);
        for damaged in [&[][..], &[1.0], &[0.0, 0.0], &[f32::NAN, 1.0]] {
            fs::write(kept.path(&[7]), bytes_of(damaged)).unwrap();
            assert_eq!(kept.get(&[7]), None);
        }
    }
}
