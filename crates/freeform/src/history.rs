//! What a model is shown of the conversation so far.

use interlock_skills::Message;

const MAX_EARLIER_TURNS: usize = 20;
const MAX_EARLIER_BYTES: usize = 24 << 10;
/// A longer message to a skill that works apart is its raw material, such as a pasted transcript.
const MAX_APART_MESSAGE_BYTES: usize = 300;

/// Oldest first, one for each turn.
#[derive(Clone, Debug, Default)]
pub(crate) struct History(Vec<Exchange>);

#[derive(Clone, Debug)]
struct Exchange {
    message: String,
    /// The calls and their results.
    working: Vec<Message>,
    answer: String,
    apart: Option<String>,
}

impl History {
    pub fn begin(&mut self, message: &str) {
        for earlier in &mut self.0 {
            if let Some(skill) = earlier.apart.take() {
                earlier.working.clear();
                if earlier.message.len() > MAX_APART_MESSAGE_BYTES {
                    earlier.message =
                        format!("(A long message, which only the skill {skill} read.)");
                }
            }
        }
        self.forget_the_oldest();
        self.0.push(Exchange {
            message: message.to_owned(),
            working: Vec::new(),
            answer: String::new(),
            apart: None,
        });
    }

    pub fn add(&mut self, message: Message) {
        if let Some(last) = self.0.last_mut() {
            last.working.push(message);
        }
    }

    /// So many of the last turns.
    pub fn keep_apart(&mut self, skill: &str, turns: usize) {
        for exchange in self.0.iter_mut().rev().take(turns) {
            exchange.apart = Some(skill.to_owned());
        }
    }

    /// News joins the last answer, since some models insist that the two sides take turns.
    pub fn say(&mut self, text: &str) {
        if let Some(last) = self.0.last_mut() {
            last.answer = [&last.answer, text].join("\n\n").trim_start().to_owned();
        }
    }

    pub fn messages(&self) -> Vec<Message> {
        let mut messages = Vec::new();
        for exchange in &self.0 {
            messages.push(Message::Customer(exchange.message.clone()));
            messages.extend(exchange.working.iter().cloned());
            if !exchange.answer.is_empty() {
                let (text, calls) = (exchange.answer.clone(), Vec::new());
                messages.push(Message::Assistant { text, calls });
            }
        }
        messages
    }

    /// Results go before words do: a tool can be called again.
    fn forget_the_oldest(&mut self) {
        self.0
            .drain(..self.0.len().saturating_sub(MAX_EARLIER_TURNS));
        while self.0.iter().map(Exchange::bytes).sum::<usize>() > MAX_EARLIER_BYTES {
            match self.0.iter().position(|it| !it.working.is_empty()) {
                Some(oldest) => self.0[oldest].working.clear(),
                None if self.0.len() > 1 => drop(self.0.remove(0)),
                None => break,
            }
        }
    }
}

impl Exchange {
    fn bytes(&self) -> usize {
        let working = self.working.iter().map(|message| match message {
            Message::Customer(text) | Message::Result { content: text, .. } => text.len(),
            Message::Assistant { text, calls } => {
                let calls = calls.iter().map(|(_, call)| call.args.to_string().len());
                text.len() + calls.sum::<usize>()
            }
        });
        self.message.len() + self.answer.len() + working.sum::<usize>()
    }
}
