//! What the tools said. A reply is history's own, for the same tool and arguments, or there is none.

use interlock_core::{Time, Value};
use interlock_dag::{Event, Input, Outcome, Request, Site, apply, classify};

use super::{Play, Scene, is_about};
use crate::backtest::history::{Cue, Exchange};
use crate::backtest::trail::CallKey;
use crate::backtest::{After, Assumption, Rule};

impl Play {
    pub(super) fn hear_reply(&mut self, scene: &mut Scene, exchange: &Exchange) {
        let place = scene.recalled.heard - 1;
        let requests = self.keys.requests(&self.stage.run).into_iter();
        let fitting = requests.filter(|(key, request)| self.fits(place, exchange, *key, request));
        if let Some((_, request)) = fitting.min_by_key(|(_, it)| it.call != exchange.call) {
            self.reply(scene, scene.beat().at, &request, place, exchange);
        }
    }

    /// A write's reply is heard once. A reading is good until the run itself writes.
    fn fits(&self, place: usize, exchange: &Exchange, key: CallKey, request: &Request) -> bool {
        exchange.key == key
            && match request.write {
                Some(_) => !self.used[place],
                None => request.tool.is_notify() || exchange.footprint == self.trail.footprint(),
            }
    }

    fn reply(
        &mut self,
        scene: &mut Scene,
        now: Time,
        request: &Request,
        place: usize,
        exchange: &Exchange,
    ) {
        self.used[place] = true;
        let (call, reply) = (request.call, exchange.reply.clone());
        let now = now.max(request.not_before);
        self.give(scene, now, Input::Reply { call, reply });
    }

    /// Calls that history is not waiting for at this point.
    fn out_of_step(&mut self, scene: &Scene) -> Vec<(CallKey, Site, Request)> {
        let run = &self.stage.run;
        let requests = self.keys.requests(run).into_iter();
        (requests.filter(|(key, _)| !scene.beat().awaited.contains(key)))
            .filter_map(|(key, request)| Some((key, run.site_of(request.call)?.clone(), request)))
            .collect()
    }

    /// False if none can be answered.
    pub(super) fn answer_out_of_step(&mut self, scene: &mut Scene, now: Time) -> bool {
        for (key, site, request) in self.out_of_step(scene) {
            let tool = request.tool.name.clone();
            if let Some((place, at, exchange)) = self.find_reply(scene, now, key, &request) {
                if !is_about(at, now) {
                    (self.assumes).insert(Assumption::AnsweredAtAnotherTime { tool });
                }
                self.reply(scene, now, &request, place, exchange);
            } else if self.may_assume(scene, key, &site, &request) {
                self.assumes.insert(Assumption::WriteAccepted { tool });
                self.assume_landed(scene, now, site, &request);
            } else if request.tool.is_notify() && !request.result_is_used {
                let call = request.call;
                self.assumes
                    .insert(Assumption::NotificationSent { tool: tool.clone() });
                self.assume(scene, now, vec![Event::CallAnswered { call, site, tool }]);
            } else {
                continue;
            }
            return true;
        }
        false
    }

    /// The next attempt of those that history made, and for a read failing that, the nearest answer.
    fn find_reply<'a>(
        &self,
        scene: &Scene<'a>,
        now: Time,
        key: CallKey,
        request: &Request,
    ) -> Option<(usize, Time, &'a Exchange)> {
        let beats = scene.history.beats.iter().enumerate();
        let fitting = beats.filter_map(|(place, beat)| match &beat.cue {
            Cue::Reply(it) if self.fits(place, it, key, request) => Some((place, beat.at, it)),
            _ => None,
        });
        let is_writing = self.trail.unsettled.is_some();
        let next = (fitting.clone())
            .find(|(place, at, _)| !self.used[*place] && (is_writing || is_about(*at, now)));
        let answers = fitting.filter(|(.., exchange)| {
            let outcome = classify(&request.tool, &request.args, &exchange.reply);
            !matches!(outcome, Outcome::TryAgain(_) | Outcome::Unknown(_))
        });
        next.or_else(|| answers.min_by_key(|(_, at, _)| at.millis().abs_diff(now.millis())))
    }

    /// Only a whole step's result can be marked as not known, so none of its earlier items' can.
    fn may_assume(&self, scene: &Scene, key: CallKey, site: &Site, request: &Request) -> bool {
        let is_last = site.item.unwrap_or(0) + 1 == self.trail.items_of(&site.step);
        request.write.is_some()
            && !scene.history.trail.tried.contains(&key)
            && (is_last || !request.result_is_used)
    }

    /// No result is made up. Later writes meet all their rules, and history has no reading from
    /// after this write, so one whose rules need a read is unknown.
    fn assume_landed(&mut self, scene: &mut Scene, now: Time, site: Site, request: &Request) {
        let mut events = vec![Event::WriteLanded {
            site: site.clone(),
            result: Value::Null,
            visible_at: now,
        }];
        if request.result_is_used {
            events.push(Event::StepAssumed { step: site.step });
        }
        self.shares.assume_writes(scene, now);
        self.assume(scene, now, events);
    }

    fn assume(&mut self, scene: &mut Scene, now: Time, events: Vec<Event>) {
        for event in &events {
            apply(&mut self.stage.run, now, event);
            self.trail.note(now, event);
        }
        self.give(scene, now, Input::Wake);
    }

    /// While replies keep coming, another branch may yet refuse the run without this one.
    pub(super) fn halt_for_lack_of_a_reply(&mut self, scene: &mut Scene) {
        let more_come = (scene.next_beat()).is_some_and(|beat| matches!(beat.cue, Cue::Reply(_)));
        if more_come || self.halted.is_some() {
            return;
        }
        if let Some((_, site, request)) = self.out_of_step(scene).first() {
            let rule = Rule {
                step: Some(site.step.clone()),
                tool: Some(request.tool.name.clone()),
                what: format!("history lacks this reply of {}", request.tool.name),
            };
            scene.ledger.has_lost_track = true;
            self.halt(scene, After::Unknown, rule);
        }
    }
}
