//! Joined text is put in order, as if it were a sum.

use super::{Example, Rule, Weight};

pub(crate) const RULE: Rule = Rule {
    code: "E029",
    weight: Weight::Error,
    title: "Joined text is compared as if it were a sum",
    what: "An operand of `<`, `<=`, `>`, `>=`, `min` or `max` is a `+` of strings.",
    why: "Many APIs give money as text. `'0.00' + '99.00'` is `'0.0099.00'`, which comes before \
        `'20.00'`, so a rule meant to cap a refund would let any amount pass.",
    mend: "read each string with `decimal(x)`, or a time with `timestamp(x)`",
    example: Example::Tool(
        "\
order.refund:
  effect: write
  http: { backend: shop, method: POST, path: /refunds }
  input:
    amount: { type: string }
    fee: { type: string }
  lock: refunds
  requires:
    - holds: args.amount + args.fee <= '100.00'
",
    ),
};

#[cfg(test)]
mod tests {
    use interlock_core::{Time, Value};

    use crate::testing::*;
    use crate::{Catalogue, Plan, Scope};

    #[test]
    fn a_sum_of_strings_is_no_sum() {
        for (gate, expected) in [
            ("input.id + input.id <= caller.name", "E029"),
            ("caller.name > input.id + input.id + input.id", "E029"),
            ("(true ? input.id + '0' : input.id) < '5'", "E029"),
            ("min(input.id + input.id, '5') == '5'", "E029"),
            ("decimal(input.id) + decimal(input.id) <= 5", ""),
            ("timestamp(input.id + 'T00:00:00Z') < now", ""),
            ("input.id + input.id == caller.name", ""),
        ] {
            let step = format!("- {{ id: a, gate: \"{gate}\" }}");
            assert_eq!(codes(&step), expected, "{gate}");
        }
        let help = help("- { id: a, gate: input.id + caller.name < input.id }");
        assert!(help.contains("`decimal(input.id) + decimal(caller.name)`"));
    }

    #[test]
    fn a_run_that_began_with_one_decides_as_it_did() {
        let tools = TOOLS.to_owned() + &requiring("{ holds: args.id + args.id < args.id }");
        let steps = "steps:
- { id: due, let: \"input.id + '0' < '5' && input.id < '5' ? now : now + duration('1h')\" }
- { id: late, if: steps.due > now, gate: true }";
        let catalogue = Catalogue::restore(&tools).unwrap();
        assert!(
            catalogue.tools["t"].write_rules().unwrap().requires[0]
                .holds
                .is_some()
        );
        let plan = Plan::restore(&format!("{HEADING}{steps}"), catalogue).unwrap();
        // Only the type of `due` tells that this text is a time.
        let steps = Value::map([("due", "2027-01-03T10:00:00Z".into())]);
        let scope = Scope::at(Time::default()).with("steps", &steps);
        let condition = plan.steps[1].condition.as_ref().unwrap();
        assert_eq!(condition.holds(&scope), Ok(true));
    }
}
