//! `audit backtest`.

use interlock_audit::Flaw;
use interlock_audit::backtest::{self, Candidate, Measure, Survey};
use interlock_spec::Catalogue;

use super::input::Rereadable;
use crate::args::BacktestArgs;
use crate::commands::check::fails_its_check;
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::print;

pub fn backtest(context: &Context, args: &BacktestArgs) -> Outcome {
    let files = context.folders.read_project()?;
    let (Some(mut candidate), Some(catalogue)) =
        (Candidate::new(&files.checked), &files.checked.catalogue)
    else {
        return Err(fails_its_check(&files));
    };
    if args.canary {
        let problem = "no workflow has a canary; name one under `versions` in interlock.yaml, or leave out --canary";
        candidate = (candidate.with_canaries_for_all()).ok_or(Failure::Usage(problem.into()))?;
    }
    let measure = measure(args, catalogue)?;
    let unsound = |flaw: Flaw| Failure::Export(args.file.clone(), flaw);
    let export = Rereadable::open(&args.file)?;
    let survey = Survey::of(export.read()?).map_err(unsound)?;
    let found =
        backtest::backtest(export.read()?, survey, &candidate, &measure).map_err(unsound)?;
    context.print(&found, || {
        print::backtest(&found, args.all, args.fail_on_change)
    })?;
    let fails = found.finds_a_change() || !found.is_conclusive();
    Ok(match args.fail_on_change && fails {
        true => Exit::Failed,
        false => Exit::Done,
    })
}

fn measure(args: &BacktestArgs, catalogue: &Catalogue) -> Result<Measure, Failure> {
    let is_argument = |path: &str| Measure::is_an_argument(path, catalogue);
    let is_nested = args.sum.iter().any(|path| path.contains('.'));
    let mut named = (args.sum.iter()).chain(args.currency.iter().filter(|_| !is_nested));
    if let Some(path) = named.find(|path| !is_argument(path)) {
        return Err(Failure::Usage(format!(
            "no write in tools.yaml takes `{path}`; name an argument alone, without its tool, as in --sum amount or --sum price.value"
        )));
    }
    let mut measure = Measure::default();
    if !args.sum.is_empty() {
        measure.arguments = args.sum.iter().cloned().collect();
    }
    measure.currency = args.currency.clone().unwrap_or(measure.currency);
    Ok(measure)
}
