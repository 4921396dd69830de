//! Proving an export from the file and a public key alone.

mod archives;
mod seals;
mod streams;

use std::collections::{BTreeMap, BTreeSet};
use std::io::BufRead;

use serde::Serialize;

use self::archives::Heads;
use self::seals::Seals;
use crate::export::lines::Lines;
use crate::export::{End, Kind};
use crate::{ExportFilter, Flaw, PublicKey, Seal, StreamName};

#[derive(Clone, Debug, Serialize)]
pub struct Verified {
    /// Only an export with no filter is proved to lack nothing that was sealed.
    pub filter: ExportFilter,
    /// Its name, if it is an archive, which is a part of history and has only the seals that it needs.
    pub archive: Option<String>,
    /// The last, which a later export can be held to.
    pub seal: Seal,
    /// The seals that begin with a new key which the one before did not name.
    pub unannounced_keys: Vec<u64>,
    #[serde(skip)]
    extends: Option<Seal>,
    #[serde(flatten)]
    pub contents: Contents,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Contents {
    pub runs: u64,
    pub conversations: u64,
    pub actions: u64,
    pub definitions: u64,
    pub records: u64,
    /// Of the streams above, those whose payloads are gone.
    pub erased: u64,
    /// Further streams, of which only the heads are here, by the archive that has their records.
    pub archived: BTreeMap<String, u64>,
    #[serde(skip)]
    heads: Heads,
    /// The actions that erased a customer. `None` where the export need not have them all.
    #[serde(skip)]
    erasures: Option<BTreeSet<u64>>,
}

/// With `earlier`, it must also have all that this seal had, unchanged. That is proved of all
/// history only if it is whole, and [`Verified::check_archive`] passes for each of its archives.
pub fn verify(
    input: impl BufRead,
    key: PublicKey,
    earlier: Option<&Seal>,
) -> Result<Verified, Flaw> {
    check(input, Some(key), earlier)
}

/// Under whichever key it names, so it shows only that the file is undamaged.
pub fn verify_archive(input: impl BufRead) -> Result<Verified, Flaw> {
    check(input, None, None)
}

fn check(
    input: impl BufRead,
    key: Option<PublicKey>,
    earlier: Option<&Seal>,
) -> Result<Verified, Flaw> {
    let (mut lines, header) = Lines::open(input)?;
    if header.archive.is_some() && key.and(earlier).is_some() {
        return Err(lines.flaw(
            "an archive cannot be held to an earlier seal; hold a whole export to it, and the archive to that export",
        ));
    }
    let may_skip = header.archive.is_some();
    let (mut seals, mut kind) = Seals::read(&mut lines, key, earlier, may_skip)?;
    let (mut contents, mut last) = (Contents::default(), None::<StreamName>);
    contents.erasures = header.is_whole().then(BTreeSet::new);
    while kind == Kind::Stream {
        last = Some(streams::check(&mut lines, last, &mut seals, &mut contents)?);
        kind = lines.next()?;
    }
    lines.check_links()?;
    if kind != Kind::End {
        return Err(lines.flaw("it is out of place: no seal covers it"));
    }
    let end: End = lines.parse()?;
    if header.is_whole() {
        seals.check_that_none_is_missing()?;
    }
    let digest = End::digest(lines.digest_before);
    if end.seal != seals.last || !seals.last.key.signed(digest, &end.signature) {
        return Err(lines.flaw(
            "the closing seal is not of the lines before it: they were changed, and linked anew",
        ));
    }
    lines.finish()?;
    Ok(Verified {
        filter: header.filter,
        archive: header.archive,
        seal: seals.last,
        unannounced_keys: seals.unannounced_keys,
        extends: earlier.cloned(),
        contents,
    })
}
