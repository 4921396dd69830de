//! `completions`.

use std::collections::BTreeMap;

use clap_complete::Shell;

use super::{Context, Outcome};
use crate::args::Cli;
use crate::exit::Exit;
use crate::print::{self, Page};

pub fn completions(context: &Context, shell: Shell) -> Outcome {
    // Not straight to standard output: the generator panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::grammar(), "interlock", &mut script);
    if context.json {
        let result = BTreeMap::from([("script", String::from_utf8_lossy(&script))]);
        return context.print(&result, Page::default);
    }
    print::file_to_stdout(&script).map(|_| Exit::Done)
}
