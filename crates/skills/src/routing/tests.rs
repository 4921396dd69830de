//! The rules, on the skills of an office. A table of topics stands in for the model.

use interlock_spec::{SkillFile, SourceFile, Sources, check, check_skills};

use super::*;

const BOOK: (&str, &str) = (
    "book-room",
    "description: Reserve a meeting room.
workflow: act
triggers: {core: [book, reserve, 预订], auxiliary: [room, 会议室]}
examples: [book a room, reserve the big room for Monday, I want to book the boardroom, can you book me a room,
  I need somewhere to hold a meeting, 预订会议室, 帮我预订一间会议室, 我要预订明天的会议室]",
);
const MOVE: (&str, &str) = (
    "move-desk",
    "description: Give someone another desk.
workflow: act
triggers: {core: [desk, 工位], auxiliary: [move, change, standing, 换]}
examples: [move my desk, change my desk, I want another desk, 换工位, 帮我换个工位]",
);
const MENU: (&str, &str) = (
    "lunch-menu",
    "description: Tell what the canteen serves.
triggers: {core: [lunch, menu, canteen, 食堂]}
examples: [what is for lunch, show the menu, is the canteen open, 食堂今天吃什么]",
);
const WIFI: (&str, &str) = (
    "wifi",
    "description: Give the guest network's password.
triggers: {core: [wifi]}
examples: [wifi password, how do I join the wifi]",
);
const PARKING: (&str, &str) = (
    "parking",
    "description: Tell where to park.
triggers: {core: [parking]}
examples: [is there parking, where is the parking]",
);

fn router(skills: &[(&str, &str)]) -> Router {
    let file = |path: &str, text: &str| SourceFile {
        path: path.into(),
        text: text.into(),
    };
    let workflow = "{name: act, version: 1.0.0, description: Act., steps: [{id: go, gate: 'true', refusal: No.}]}";
    let checked = check(&Sources {
        settings: file("interlock.yaml", "{}"),
        tools: None,
        workflows: vec![file("act.yaml", workflow)],
    });
    let files = Vec::from_iter(skills.iter().map(|(name, keys)| {
        let text = format!("---\nname: {name}\n{keys}\n---\nDo it.\n");
        SkillFile::new(format!("skills/{name}/SKILL.md"), text)
    }));
    let loaded = check_skills(&files, &checked);
    assert!(
        loaded.skipped.is_empty(),
        "{:?} {:?}",
        loaded.skipped,
        checked.diagnostics
    );
    Router::new(&loaded.skills)
}

fn with((name, keys): (&'static str, &str), more: &str) -> (&'static str, &'static str) {
    (name, format!("{keys}\n{more}").leak())
}

fn told(route: &Route) -> String {
    let skills = route.candidates.iter().map(|it| format!(" {}", it.skill));
    format!("{}{}", route.decision, String::from_iter(skills))
}

fn route(router: &Router, text: &str) -> String {
    told(&router.read(text, "customer").route_by_words())
}

#[track_caller]
fn assert_all(router: &Router, texts: &[&str], is_right: impl Fn(&str) -> bool) {
    let routes = texts.iter().map(|text| (text, route(router, text)));
    let wrong: Vec<_> = routes.filter(|(_, route)| !is_right(route)).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

/// A model that knows two topics, each by a few words that no skill has.
fn vectors(texts: Vec<&str>) -> Vec<Vec<f32>> {
    let vector = |text: &str| {
        let topics = [
            &["lunch", "menu", "canteen", "食堂", "hungry"][..],
            &["book", "reserve", "预订", "buchen"],
        ];
        let topic = topics
            .iter()
            .position(|it| it.iter().any(|word| text.contains(word)));
        let place = topic.unwrap_or(2 + text.len() % 14);
        (0..16).map(|at| f32::from(at == place)).collect()
    };
    texts.into_iter().map(vector).collect()
}

fn route_with_model(router: &Router, text: &str) -> Route {
    let reading = router.read(text, "customer");
    let wanted = vectors(reading.wanted());
    router.route_by_meaning(reading, &router.learn(&vectors(router.lines())), &wanted)
}

#[test]
fn a_request_is_found_however_it_is_typed() {
    let texts = [
        "BOOK A ROOM!!!",
        "resreve a room pls",
        "reservethe big room",
        "ｂｏｏｋ a ro\u{200b}om",
        "Hello there. We have visitors on Friday, so I'd like to book a room.",
        "I don't know how to book a room",
        "why don't you book me a room",
        "I was wondering if I could book a room",
        "I want to book a room how long will that take",
        "能不能预订会议室",
        "請幫我預訂會議室",
        "帮我book一个room",
    ];
    assert_all(&router(&[BOOK, MOVE, MENU]), &texts, |it| {
        it == "match book-room"
    });
}

#[test]
fn a_declined_write_is_not_even_offered() {
    let texts = [
        "don't book a room",
        "please do not reserve the big room for Monday",
        "I don’t want you to book the boardroom",
        "I never asked you to book a room",
        "no need to book a room",
        "I decided not to book a room",
        "book a room. No, don't book it",
        "don't move my desk",
        "don't touch my standing desk",
        "my desk is fine",
        "不要预订会议室",
        "先别帮我预订明天的会议室",
        "别把那间会议室预订了",
        "不换工位了",
        "工位不用换了",
    ];
    assert_all(&router(&[BOOK, MOVE, MENU]), &texts, |it| it == "none");
}

#[test]
fn talk_of_a_write_does_not_start_it() {
    let texts = [
        "is there a fee to book a room",
        "what is the policy when I want to book the boardroom",
        "what if I book a room",
        "if I get visitors, can you book me a room",
        "I booked a room",
        "did you reserve the big room for Monday",
        "I don't think I want to book the boardroom",
        "book a room. Actually, never mind",
        "I don't need somewhere to hold a meeting",
        "预订会议室有什么规定",
        "如果有客人，帮我预订一间会议室",
        "我已经预订会议室",
    ];
    assert_all(&router(&[BOOK, MOVE, MENU]), &texts, |it| {
        !it.starts_with("match")
    });
}

#[test]
fn a_model_cannot_overrule_a_refusal_or_a_question() {
    let router = router(&[BOOK, MENU]);
    for text in ["don't book a room", "is there a fee to book a room"] {
        assert_ne!(
            route_with_model(&router, text).decision,
            RouteDecision::Match
        );
    }
}

#[test]
fn what_is_asked_beside_a_refusal_is_heard() {
    let texts = [
        "don't book a room just move my desk",
        "不用预订会议室，帮我换个工位",
    ];
    assert_all(&router(&[BOOK, MOVE, MENU]), &texts, |it| {
        it == "match move-desk"
    });
}

#[test]
fn a_keyword_is_no_question_or_refusal_to_its_own_skill() {
    let keys = "description: Change a setting.\nworkflow: act
triggers: {core: [waive the fee, do not disturb]}\nexamples: [waive the fee, turn on do not disturb]";
    let texts = ["can you waive the fee", "do not disturb on"];
    assert_all(&router(&[("set", keys)]), &texts, |it| it == "match set");
}

#[test]
fn a_counter_example_holds_back_its_own_skill_and_no_other() {
    let keys = "description: Reserve a room.\nworkflow: act\ntriggers: {core: [book]}
examples: {match: [book a room, book the boardroom], not: [book a flight, book a taxi]}";
    let taxi = (
        "taxi",
        "description: Call a car.\ntriggers: {core: [taxi]}\nexamples: [get me a taxi, I need a taxi]",
    );
    let router = router(&[("book-room", keys), taxi]);
    assert_eq!(route(&router, "book a room for us"), "match book-room");
    assert!(!route(&router, "book a flight for us").starts_with("match"));
    assert_eq!(route(&router, "please book me a taxi"), "match taxi");
}

#[test]
fn answers_and_other_subjects_are_for_no_skill() {
    let texts = [
        "",
        "?!",
        "yes",
        "好的",
        "o-1005",
        "it is 4471",
        "9 Hill Road, Reno NV 89501",
        "who painted this",
        "外面好热",
    ];
    for skills in [&[BOOK, MOVE, MENU][..], &[BOOK], &[MENU], &[]] {
        assert_all(&router(skills), &texts, |it| it == "none");
    }
}

#[test]
fn a_description_is_enough_even_on_a_subject_of_the_background() {
    let weather = (
        "weather",
        "description: Give the forecast for a city, with rain and temperature.",
    );
    let slides = (
        "slides",
        "description: Create and edit presentations. Do not use it for spreadsheets.",
    );
    for skills in [&[weather, slides, BOOK][..], &[weather]] {
        let texts = [
            "what's the weather like tomorrow",
            "forecast for Oslo please",
        ];
        assert_all(&router(skills), &texts, |it| it == "match weather");
    }
    assert_eq!(
        route(&router(&[weather, slides]), "edit my presentation"),
        "match slides"
    );
}

#[test]
fn a_write_with_no_examples_needs_more_than_one_of_its_words() {
    let router = router(&[("delete-file", "description: Delete a file.\nworkflow: act")]);
    assert_eq!(route(&router, "delete this file"), "match delete-file");
    assert_eq!(route(&router, "delete"), "ask delete-file");
}

#[test]
fn each_request_of_a_message_loads_its_skill_up_to_three() {
    let router = router(&[BOOK, MENU, WIFI, PARKING]);
    assert_eq!(
        route(&router, "I want to book a room, and what is for lunch?"),
        "match book-room lunch-menu"
    );
    let all = route(
        &router,
        "book a room, show the menu, wifi password, is there parking",
    );
    assert!(
        all.starts_with("match") && all.split(' ').count() == 4,
        "{all}"
    );
}

#[test]
fn skills_that_exclude_each_other_are_asked_about() {
    let text = "book a room and move my desk";
    assert_eq!(
        route(&router(&[BOOK, MOVE]), text).len(),
        "match book-room move-desk".len()
    );
    let torn = route(&router(&[with(BOOK, "excludes: [move-desk]"), MOVE]), text);
    assert!(
        ["ask book-room move-desk", "ask move-desk book-room"].contains(&&*torn),
        "{torn}"
    );
}

#[test]
fn a_message_for_a_closed_skill_falls_to_no_other() {
    let keys = "description: Reserve the jet.\nworkflow: act\ntriggers: {core: [jet]}
examples: [book the jet, reserve the jet for Monday, I want to book the jet]";
    let text = "reserve the jet for Monday";
    for closed in ["tiers: [chief]", "disable-model-invocation: true"] {
        let router = router(&[BOOK, with(("book-jet", keys), closed)]);
        assert_eq!(route(&router, text), "none");
        let for_chief = told(&router.read(text, "chief").route_by_words());
        assert_eq!(for_chief == "match book-jet", closed.starts_with("tiers"));
    }
}

#[test]
fn priority_or_the_tier_breaks_a_tie() {
    let twin = |more| {
        route(
            &router(&[BOOK, with(("reserve-room", BOOK.1), more)]),
            "can you book me a room",
        )
    };
    assert!(twin("").starts_with("ask "), "{}", twin(""));
    assert_eq!(twin("priority: 1"), "match reserve-room");
    assert_eq!(twin("priority: -1"), "match book-room");
    assert_eq!(twin("priority: 1\ntiers: [chief]"), "match book-room");
}

#[test]
fn the_model_is_asked_only_where_words_leave_doubt() {
    let router = router(&[BOOK, MENU]);
    assert_eq!(route(&router, "so hungry"), "none");
    let by_meaning = route_with_model(&router, "so hungry");
    assert_eq!(
        (&*told(&by_meaning), by_meaning.stage),
        ("match lunch-menu", Stage::Embedding)
    );

    let by_words = route_with_model(&router, "show the lunch menu");
    assert_eq!(by_words.stage, Stage::Words);
    let why = &by_words.candidates[0].why;
    assert!(
        why.starts_with("has the keyword \"lunch\", and is like "),
        "{why}"
    );
}

#[test]
fn a_message_past_the_limit_is_not_read() {
    let router = router(&[BOOK]);
    let text = format!("{:\u{3000}<MAX_MESSAGE_CHARS$}", "book a room");
    assert_eq!(route(&router, &text), "match book-room");
    let refused = router.read(&(text + " "), "customer").route_by_words();
    assert_eq!(told(&refused), "none");
    assert!(refused.note.unwrap().contains("4000 characters"));
}

#[test]
fn any_mix_of_words_gives_the_same_route_twice() {
    let pieces = [
        "don't", "not", "book", "desk", "it", "my", "别", "不", "把", "了", "换", "工位", "if I",
        ",", "-5", "'", "・", "İ", "🙂",
    ];
    let routers = [router(&[BOOK, MOVE]), router(&[BOOK, MOVE])];
    for number in (0..pieces.len().pow(4)).step_by(97) {
        let text =
            [0, 1, 2, 3].map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]);
        let [one, other] =
            (routers.each_ref()).map(|it| it.read(&text.join(" "), "").route_by_words());
        assert_eq!(one, other);
    }
}

#[test]
fn what_one_skill_is_not_for_still_finds_the_skill_that_has_it_as_an_example() {
    let asked = "which rooms are free tomorrow";
    let free = format!("description: List vacancies.\nexamples: [{asked}, anything empty now]");
    let keys =
        format!("description: Reserve.\nexamples: {{match: [get me a desk], not: [{asked}]}}");
    let router = router(&[("reserve", &keys), ("vacancies", &free)]);
    let route = router.read(asked, "customer").route_by_words();
    assert!(
        told(&route) == "match vacancies" && route.candidates[0].score > 80,
        "{route:?}"
    );
}
