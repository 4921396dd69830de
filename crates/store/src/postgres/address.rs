//! A `postgres://` URL. It is read here, and not by the client, whose errors quote parts of it and
//! which knows only some of libpq's TLS modes.

use std::fmt;
use std::net::IpAddr;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use tokio_postgres::Config;
use tokio_postgres::config::{ChannelBinding, TargetSessionAttrs};

use super::tls::Tls;
use crate::StoreError;

const SCHEMES: [&str; 2] = ["postgres://", "postgresql://"];
const MAX_URL_BYTES: usize = 8192;
/// With its prefix, the channel for news must fit in PostgreSQL's 63 bytes.
const MAX_SCHEMA_BYTES: usize = 48;
const DEFAULT_PORT: u16 = 5432;

/// Where a store is. It shows without its password.
#[derive(Clone)]
pub struct PostgresAddress {
    /// With no host or port.
    pub(super) config: Config,
    hosts: Vec<String>,
    ports: Vec<u16>,
    pub(super) tls: Tls,
    /// Safe to put between quotes in SQL.
    pub(super) schema: String,
    shown: String,
}

impl PostgresAddress {
    pub fn is_one(text: &str) -> bool {
        SCHEMES.iter().any(|scheme| text.starts_with(scheme))
    }

    /// Takes the password from `PGPASSWORD` if the URL has none.
    pub fn parse(url: &str) -> Result<Self, StoreError> {
        let mut address = Self::read(url).map_err(StoreError::BadAddress)?;
        if let (None, Ok(password)) = (address.config.get_password(), std::env::var("PGPASSWORD")) {
            address.config.password(password);
        }
        Ok(address)
    }

    /// No error quotes the URL: in one that is mistyped, any part may be the password.
    fn read(url: &str) -> Result<Self, &'static str> {
        if url.len() > MAX_URL_BYTES {
            return Err("it is longer than 8,192 bytes");
        }
        let scheme = SCHEMES.iter().find(|scheme| url.starts_with(**scheme));
        let scheme = scheme.ok_or("it must begin with postgres:// or postgresql://")?;
        let rest = &url[scheme.len()..];
        let (authority, rest) = rest.split_at(rest.find(['/', '?']).unwrap_or(rest.len()));
        if rest.contains('@') {
            return Err("write / as %2F and ? as %3F in a password, and @ as %40 after the host");
        }
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let (login, hosts) = authority.rsplit_once('@').unwrap_or(("", authority));
        let (user, password) = login.split_once(':').unwrap_or((login, ""));

        let mut address = Self::with_defaults();
        let database = path.trim_start_matches('/');
        let mut settings = vec![("user", user), ("password", password), ("dbname", database)];
        settings.retain(|(_, value)| !value.is_empty());
        for host in hosts.split(',').filter(|host| !host.is_empty()) {
            let (host, port) = match host.rsplit_once(':') {
                Some((host, port)) if !port.ends_with(']') => (host, port),
                _ => (host, ""),
            };
            settings.extend([("host", host.trim_matches(['[', ']'])), ("port", port)]);
        }
        let mut shown_query = Vec::new();
        for pair in query.split('&').filter(|pair| !pair.is_empty()) {
            let (name, value) = pair.split_once('=').ok_or("a parameter has no value")?;
            settings.push((name, value));
            shown_query.extend((name != "password").then_some(pair));
        }
        for (name, value) in settings {
            let value = percent_decode_str(value).decode_utf8();
            address.set(name, &value.map_err(|_| "it is not UTF-8 once decoded")?)?;
        }
        address.settle()?;
        let at = if user.is_empty() { "" } else { "@" };
        let mark = if shown_query.is_empty() { "" } else { "?" };
        let query = shown_query.join("&");
        address.shown = format!("{scheme}{user}{at}{hosts}{path}{mark}{query}");
        Ok(address)
    }

    fn with_defaults() -> Self {
        let mut config = Config::new();
        config
            .application_name("interlock")
            .target_session_attrs(TargetSessionAttrs::ReadWrite)
            .connect_timeout(Duration::from_secs(3))
            .tcp_user_timeout(Duration::from_secs(15))
            .keepalives_idle(Duration::from_secs(5))
            .keepalives_interval(Duration::from_secs(2));
        Self {
            config,
            hosts: Vec::new(),
            ports: Vec::new(),
            tls: Tls::default(),
            schema: "interlock".to_owned(),
            shown: String::new(),
        }
    }

    fn set(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let config = &mut self.config;
        match (name, value) {
            ("user", _) => _ = config.user(value),
            ("password", _) => _ = config.password(value),
            ("dbname", _) => _ = config.dbname(value),
            ("application_name", _) => _ = config.application_name(value),
            ("host", _) => self.hosts.push(value.to_owned()),
            ("port", "") => self.ports.push(DEFAULT_PORT),
            ("port", _) => self
                .ports
                .push(value.parse().map_err(|_| "a port is not a number")?),
            ("sslmode", _) => self.tls.set_mode(value)?,
            ("sslrootcert", _) => self.tls.set_roots(value),
            ("channel_binding", "require") => _ = config.channel_binding(ChannelBinding::Require),
            ("channel_binding", "disable") => _ = config.channel_binding(ChannelBinding::Disable),
            ("channel_binding", "prefer") | ("target_session_attrs", "read-write" | "primary") => {}
            ("channel_binding", _) => return Err("channel_binding is disable, prefer or require"),
            ("target_session_attrs", _) => return Err("target_session_attrs is read-write"),
            ("schema", _) if is_plain_name(value) => value.clone_into(&mut self.schema),
            ("schema", _) => return Err("a schema's name is 1 to 48 of a-z, 0-9 and _"),
            _ => {
                return Err(
                    "it has a parameter other than sslmode, sslrootcert, schema, host, port, \
                     user, password, dbname, application_name, channel_binding and \
                     target_session_attrs",
                );
            }
        }
        Ok(())
    }

    fn settle(&mut self) -> Result<(), &'static str> {
        let (hosts, ports) = (&self.hosts, &self.ports);
        if hosts.is_empty() || hosts.contains(&String::new()) {
            return Err("it names no host");
        }
        if ports.len() > 1 && ports.len() != hosts.len() {
            return Err("it gives a host's port twice");
        }
        let are_sockets = hosts.iter().all(|host| is_socket(host));
        let mode = self
            .tls
            .settle(hosts.iter().all(|host| is_local(host)), are_sockets)?;
        self.config.ssl_mode(mode);
        Ok(())
    }

    pub(super) fn for_each_host(&self) -> impl ExactSizeIterator<Item = Config> {
        self.hosts.iter().enumerate().map(|(place, host)| {
            let port = self.ports.get(place).or(self.ports.first());
            let mut config = self.config.clone();
            config.host(host).port(*port.unwrap_or(&DEFAULT_PORT));
            config
        })
    }
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'_');
    (1..=MAX_SCHEMA_BYTES).contains(&name.len()) && name.bytes().all(is_plain)
}

fn is_socket(host: &str) -> bool {
    host.starts_with('/')
}

fn is_local(host: &str) -> bool {
    is_socket(host) || host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
}

impl fmt::Display for PostgresAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.shown)
    }
}

impl fmt::Debug for PostgresAddress {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

#[cfg(test)]
mod tests {
    use tokio_postgres::config::SslMode;

    use super::super::tls::Mode;
    use super::*;

    #[test]
    fn it_shows_without_its_password() {
        for (url, shown) in [
            ("postgres://me:hun@ter2@db/shop", "postgres://me@db/shop"),
            (
                "postgresql://:hun%40ter2@[::1]:6,b",
                "postgresql://[::1]:6,b",
            ),
            (
                "postgres://db?password=hun%40ter2&schema=a",
                "postgres://db?schema=a",
            ),
        ] {
            let address = PostgresAddress::read(url).unwrap();
            assert_eq!(address.config.get_password().unwrap(), b"hun@ter2");
            assert_eq!(format!("{address} {address:?}"), format!("{shown} {shown}"));
        }
    }

    #[test]
    fn one_that_could_be_misread_is_refused() {
        for url in [
            "postgres://me:12/ter2@db/shop",
            "postgres://me:12?password=ter2@db/shop",
            "postgres://me:hunter2",
            "postgres://db?password=hun&ter=2",
            "postgres://db?pass%77ord=hunter2",
            "postgres:///shop",
            "postgres://db?schema=a%22b",
            "postgres://db?sslmode=allow",
            "postgres://db?sslmode=verify-ca",
            "postgres://db?sslmode=require&sslrootcert=system",
            "postgres://db?target_session_attrs=any",
            "mysql://db",
        ] {
            assert!(PostgresAddress::read(url).is_err(), "{url}");
        }
    }

    #[test]
    fn a_host_elsewhere_needs_verified_tls_unless_the_url_says_otherwise() {
        for (rest, mode, on_the_wire) in [
            ("db.example", Mode::VerifyFull, SslMode::Require),
            ("localhost,10.0.0.1", Mode::VerifyFull, SslMode::Require),
            (
                "localhost?sslrootcert=a",
                Mode::VerifyFull,
                SslMode::Require,
            ),
            ("localhost,127.0.0.1,[::1]", Mode::Prefer, SslMode::Prefer),
            ("?host=/run/postgresql", Mode::Disable, SslMode::Disable),
            ("db?sslmode=disable", Mode::Disable, SslMode::Disable),
            ("db?sslmode=require", Mode::Require, SslMode::Require),
        ] {
            let address = PostgresAddress::read(&format!("postgres://{rest}")).unwrap();
            assert_eq!(address.tls.mode, Some(mode), "{rest}");
            assert_eq!(address.config.get_ssl_mode(), on_the_wire, "{rest}");
        }
    }
}
