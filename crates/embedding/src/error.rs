use std::io;
use std::path::{Path, PathBuf};

/// None names the hub's address, which may hold a password.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("cannot use {}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error("{} is not what a BERT sentence model has there: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error("cannot fetch {file} from the model hub: {cause}")]
    Fetch { file: &'static str, cause: String },
    #[error("the model hub's {0} is not the file that this version was built for")]
    WrongFile(&'static str),
    #[error("the model failed: {0}")]
    Run(#[from] candle_core::Error),
    /// With no cause, which could quote a customer.
    #[error("the model's tokenizer failed")]
    Tokenizer,
}

impl Error {
    pub(crate) fn file(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::File {
            path: path.to_owned(),
            cause,
        }
    }
}
