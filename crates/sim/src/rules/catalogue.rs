//! A world's tools.yaml.

use serde_json::{Value as Json, json};

use super::{READ_TIMEOUT, TIGHTENED_MOST, Tool, duration};

pub fn describe(writes: &[Tool], is_tightened: bool) -> Json {
    let (text, number) = (json!({ "type": "string" }), json!({ "type": "integer" }));
    let (flag, order) = (json!({ "type": "boolean" }), json!({ "order": number }));
    let identity = json!({ "tool": text, "ticket": number, "step": text, "via": text, "copy": text, "line": text });
    let mut tools = json!({
        "order.get": harmless("read", &order),
        "packing.get": harmless("read", &order),
        "write.find": harmless("read", &identity),
        "customer.tell": harmless("notify", &order),
    });
    tools["order.get"]["output"] = json!({ "owner": text, "balance": number });
    tools["packing.get"]["output"] = json!({ "packed": flag });
    tools["write.find"]["output"] = json!({ "found": flag, "receipt": text });
    let input = json!({
        "order": number, "amount": number,
        "ticket": number, "step": text, "via": text, "copy": text, "line": text,
    });
    for tool in writes {
        tools[&tool.name] = write(tool, &input, is_tightened);
    }
    tools
}

fn route() -> Json {
    json!({ "backend": "shop", "method": "POST", "path": "/" })
}

fn harmless(effect: &str, input: &Json) -> Json {
    json!({ "effect": effect, "http": route(), "timeout": duration(READ_TIMEOUT), "input": input })
}

fn write(tool: &Tool, input: &Json, is_tightened: bool) -> Json {
    let mut locks = vec!["order:${{ args.order }}"];
    locks.extend(tool.locks_customer_too.then_some("${{ caller.subject }}"));
    let mut write = json!({
        "effect": "write",
        "http": route(),
        "timeout": duration(tool.timeout),
        "retry": { "attempts": tool.attempts },
        "input": input,
        "lock": locks,
        "requires": requires(tool, is_tightened),
    });
    if tool.gives_receipt {
        write["output"] = json!({ "receipt": { "type": "string" } });
    }
    if tool.visible_after > 0 {
        write["visible_after"] = duration(tool.visible_after);
    }
    if let Some(lifetime) = tool.key_lifetime {
        write["idempotency"] =
            json!({ "header": "Idempotency-Key", "lifetime": duration(lifetime) });
    }
    if let Some(settle) = tool.settle {
        write["probe"] = json!({
            "call": "write.find",
            "with": {
                "tool": tool.name, "ticket": "${{ args.ticket }}", "step": "${{ args.step }}",
                "via": "${{ args.via }}", "copy": "${{ args.copy }}", "line": "${{ args.line }}",
            },
            "applied": "result.found",
            "settle": duration(settle),
        });
    }
    write
}

fn requires(tool: &Tool, is_tightened: bool) -> Vec<Json> {
    let of_order = |holds| json!({ "call": "order.get", "same": ["order"], "holds": holds });
    let mut entries = Vec::new();
    if tool.requires_owner {
        entries.push(of_order("result.owner == caller.subject"));
    }
    if tool.requires_balance {
        entries.push(of_order("args.amount <= result.balance"));
    }
    if let Some(by) = tool.approval {
        let people = json!({ "role": by.role, "count": by.count });
        entries.push(match by.above {
            0 => json!({ "approved_by": people }),
            most => json!({ "holds": format!("args.amount <= {most}"), "or_approved_by": people }),
        });
    }
    if let Some(limit) = tool.limit {
        entries.push(json!({ "limit": limit.describe("${{ args.amount }}") }));
    }
    if is_tightened && !tool.is_undo {
        entries.push(json!({ "holds": format!("args.amount <= {TIGHTENED_MOST}") }));
    }
    entries
}
