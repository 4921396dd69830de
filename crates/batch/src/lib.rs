//! Many runs of one workflow. Bytes in, rows out; runs in, results and totals out. It reads no disk
//! and starts nothing.

mod cells;
mod key;
mod lines;
mod money;
mod options;
mod outcome;
mod results;
mod review;
mod row;
mod sheet;
mod table;
mod template;
mod totals;

pub use key::{key_likeness, key_spelling};
pub use options::{DateOrder, DecimalMark, Options};
pub use outcome::{Outcome, Standing};
pub use results::{are_results, results_as_csv};
pub use review::{Ballot, BallotProblem, MAX_REVIEWED_CARDS, Review, ReviewedCard, Seen};
pub use row::{Row, RowCheck, RowFault};
pub use sheet::{Dialect, Fault, MAX_FAULTS, MAX_FILE_BYTES, MAX_ROWS, Sheet};
pub use template::Template;
pub use totals::Total;
