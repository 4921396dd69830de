//! What a customer is asked to agree to. None of it is ever cut short.

use interlock_core::{Time, Value};
use interlock_dag::{ConfirmationView, RunView};
use interlock_freeform::Language;

use super::Page;
use super::card::expiry;
use super::page::name;

pub fn card(run: &RunView, asked: &ConfirmationView, now: Time) -> Page {
    let mut inside = Page::default();
    inside.nest("  ", &request(&run.workflow, asked, Language::English));
    inside.fact("expires", expiry(asked.expires_at, now));
    inside.fact("digest", asked.digest.to_string());

    let mut page = Page::of_line(format!("┌ For {} to confirm", name(&run.subject)));
    page.nest("│", &inside);
    page.line("└");
    page
}

pub fn request(workflow: &str, asked: &ConfirmationView, language: Language) -> Page {
    let mut page = Page::of_line(language.pick(
        format!("will run {workflow} with"),
        format!("将办理 {workflow}"),
    ));
    page.value(2, &asked.input);
    for write in &asked.writes {
        page.line(format!(
            "{} {}",
            language.pick("will write", "将执行"),
            write.tool
        ));
        page.value(2, &write.args);
    }
    if asked.show != Value::Map(Default::default()) {
        page.line(language.pick("shows", "当前情况"));
        page.value(2, &asked.show);
    }
    page
}
