//! Rotated refresh tokens are files beside an embedded store, and encrypted keys in a shared one.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::{failure, files_in, refusal};
use crate::tools::{REFRESH_TOKENS, Vault};
use crate::{Error, Journal, Project, keys};

/// None may be left behind: a provider that is sent the spent one from the settings may revoke all.
pub(super) fn as_keys(
    store: &Path,
    project: &Project,
    journal: &Journal,
) -> Result<Vec<(String, Vec<u8>)>, Error> {
    let grants = project.settings.backends.values().flat_map(|it| &it.oauth2);
    let configured = grants.filter_map(|it| journal.host.fill(it.refresh_token.as_ref()?).ok());
    let by_file = BTreeMap::from_iter(configured.map(|configured| {
        let name = Vault::name(&journal.secret, &configured);
        (
            store.join(REFRESH_TOKENS).join(name.to_string()),
            (name, configured),
        )
    }));
    let mut carried = Vec::new();
    for file in files_in(&store.join(REFRESH_TOKENS))? {
        let Some((name, configured)) = by_file.get(&file) else {
            return Err(refusal(format!(
                "{} is a refresh token that follows from no backend's `refresh_token`. Set the variables that the server has; or if it is of a token that you have replaced since, delete it",
                file.display()
            )));
        };
        let token = fs::read_to_string(&file).map_err(failure(&file))?;
        carried.push((
            keys::refresh_token(*name),
            Vault::value_of(configured, &token)?,
        ));
    }
    Ok(carried)
}
