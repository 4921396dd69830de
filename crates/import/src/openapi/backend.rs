//! The entry of `backends` that the drafted tools need.

use std::collections::HashSet;

use super::Route;
use super::security::{self, Header};
use crate::choice::{Definition, Offer};
use crate::references::References;
use crate::tree::Tree;
use crate::yaml::{Yaml, cited, scalar};
use crate::{Error, Options, names};

const MAX_HEADERS: usize = 32;
const MAX_ALTERNATIVES: usize = 32;
const MAX_URL_BYTES: usize = 2000;

#[derive(Clone)]
pub(crate) struct Backend {
    pub name: String,
    /// Of the first tool that was drafted.
    address: Option<String>,
    headers: Vec<Header>,
    /// The headers that interlock.yaml gives it, if it is there already.
    known: Option<Vec<String>>,
}

pub(crate) fn backend_name(document: &Tree) -> String {
    let title = names::word(document.at("info").text_at("title").unwrap_or_default());
    let name = title.trim_end_matches("_api").trim_end_matches("_rest");
    names::check(name).map_or("api", |()| name).to_owned()
}

impl Backend {
    pub fn new(name: String, options: &Options, references: References, offers: &[Offer]) -> Self {
        let shared = shared_headers(references, offers).into_iter();
        Self {
            headers: shared
                .filter_map(|header| Header::from_environment(&name, header))
                .collect(),
            name,
            address: None,
            known: options.known.as_ref().map(|it| it.headers.clone()),
        }
    }

    pub(super) fn sends(&self, header: &str) -> bool {
        let drafted = self.headers.iter().map(|it| &it.name);
        let mut all = drafted.chain(self.known.iter().flatten());
        all.any(|name| name.eq_ignore_ascii_case(header))
    }

    pub(super) fn ask_for_json(&mut self) {
        if !self.sends("Accept") {
            self.headers
                .push(Header::plain("Accept", "application/json"));
        }
    }

    /// Takes on the operation's address and credentials, unless it has others already.
    pub(super) fn serve<'a>(
        &mut self,
        route: Route<'a>,
        references: References<'a>,
    ) -> Result<(), String> {
        let holders = [route.operation, route.item, references.root];
        let server = holders
            .iter()
            .find_map(|it| it.at("servers").items().first());
        let address = server.map(address).unwrap_or_default();
        let alone = "import it by itself, with another --backend";
        if *self.address.get_or_insert_with(|| address.clone()) != address {
            return Err(format!(
                "it is served at {}, unlike the others; {alone}",
                cited(&address)
            ));
        }
        let holder = if route.operation.has("security") {
            route.operation
        } else {
            references.root
        };
        let ways = holder.at("security").items().iter().take(MAX_ALTERNATIVES);
        let ways =
            Vec::from_iter(ways.map(|way| security::credentials(way, &self.name, references)));
        let clashes = |new: &Header| {
            let mut held = self.headers.iter();
            held.any(|old| old.name.eq_ignore_ascii_case(&new.name) && old.value != new.value)
        };
        let is_held = |new: &Header| self.sends(&new.name);
        let usable = ways.iter().flatten().filter(|way| !way.iter().any(clashes));
        // Anonymous access is the last resort, since it seldom shows a customer's data.
        let best = usable.min_by_key(|way| (way.is_empty(), !way.iter().all(is_held)));
        match (best, ways.first()) {
            (Some(way), _) if self.headers.len() + way.len() <= MAX_HEADERS => {
                let is_new = |new: &&Header| {
                    !self
                        .headers
                        .iter()
                        .any(|old| old.name.eq_ignore_ascii_case(&new.name))
                };
                let new = Vec::from_iter(way.iter().filter(is_new).cloned());
                self.headers.extend(new);
                Ok(())
            }
            (_, None) => Ok(()),
            (None, Some(Err(fault))) => Err(fault.clone()),
            (_, Some(_)) => Err(format!(
                "it needs other credentials than the others; {alone}"
            )),
        }
    }

    /// Generators give many APIs one title, so a name from it needs the same address as well.
    pub fn check_is_meant(&self, options: &Options) -> Result<(), Error> {
        let Some(known) = options.known.as_ref().filter(|_| options.backend.is_none()) else {
            return Ok(());
        };
        let url = self.url();
        if known.url.as_ref().map(|it| it.trim_end_matches('/')) == Some(&url) {
            return Ok(());
        }
        Err(Error::BackendInDoubt {
            name: self.name.clone(),
            address: match url.contains("${{") {
                true => "no full address".to_owned(),
                false => format!("the address {url}"),
            },
        })
    }

    /// `None` if interlock.yaml has all of it.
    pub fn settings(&self) -> Option<String> {
        let is_known = |wanted: &Header| {
            self.known
                .iter()
                .flatten()
                .any(|it| it.eq_ignore_ascii_case(&wanted.name))
        };
        if self.known.is_some() && self.headers.iter().all(is_known) {
            return None;
        }
        let mut yaml = Yaml::default();
        yaml.heading(0, "backends");
        yaml.heading(2, &self.name);
        yaml.line(4, &format!("url: {}", self.url()));
        if !self.headers.is_empty() {
            yaml.heading(4, "headers");
        }
        for Header { name, value, note } in &self.headers {
            note.iter().for_each(|note| yaml.comment(6, note));
            yaml.line(6, &format!("{}: {value}", scalar(name)));
        }
        Some(yaml.0)
    }

    /// An address that is relative or odd is left to the user, and so can name no variable.
    fn url(&self) -> String {
        let address = self
            .address
            .as_deref()
            .unwrap_or_default()
            .trim_end_matches('/');
        let is_tame = address
            .chars()
            .all(|it| it.is_ascii_alphanumeric() || "-._~/:%".contains(it))
            && !address.ends_with(':');
        let after_scheme = address
            .strip_prefix("https://")
            .or(address.strip_prefix("http://"));
        let variable = security::variable(&self.name, "url");
        match after_scheme {
            Some(rest) if is_tame && rest.starts_with(char::is_alphanumeric) => address.to_owned(),
            None if is_tame && address.starts_with('/') && !address.starts_with("//") => {
                variable + address
            }
            _ => variable,
        }
    }
}

fn address(server: &Tree) -> String {
    let url = server
        .text_at("url")
        .filter(|it| it.len() <= MAX_URL_BYTES)
        .unwrap_or_default();
    let parts = url
        .split(['{', '}'])
        .enumerate()
        .map(|(place, part)| match place % 2 {
            0 => part,
            _ => (server.at("variables").at(part).text_at("default"))
                .filter(|it| it.len() <= MAX_URL_BYTES)
                .unwrap_or("{}"),
        });
    String::from_iter(parts).trim_end_matches('/').to_owned()
}

/// Those that every operation requires, such as a tenant or a version.
fn shared_headers<'a>(references: References<'a>, offers: &[Offer<'a>]) -> Vec<&'a str> {
    let needed = |offer: &Offer<'a>| {
        let Definition::Http(route) = offer.definition else {
            return Vec::new();
        };
        let parameters = route.parameters(references).unwrap_or_default().into_iter();
        Vec::from_iter(
            parameters
                .filter(|it| it.is_needed_header())
                .map(|it| it.name),
        )
    };
    let mut shared = offers.first().map(needed).unwrap_or_default();
    for offer in offers {
        let own = HashSet::<_>::from_iter(needed(offer));
        shared.retain(|name| own.contains(name));
        if shared.is_empty() {
            break;
        }
    }
    shared.truncate(MAX_HEADERS);
    shared
}
