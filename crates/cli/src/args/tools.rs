//! Of `tools`.

use std::path::PathBuf;

use clap::{ArgGroup, Args, Subcommand};

#[derive(Subcommand)]
pub enum ToolsVerb {
    /// Draft tools from an OpenAPI document or an MCP server. Each write still needs `lock` and `requires`
    Import(ImportArgs),
}

#[derive(Args)]
#[command(group = ArgGroup::new("source").required(true), group = ArgGroup::new("result"))]
pub struct ImportArgs {
    /// An OpenAPI 3.0 or 3.1 document in JSON or YAML, or - for standard input
    #[arg(group = "source")]
    pub file: Option<PathBuf>,
    /// In place of a file, one of the `mcp_servers` in interlock.yaml
    #[arg(long, value_name = "SERVER", group = "source")]
    pub mcp: Option<String>,
    /// Only these names, tags or paths, with * for any text; repeat it, or use commas
    #[arg(long, value_name = "PATTERN", value_delimiter = ',')]
    pub only: Vec<String>,
    /// Draft this one as a read, since you know that it changes nothing
    #[arg(long = "read", value_name = "NAME", value_delimiter = ',')]
    pub reads: Vec<String>,
    /// The backend's name in interlock.yaml [default: from the document's title]
    #[arg(long, value_name = "NAME", conflicts_with = "mcp")]
    pub backend: Option<String>,
    /// Put this before each tool's name, as in `--prefix crm.`
    #[arg(long, value_name = "TEXT")]
    pub prefix: Option<String>,
    /// List the operations, and draft nothing
    #[arg(long, group = "result")]
    pub list: bool,
    /// Write the draft to this new file, and not to standard output
    #[arg(long, value_name = "FILE", group = "result")]
    pub out: Option<PathBuf>,
    /// Add the draft to the end of the project's tools.yaml
    #[arg(long, group = "result")]
    pub add: bool,
}
