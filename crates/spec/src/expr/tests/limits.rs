use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// Every way of making a tree deep: what goes before the centre, and what after.
const NESTINGS: [(&str, &str); 14] = [
    ("(", ")"),
    ("[", "]"),
    ("{'a':", "}"),
    ("dyn(", ")"),
    ("!(", ")"),
    ("", "+1"),
    ("", ".a"),
    ("", "[0]"),
    ("", ".dyn()"),
    ("", "==1"),
    ("false?1:", ""),
    ("[1].map(x,", ")"),
    ("false||true&&1==1+1*-dyn(", ")"),
    ("false?1:false?1:(", "+1+1)"),
];

#[test]
fn deep_expressions_are_refused_before_the_stack_ends() {
    let work = || {
        let env = env();
        for (before, after) in NESTINGS {
            for levels in [3, 10, 12, 23, 24, 63, 64, 100, 1000, 4000, 100_000] {
                let text = format!("{}1{}", before.repeat(levels), after.repeat(levels));
                let text = text.replace("1.", "input.");
                match Expr::parse(&text) {
                    Ok(expr) => {
                        assert!(levels < 100, "{before}{after}");
                        drop((expr.check(&env), expr.evaluate(&scope())));
                    }
                    Err(findings) => assert!(
                        levels > 3 && findings[0].message.starts_with("this expression "),
                        "{before}{after} {levels} {findings:?}"
                    ),
                }
            }
        }
        assert_eq!(outcome(&format!("{}true", "!".repeat(8001))), "false");
        assert_eq!(outcome(&format!("{}true", "true&&".repeat(1300))), "true");
    };
    std::thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn work_is_limited() {
    for text in [
        "range(1e18)",
        "range(2000).all(a, range(2000).all(b, true))",
        &format!("[1]{}", ".map(x, x).map(x, [x, x]).flatten()".repeat(21)),
        &format!("[1]{}.all(x, x == x)", ".map(x, [x, x])".repeat(50)),
    ] {
        assert!(
            outcome(text).ends_with("it takes more than the limit of 2000000 steps"),
            "{text}"
        );
    }
}

#[test]
fn results_are_limited_without_being_built() {
    let big = "['0123456789abcdef']".to_owned() + &".map(x, x + x)".repeat(16);
    for text in [
        format!(
            "['0123456789abcdef0123456789abcdef']{}",
            ".map(x, {'a': x, 'b': x})".repeat(50)
        ),
        format!("[now]{}", ".map(x, [x, x])".repeat(50)),
        format!("['a']{}", ".map(x, x + x)".repeat(50)),
        format!("{big}.map(x, x.replace('a', x))"),
        format!("{big}.map(x, range(100000).map(n, '').join(x))"),
    ] {
        assert_eq!(parsed(&text).check(&env()).findings, []);
        assert!(
            outcome(&text).ends_with("the result is larger than the limit of 4 MiB"),
            "{text}"
        );
    }
    let nested = |levels: usize| {
        outcome(&format!(
            "[[[[[[1]]]]]]{}",
            ".map(x, [[x]])".repeat((levels - 6) / 2)
        ))
    };
    assert_eq!(nested(96).len(), 96 * 2 + 1);
    assert!(nested(98).ends_with("nested deeper than the limit of 96 levels"));
}

#[test]
fn a_pattern_has_room_for_names_in_any_script() {
    assert_eq!(outcome(r"'Zoë'.matches(r'^\p{L}{1,25}$')"), "true");
    assert_eq!(
        outcome(r"'王 3'.matches(r'^[\p{L}\p{N} ]{1,200}$')"),
        "true"
    );
    let findings = Expr::parse(r"''.matches(r'\p{L}{1,100000}')").unwrap_err();
    assert!(findings[0].message.contains("the limit is 64 MiB"));
    assert!(outcome(r"''.matches(r'\p{L}' + '{100}')").contains("the limit is 1 MiB"));
}

const TOKENS: &[&str] = &[
    "input", "steps", "now", "x", ".", ".id", ".tags", ".map(x,", "has(", "size(", "round(", "(",
    ")", "[", "]", "{", "}", ",", ":", "?", "!", "-", "+", "/", "==", " in ", "&&", "1", "1.5",
    "e", "'é'", "'", "\"", "'\\", "😀", "r", "b", " ", "\n", "${{", "}}", "null",
];

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_text_gives_a_value_or_a_finding_inside_it(tokens in prop::collection::vec(prop::sample::select(TOKENS), 1..7)) {
        let scalar = format!("é ${{{{{}}}}}", tokens.concat());
        let findings = Template::compile(&Source::Text(scalar.clone(), 0..0)).map_or_else(|findings| findings, |template| {
            drop(template.evaluate(&scope()));
            template.check(&env()).findings
        });
        prop_assert!(findings.iter().all(|finding| scalar.get(finding.range.clone()).is_some()));
    }
}
