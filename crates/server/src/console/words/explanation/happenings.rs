//! A run from its start to its last record.

use interlock_audit::{Happening, What};
use interlock_dag::Site;
use interlock_spec::Language;

use super::repeats::{self, repeat_of};
use super::{Part, Point, calls, cards, checks, datum, recorded, writes};
use crate::console::words::{Tone, count, say};

pub fn points(language: Language, happenings: &[Happening]) -> Vec<Point> {
    let mut points = vec![legend(language)];
    let told =
        Vec::from_iter((0..happenings.len()).map(|place| (place, repeat_of(happenings, place))));
    let is_a_repeated_check =
        |(_, again): &Repeat| again.is_some_and(|it| matches!(it.what, What::Check { .. }));
    for together in
        told.chunk_by(|one, other| is_a_repeated_check(one) && is_a_repeated_check(other))
    {
        let (place, again) = together[0];
        let it = &happenings[place];
        let point = match again.map(|again| (&it.what, &again.what)) {
            None => point(language, it, &happenings[..place]),
            Some((
                What::Call {
                    call,
                    reading: Some(first),
                    ..
                },
                What::Call {
                    reading: Some(later),
                    ..
                },
            )) => Some(repeats::reading(language, &call.tool, *first, *later)),
            Some(_) => Some(repeats::checks(
                language,
                together.iter().map(|(place, _)| &happenings[*place]),
            )),
        };
        let site = it
            .site
            .as_ref()
            .filter(|_| !is_a_repeated_check(&together[0]));
        points.extend(point.map(|point| {
            Point {
                at: Some(it.at),
                step: site.map(Site::to_string).unwrap_or_default(),
                superseded: (it.is_superseded && again.is_none())
                    .then(|| say!(language, "superseded", "已被取代")),
                ..point
            }
        }));
    }
    points
}

/// A happening's place, and the later one that came out the same.
type Repeat<'a> = (usize, Option<&'a Happening>);

/// How to read the rest.
fn legend(language: Language) -> Point {
    let terms = say!(
        language,
        "A gate is a check that must hold. A write is a change in another system, and has landed once it is made there.",
        "关卡是必须成立的检查。写入是对其他系统的改动，在那里完成后即为生效。"
    );
    let signs = say!(
        language,
        "In a rule, == reads “is”, != “is not”, <= “is at most”, >= “is at least”, && “and”, and || “or”.",
        "规则中 == 表示等于，!= 不等于，<= 不超过，>= 不少于，&& 并且，|| 或者。"
    );
    Point::new(Tone::Routine, terms).with([Part::Note(signs)])
}

fn point(language: Language, happening: &Happening, before: &[Happening]) -> Option<Point> {
    let routine = |sentence| Point::new(Tone::Routine, sentence);
    Some(match &happening.what {
        What::Call {
            purpose,
            call,
            reading,
            reply,
        } => calls::point(language, *purpose, call, *reading, reply.as_ref()),
        What::Check {
            check,
            is_overruled: true,
            ..
        } => routine(say!(
            language,
            "Its condition was false, but this step is needed again after an edit or a retry.",
            "条件不成立，但经过修改或重试后仍须再次执行这一步。"
        ))
        .with(checks::parts(language, check)),
        What::Check { check, value, .. } => {
            let label = say!(language, "comes to", "结果");
            checks::point(language, check).with(value.as_ref().map(|it| datum(language, label, it)))
        }
        What::Card(card) => cards::asked(language, card),
        What::Vote { ballot, card } => cards::vote(language, ballot, card.as_deref()),
        What::Question {
            digest,
            expires_at,
            input,
            shown,
        } => cards::question(language, *digest, *expires_at, input, shown),
        What::Write(write) => writes::point(language, write),
        What::Reply(reply) => routine(say!(language, "This came back.", "收到答复。"))
            .with(calls::returned(language, reply)),
        What::Event { event, data } => {
            let is_told = matches!(
                before.last(),
                Some(Happening {
                    what: What::Reply(_),
                    ..
                })
            );
            recorded::point(language, event, data.as_ref().filter(|_| !is_told))?
        }
        What::Differs => Point::new(
            Tone::Trouble,
            say!(
                language,
                "Here this version of Interlock would decide otherwise than the record says, so it cannot tell the values behind what follows at this moment. `interlock audit replay` names the difference.",
                "在这里，当前版本的 Interlock 得出的决定与记录不同，因此无法给出此刻其余决定所依据的值。`interlock audit replay` 会指出差异。"
            ),
        ),
        What::ItemsLeftOut { items, notable } => {
            let more = count(*items, "more item");
            Point::new(
                Tone::Milestone,
                say!(
                    language,
                    "Left out: {more} of this step, of which {notable} met trouble or needed an approval. The run's history has them all.",
                    "已略去这一步的另外 {items} 项，其中 {notable} 项遇到问题或经审批放行。完整内容见运行历史。"
                ),
            )
        }
        What::LeftOut { happenings } => Point::new(
            Tone::Milestone,
            say!(
                language,
                "Left out: the next {happenings} things that happened. The run's history has them all.",
                "已略去接下来的 {happenings} 条经过。完整内容见运行历史。"
            ),
        ),
    })
}
