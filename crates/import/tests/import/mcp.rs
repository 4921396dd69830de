//! The tools of an MCP server.

use interlock_import::{Options, Source};
use serde_json::json;

use crate::rig::*;

#[test]
fn only_a_hint_and_a_harmless_name_together_make_a_read() {
    let reads = json!({ "readOnlyHint": true });
    let tools = [
        json!({
            "name": "getBalance", "description": "What is left.", "annotations": reads,
            "inputSchema": {
                "$defs": { "Id": { "type": "string" } },
                "properties": { "account": { "$ref": "#/$defs/Id" } }, "required": ["account"],
            },
            "outputSchema": { "properties": { "left": { "type": "number" } }, "required": ["left"] },
        }),
        json!({ "name": "cancel_order", "annotations": reads }),
        json!({ "name": "tidy", "annotations": { "readOnlyHint": true, "destructiveHint": true } }),
        json!({ "name": "list_orders", "annotations": { "readOnlyHint": "true" } }),
        json!({ "name": "refund", "inputSchema": { "properties": { "idempotency_key": {} } } }),
        json!({ "name": "slow", "execution": { "taskSupport": "required" } }),
    ];
    let source = Source::mcp("bank", &tools.map(|it| it.to_string())).unwrap();
    let draft = draft_with(&source, &Options::default());
    assert_eq!(
        (why_left_out(&draft), &draft.settings),
        ("it runs only as a task", &None)
    );
    insta::assert_snapshot!(draft.yaml);
}
