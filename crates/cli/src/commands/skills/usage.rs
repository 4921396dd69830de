//! `skills usage`.

use interlock_core::Time;
use interlock_runtime::SkillUsage;
use interlock_server::wire::UsagePeriod;

use crate::commands::link::Need;
use crate::commands::{Context, Outcome};
use crate::print;

pub async fn usage(context: &Context, since: Option<Time>) -> Outcome {
    let period = UsagePeriod { since };
    let usage: SkillUsage = context
        .call(Need::Skills, async |api| {
            api.get(&["skills", "usage"], &period).await
        })
        .await?;
    context.print(&usage, || print::skill_usage(&usage))
}
