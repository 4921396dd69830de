//! `init`.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use interlock_spec::{scenario_schema, settings_schema, tools_schema, workflow_schema};

use super::{Context, Outcome, shop};
use crate::failure::Failure;
use crate::print::Page;

macro_rules! starter_file {
    ($path:literal) => {
        ($path, include_str!(concat!("../../starter/", $path)).into())
    };
}

fn starter() -> [(&'static str, String); 11] {
    [
        starter_file!("interlock.yaml"),
        starter_file!("tools.yaml"),
        starter_file!("workflows/refund.yaml"),
        starter_file!("scenarios/refund.yaml"),
        starter_file!("skills/order-status/SKILL.md"),
        starter_file!("skills/refund/SKILL.md"),
        ("schemas/interlock.schema.json", settings_schema()),
        ("schemas/scenario.schema.json", scenario_schema()),
        ("schemas/tools.schema.json", tools_schema()),
        ("schemas/workflow.schema.json", workflow_schema()),
        (
            ".gitignore",
            "# The store and exports hold customers' data, and a key file signs for it.\n.interlock/\n/*.jsonl\n*.pem\n".into(),
        ),
    ]
}

pub fn init(context: &Context, dir: Option<&Path>) -> Outcome {
    let folder = dir.unwrap_or(context.folders.project());
    let files = starter().map(|(name, text)| (folder.join(name), text));
    write_all_or_none(&files)?;
    let paths = files.map(|(path, _)| path.display().to_string());
    context.print(&BTreeMap::from([("files", &paths)]), || {
        let mut page = Page::of_line("Wrote a starter project:");
        paths.iter().for_each(|path| page.line(format!("  {path}")));
        let hints = context.hints.in_project(folder);
        page.command("Check it:", hints.command(&["check"], &[]));
        page.command(
            "Run its cases, with no backend:",
            hints.command(&["test"], &[]),
        );
        page.command(
            "Start the shop, in another terminal:",
            hints.command(&["shop"], &[]),
        );
        shop::offer_runs(&mut page, &hints);
        page.command(
            "Or ask for a refund as the customer would:",
            hints.command(&["chat"], &[("--subject", "c-100")]),
        );
        page
    })
}

fn write_all_or_none(files: &[(PathBuf, String)]) -> Result<(), Failure> {
    if let Some((taken, _)) = files
        .iter()
        .find(|(path, _)| path.symlink_metadata().is_ok())
    {
        return Err(Failure::Usage(format!(
            "{} exists already, so nothing was written; name a new folder, as in `interlock init my-project`",
            taken.display()
        )));
    }
    let mut made = Vec::new();
    for (path, text) in files {
        let file = create(path).inspect(|_| made.push(path));
        if let Err(cause) = file.and_then(|mut file| file.write_all(text.as_bytes())) {
            made.iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(Failure::io(format!("write {}", path.display()))(cause));
        }
    }
    Ok(())
}

fn create(path: &Path) -> io::Result<File> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    File::create_new(path)
}
