//! `audit export`.

use std::io::{self, ErrorKind, IsTerminal, Write};

use interlock_audit::{ExportFilter, ExportTally};
use interlock_server::wire::STREAMS_HEADER;
use interlock_server::{ClientError, Download};

use crate::args::ExportArgs;
use crate::commands::link::{Link, Need};
use crate::commands::{Context, Outcome};
use crate::exit::Exit;
use crate::failure::Failure;
use crate::new_file::NewFile;
use crate::print::{self, Page, progress};

pub async fn export(context: &Context, args: ExportArgs) -> Outcome {
    let filter = ExportFilter {
        since: args.since,
        until: args.until,
        workflow: args.workflow,
        subject: args.subject,
    };
    let file = args.output.as_deref().map(NewFile::at).transpose()?;
    // Payloads are as customers wrote them, and a terminal would obey their control characters.
    if file.is_none() && io::stdout().is_terminal() {
        let problem = "an export is for a file or a pipe; add --output FILE";
        return Err(Failure::Usage(problem.to_owned()));
    }
    let link = Link::open(context, Need::Store).await?;
    let download = link.api.download(&["audit", "export"], &filter).await?;
    let tally = match file {
        Some(mut file) => {
            let tally = copy(download, &filter, &mut file).await?;
            file.keep().map(|()| tally)?
        }
        None => match copy(download, &filter, &mut io::stdout()).await {
            Err(Failure::Io { cause, .. }) if cause.kind() == ErrorKind::BrokenPipe => {
                return Ok(Exit::Done);
            }
            outcome => outcome?,
        },
    };
    if let Some(path) = &args.output {
        print::to_stderr(&Page::of_line(format!(
            "Wrote {} to {}. It holds customers' data, unmasked.",
            print::count(tally.runs as usize, "run"),
            path.display()
        )));
    }
    if tally.runs == 0 && !filter.is_whole() {
        print::to_stderr(&Page::of_line(
            "warning: no run fits the filter; `interlock runs list` shows how workflows and customers are spelt",
        ));
    }
    if tally.archived_runs > 0 {
        print::to_stderr(&Page::of_line(format!(
            "note: of {}, the export has only the heads, each with the name of the archive that has its records",
            print::count(tally.archived_runs as usize, "archived run")
        )));
    }
    Ok(Exit::Done)
}

async fn copy(
    mut download: Download,
    filter: &ExportFilter,
    output: &mut impl Write,
) -> Result<ExportTally, Failure> {
    let total = download
        .headers
        .get(STREAMS_HEADER)
        .filter(|_| filter.is_whole());
    let bar = progress::of_streams(total.and_then(|total| total.to_str().ok()?.parse().ok()));
    let (failed, mut tally) = (|| Failure::io("write the export"), ExportTally::default());
    while let Some(chunk) = download.next_chunk().await? {
        output.write_all(&chunk).map_err(failed())?;
        tally.add(&chunk);
        bar.set_position(tally.streams);
    }
    output.flush().map_err(failed())?;
    match tally.has_ended {
        true => Ok(tally),
        false => Err(ClientError::BrokenOff("it has no closing seal".to_owned()).into()),
    }
}
