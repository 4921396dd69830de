//! Adding to a catalogue. Its bytes stay as they are, and the draft goes after them.

use interlock_spec::MAX_FILE_BYTES;

use crate::tool::Tool;
use crate::tree::Tree;
use crate::{Draft, Error};

pub struct Existing {
    text: String,
    tools: Tree,
}

impl Existing {
    pub fn read(text: String) -> Result<Self, Error> {
        let tools = Tree::of_yaml(&text).map_err(Error::CannotAdd)?;
        Ok(Self { text, tools })
    }

    /// A second tool for one call would be a way round the rules of the first.
    pub(crate) fn check_lacks(&self, name: &str, tool: &Tool) -> Result<(), String> {
        let call = Tree::map(tool.call.clone());
        let mut tools = self.tools.entries().iter();
        match tools.find(|(_, it)| target(it.at(tool.transport)) == target(&call)) {
            Some((name, _)) => Err(format!("tools.yaml has it already, as `{name}`")),
            None if self.tools.has(name) => Err(
                "tools.yaml has another tool of that name; give the new ones a --prefix".to_owned(),
            ),
            None => Ok(()),
        }
    }

    /// What to write at the file's end.
    pub fn addition(&self, draft: &Draft) -> Result<String, Error> {
        let gap = match self.text.as_str() {
            "" => "",
            text if text.ends_with('\n') => "\n",
            _ => "\n\n",
        };
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let addition = format!("{gap}{}", draft.yaml).replace('\n', line_end);
        let whole = format!("{}{addition}", self.text);
        if whole.len() > MAX_FILE_BYTES {
            return Err(Error::CatalogueTooLarge);
        }
        let added = draft.operations.iter().filter(|it| it.left_out.is_none());
        let names = self.tools.entries().keys().chain(added.map(|it| &it.name));
        let count = names.count();
        match Tree::of_yaml(&whole).is_ok_and(|all| all.entries().len() == count) {
            true => Ok(addition),
            false => Err(Error::CannotAdd(
                "its tools do not each begin at the start of a line, or it ends in `...`; print the draft, and paste it in".to_owned(),
            )),
        }
    }
}

/// Whatever the arguments in its path are called.
fn target(call: &Tree) -> (Vec<&Tree>, Vec<&str>) {
    let keys = ["backend", "method", "server", "tool"].map(|key| call.at(key));
    let path = call.text_at("path").unwrap_or_default();
    (keys.into(), path.split(['{', '}']).step_by(2).collect())
}
