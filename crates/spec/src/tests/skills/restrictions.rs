//! A slip skips the skill, with the line that it is on.

use super::*;

#[test]
fn a_misspelt_or_misplaced_key_is_an_error() {
    table(
        &[
            ("tier: [agent]", "E061:5"),
            ("Tiers: [agent]", "E061:5"),
            ("denny: [order.get]", "E061:5"),
            ("exclude: [b]", "E061:5"),
            ("permission: [read:order]", "E061:5"),
            ("disable_model_invocation: true", "E061:5"),
            ("contxt: fork", "E061:5"),
            ("context: frok", "E062:5"),
            ("metadata:\n  tiers: [agent]", "E061:6"),
            (
                "triggers:\n  core: [a]\n  deny: [order.get]",
                "E061:7 W011:7",
            ),
            ("tools: order.get\nmasks: [customer]", "E061:6"),
            ("tools: order.get\nmax_calls: 2", "E061:6"),
            ("tools: order.get\nforbidden_tools: [note.add]", "E061:6"),
            ("tools: order.get\nhooks: { before: x }", "E061:6"),
            ("tools: order.get\nworkflw: example", "E061:6"),
            ("tiers: [agent]\ntiers: [guest]", "E004:6"),
            ("---\ntiers: [agent]", "E061:6"),
        ],
        of_keys,
    );
}

#[test]
fn a_key_that_a_text_swallowed_is_an_error() {
    table(
        &[
            ("when_to_use: >\n  Late.\n  tiers: [agent]", "E061:7"),
            ("when_to_use: |\n  deny: order.get", "E061:6"),
            ("when_to_use: Late.\n  tiers: [agent]", "W013:5 E061:6"),
            ("when_to_use: Late.\n  tiers:[agent]", "E061:6"),
            ("when_to_use: Late.\n  tiers：[agent]", "E061:6"),
            ("when_to_use: Late. tiers: [agent]", "W013:5 E061:5"),
            ("when_to_use: 'Late.\n  context: fork\n  '", "E061:6"),
            (
                "tools: order.get\nconstraints:\n  fallback: >\n    Sorry.\n    max_calls: 2",
                "E061:9",
            ),
        ],
        of_keys,
    );
}

#[test]
fn other_hosts_keys_and_plain_prose_are_not() {
    table(
        &[
            (
                "task: review\nincludes: [b]\ncontent: c",
                "W010:5 W010:6 W010:7",
            ),
            ("metadata: { tier: gold, workflow: git, tools: [a] }", ""),
            (
                "tools:\n  order.get:\n    holds: >-\n      true ? {'mask': true}.mask : false",
                "",
            ),
            ("dependencies: python>=3.8, pandas", "W011:5"),
            ("compatible_with: [an-editor]", "W011:5"),
            (
                "when_to_use: >\n  It has these\n  tools: a saw and a drill.",
                "",
            ),
            (
                "tools: order.get\nwhen_to_use: Ask about permissions: who may read what",
                "W013:6",
            ),
            ("tools: order.get\nwhen_to_use: 'deny: [this]'", ""),
            (
                "tools: order.get\n---\n# Orders\n\n- tools: a saw\n\nSay this:\n\ntiers: [a]",
                "",
            ),
        ],
        of_keys,
    );
}

#[test]
fn a_restriction_of_the_wrong_shape_is_an_error() {
    table(
        &[
            ("tiers:", "E006:5"),
            ("tiers: []", "E006:5"),
            ("tiers: { agent: true }", "E006:5"),
            ("deny: [[order.get]]", "E006:5"),
            ("deny: [ordr.get]", "E061:5"),
            ("deny: Bash( order.get", "E006:5 W012:5"),
            ("deny: [order]\ntools: [order.get]", "E008:6"),
            ("disable-model-invocation: yes", "E006:5"),
            ("workflow: [example]", "E006:5"),
            ("workflow: exampel", "E015:5"),
            ("constraints: { max_call: 2 }", "E003:5"),
            ("constraints: [timeout: 5]", "E006:5"),
            ("constraints: [max_calls: 2, max_calls: 9]", "E004:5"),
        ],
        of_keys,
    );
    let misspelt =
        "---\nname: a\ndescription: b\nworkflow: example\nexamples:\n  - nto: do not cancel\n---\n";
    table(&[(misspelt, "E062:6")], of_text);
}

#[test]
fn terms_are_checked_against_the_tool() {
    table(
        &[
            ("mask: [phone, cards.number]", ""),
            ("mask: [home.any.thing]", "W020:7"),
            ("mask: [phnoe]", "E064:7"),
            ("mask: [phone.last]", "E064:7"),
            ("mask: [home.a home.b]", "E064:7"),
            ("mask: { phone: all }", "E006:7"),
            ("mask:", "E006:7"),
            ("masks: [phone]", "E006:7"),
            ("fields: [cards.numbr]", "E064:7"),
            ("holds: result.phnoe == ''", "E022:7"),
            ("holds: result.phone", "E024:7"),
            ("with: { idd: a }", "E017:7"),
            ("with: { id: 5 }", "E024:7"),
            ("with: { id: '${{ args.id }}' }", "E021:7"),
            ("guest:", "E006:7"),
            ("guest: { feilds: [phone] }", "E003:7"),
            ("guest: {}\n    mask: [phone]", "E061:8"),
            ("any: {}\n    gust: { fields: [] }", "E061:8"),
            ("any: {}\n    guest, customer: { fields: [] }", "E061:8"),
            ("any: {}\n    partner: { fields: [] }", ""),
            ("any: {}\n  guest: { fields: [] }", "E061:8"),
            ("any: {}\n  mask: [phone]", "E061:8"),
            ("mask: [phone]\nallowed-tools: customer.get", "E004:8"),
        ],
        |terms| of_keys(&format!("tools:\n  customer.get:\n    {terms}")),
    );
    table(
        &[
            ("tools: { order.gte: { fields: [] } }", "W012:5"),
            (
                "tools: { order.gte: { fields: [] } }\nallowed-tools: order.get",
                "E061:5",
            ),
        ],
        of_keys,
    );
}

#[test]
fn a_tier_that_joins_several_or_misses_a_listed_one_is_an_error() {
    table(
        &[
            ("guest/customer: { fields: [] }", "E061:8"),
            ("guest，customer: { fields: [] }", "E061:8"),
            ("guest+customer: { fields: [] }", "E061:8"),
            ("vips: { fields: [] }\ntiers: vip, customer", "E061:8"),
            ("vips: { fields: [] }\ntiers: ['vip customer']", "E061:8"),
            ("agents: { fields: [] }\ntiers: agents, customer", ""),
            ("金卡_v1.5-b: { fields: [] }", ""),
        ],
        |tier| of_keys(&format!("tools:\n  order.get:\n    any: {{}}\n    {tier}")),
    );
}

#[test]
fn terms_beside_a_workflow_are_an_error() {
    table(
        &[
            ("tools: { example: { holds: args.amount < 5 } }", "E061:6"),
            ("tools: { order.get: { fields: [state] } }", "E061:6"),
            ("tools: { order.get: {} }", "W012:6"),
        ],
        |keys| of_keys(&format!("workflow: example\n{keys}")),
    );
}

#[test]
fn a_misspelt_key_that_a_text_swallowed_is_an_error() {
    table(
        &[
            ("tier:\n    - vip", "E061:7"),
            ("Tiers: [vip]", "E061:7"),
            ("Tiers:\n  - agent", "E061:7"),
            ("Tier: agent", "E061:7"),
            ("tier: agent, vip", "E061:7"),
            ("tier: any that pays, or asks.", ""),
            ("Permissions: [the guide](guide.md)", ""),
            ("Excludes:\n  - gifts", ""),
        ],
        |line| of_keys(&format!("when_to_use: |\n  Late.\n  {line}")),
    );
}

#[test]
fn a_term_without_its_colon_is_an_error() {
    for term in [
        "holds result.customer == caller.subject",
        "mask [customer]",
        "Masks[customer]",
    ] {
        let checked = of_keys(&format!("tools:\n  - order.get\n    {term}"));
        assert!(places(&checked).contains("E061"), "{term}");
        assert!(checked.skills.is_empty());
    }
    table(
        &[("tools: order.get Task mask.apply", "W012:5 W012:5")],
        of_keys,
    );
}

#[test]
fn a_role_is_taken_for_a_tier() {
    table(
        &[
            ("workflow: example\nrole: agent", "E061:6"),
            ("workflow: example\nrequires_role: agent", "E061:6"),
            ("role: reviewer", "W010:5"),
        ],
        of_keys,
    );
}

#[test]
fn a_skill_with_a_tool_may_have_ordinary_keys() {
    table(
        &[
            (
                "metadata: { tier: core, tool: a, field: b, context: work }",
                "",
            ),
            ("metadata: { shop: [{ tier: core }] }", ""),
            ("metadata: { context: fork }", "E061:6"),
            ("metadata: { mask: [customer] }", "E061:6"),
            ("task: a\ncontent: b\ncontact: c", "W010:6 W010:7 W010:8"),
            ("content: fork", "E061:6"),
        ],
        |keys| of_keys(&format!("tools: order.get\n{keys}")),
    );
}
