//! The keys of `script` and `mcp` tools, and of `mcp_servers`.

use crate::testing::*;
use crate::{Transport, check};

const SCRIPT: &str = "script: { folder: bin, run: [sh, a.sh], data: data/a }";
const MCP: &str = "mcp: { server: desk, tool: close }";

fn write(keys: &str) -> String {
    format!("t: {{ effect: write, lock: a, requires: [], {keys} }}")
}

fn keyed(carrier: &str) -> String {
    format!("idempotency: {{ lifetime: 1h, {carrier} }}")
}

#[test]
fn a_tool_has_one_way_and_that_ways_carrier_for_its_key() {
    let http = "http: { backend: shop, method: POST, path: /t }";
    for (keys, expected) in [
        (format!("{SCRIPT}, {}", keyed("")), ""),
        (format!("{SCRIPT}, {}", keyed("header: K")), "E008"),
        (format!("{SCRIPT}, {}", keyed("argument: k")), "E008"),
        (format!("{MCP}, {}", keyed("argument: k")), ""),
        (format!("{MCP}, {}", keyed("")), "E005"),
        (
            format!("{MCP}, {}", keyed("argument: k, header: K")),
            "E008",
        ),
        (
            format!("{http}, {}", keyed("argument: k, header: K")),
            "E008",
        ),
        (format!("{MCP}, {SCRIPT}"), "E008"),
        (format!("{MCP}, function: f"), "E008"),
        (MCP.replace("desk", "shop"), "E013"),
        ("mcp: { server: desk }".to_owned(), "E005"),
        (SCRIPT.replace("sh, a.sh", ""), "E006"),
        (SCRIPT.replace("a.sh", "'${{ args.id }}'"), "E006"),
    ] {
        assert_eq!(tool_codes(&write(&keys)), expected, "{keys}");
    }
}

#[test]
fn each_way_has_its_place_and_says_whether_it_gets_the_key() {
    for (keys, place, is_given_key) in [
        (SCRIPT.to_owned(), Some("script:data/a"), true),
        (SCRIPT.replace(", data: data/a", ""), None, true),
        (MCP.to_owned(), Some("mcp:desk"), false),
        (
            format!("{MCP}, {}", keyed("argument: k")),
            Some("mcp:desk"),
            true,
        ),
    ] {
        let catalogue = check(&project(&write(&keys), "")).catalogue.unwrap();
        let tool = &catalogue.tools["t"];
        assert_eq!(tool.place().as_deref(), place);
        assert_eq!(tool.is_given_key(), is_given_key, "{keys}");
    }
}

#[test]
fn memory_is_a_size_within_bounds() {
    let with = |size: &str| write(&SCRIPT.replace("data: data/a", &format!("memory: {size}")));
    for size in ["15MiB", "17GiB", "256", "256MB", "1.5GiB", "99999999999GiB"] {
        assert_eq!(tool_codes(&with(size)), "E006", "{size}");
    }
    let catalogue = check(&project(&with("2GiB"), "")).catalogue.unwrap();
    let transport = &catalogue.tools["t"].transport;
    assert!(matches!(transport, Transport::Script(script) if script.memory_bytes == 1 << 31));
}

#[test]
fn a_server_is_a_program_or_an_address() {
    for (keys, expected) in [
        (
            "command: [a, '${{ env.B }}'], env: { C: '${{ env.C }}' }",
            "",
        ),
        ("url: 'http://a/mcp', headers: { K: b }", ""),
        ("", "E005"),
        ("command: []", "E006"),
        ("command: a b", "E006"),
        ("command: [a], env: { 'A=B': c }", "E006"),
        ("url: a", "E006"),
        ("command: [a], url: 'http://a'", "E008"),
        ("url: 'http://a', env: { A: b }", "E008"),
    ] {
        let settings = with_settings(&format!("mcp_servers: {{ a: {{ {keys} }} }}"));
        assert_eq!(codes_in(&settings), expected, "{keys}");
    }
}

#[test]
fn the_examples_of_the_manual_pass_the_check() {
    let page = crate::yaml::normalised(include_str!("../../../../docs/tools.md"));
    let blocks = page.split("```yaml\n").skip(1);
    let blocks = blocks.map(|rest| rest.split_once("```").unwrap().0);
    let (settings, tools): (Vec<_>, Vec<_>) = blocks.partition(|it| it.starts_with("mcp_servers"));
    let mut sources = with_settings(&settings.concat());
    sources.tools = Some(file("tools.yaml", &tools.concat()));
    assert_eq!(codes_in(&sources), "");
}

#[test]
fn a_finding_does_not_show_a_servers_command() {
    let settings = "mcp_servers: { a: { command: [serve, --key=hunter22], envy: {} } }";
    let shown = rendered(&with_settings(settings));
    assert!(
        shown.contains("envy") && !shown.contains("hunter22"),
        "{shown}"
    );
}
