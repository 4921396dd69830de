//! The days that a page of counts covers.

use std::time::Duration;

use interlock_core::Time;
use interlock_spec::Language;
use maud::{Markup, html};

use crate::console::visit::Visit;
use crate::console::words::{say, time};

const PERIODS: [Period; 3] = [Period(1), Period(7), Period(30)];

#[derive(Clone, Copy, PartialEq)]
pub struct Period(u64);

impl Period {
    pub fn chosen(visit: &Visit, usual_days: u64) -> Self {
        let is_chosen = |Self(days): &Self| days.to_string() == visit.query.text("days");
        (PERIODS.into_iter().find(is_chosen)).unwrap_or(Self(usual_days))
    }

    pub fn start(self, visit: &Visit) -> Time {
        visit.now - self.span()
    }

    pub fn switch(self, language: Language, path: &'static str) -> Markup {
        html! {
            nav.segments aria-label=(say!(language, "Period", "统计范围")) {
                @for period in PERIODS {
                    a href={ (path) "?days=" (period.0) } aria-current=[(period == self).then_some("true")] {
                        (time::span(language, period.span()))
                    }
                }
            }
        }
    }

    fn span(self) -> Duration {
        Duration::from_hours(24 * self.0)
    }
}
