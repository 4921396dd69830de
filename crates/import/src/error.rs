//! Why nothing could be drafted. A fault in one operation only leaves that one out.

#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error("it is larger than the limit of 64 MiB; cut it down to the paths that you need")]
    TooLarge,
    #[error("it is empty; if it was downloaded, see that the download worked")]
    Empty,
    #[error("it is not UTF-8 text; save it as UTF-8")]
    NotText,
    #[error("it cannot be read as {format}: {cause}")]
    Syntax { format: &'static str, cause: String },
    #[error("it is Swagger 2.0; convert it to OpenAPI 3 first, as with `npx swagger2openapi FILE`")]
    Swagger,
    #[error(
        "it has no `openapi` key; give the OpenAPI document itself, and not a page that shows it"
    )]
    NotOpenApi,
    #[error("it is OpenAPI {0}, and only 3.0 and 3.1 can be read")]
    Version(String),
    #[error("it has no operations")]
    NoOperations,
    #[error("it has more than the limit of 20,000 operations; cut it down to those that you need")]
    TooManyOperations,
    #[error(
        "with each `$ref` written out, its schemas pass the limit of 10,000,000 keys; choose fewer operations"
    )]
    TooMuchWork,
    #[error("the catalogue would be larger than the limit of 1 MiB; choose fewer operations")]
    CatalogueTooLarge,
    #[error("no operation has the name, tag or path `{0}`")]
    NoMatch(String),
    #[error("no operation that is chosen has the name `{0}`, so it cannot be a read")]
    NoSuchRead(String),
    #[error(
        "`{0}` cannot be part of a name: use up to 32 ASCII letters, digits, `_`, `.` and `-`, and begin with a letter"
    )]
    BadName(String),
    #[error(
        "its title names the backend `{name}`, but it gives {address}, and so may be another API than the `{name}` in interlock.yaml. If it is the same, add `--backend {name}`; if not, give --backend a new name"
    )]
    BackendInDoubt { name: String, address: String },
    #[error("tools.yaml cannot be added to: {0}")]
    CannotAdd(String),
}
