//! Reads and notifications going out and coming back.

use std::sync::Arc;

use interlock_core::{Time, Value};
use interlock_spec::{StepIndex, Tool};

use crate::state::{Call, Fact, Item, Phase, Purpose, StepState};
use crate::{CallId, Prepared, Reply, Run, Site, result_in};

impl Run {
    pub(super) fn prepare_calls(&mut self, step: &str, calls: &[Prepared]) {
        let Some(index) = self.index_of(step) else {
            return;
        };
        let items = calls.iter().enumerate().map(|(number, prepared)| Item {
            site: self.site(index, number),
            prepared: prepared.clone(),
            result: None,
        });
        self.steps[index] = StepState::Calling(items.map(Arc::new).collect());
        self.make_calls(index);
        self.finish_if_answered(index);
    }

    pub(super) fn make_calls(&mut self, index: StepIndex) {
        let call = self.plan.steps[index]
            .call()
            .filter(|call| call.tool.write_rules().is_none());
        let Some(tool) = call.map(|call| call.tool.clone()) else {
            return;
        };
        let unanswered: Vec<Arc<Item>> = self
            .items(index)
            .iter()
            .filter(|item| item.result.is_none())
            .cloned()
            .collect();
        for item in unanswered {
            self.add_call(
                item.site.clone(),
                Purpose::Step,
                tool.clone(),
                item.prepared.args.clone(),
            );
        }
    }

    pub(super) fn ask_recheck(&mut self, site: &Site, read: &Site, args: &Value) {
        if let Some(tool) = self.tool_at(read).cloned() {
            self.add_call(
                site.clone(),
                Purpose::Recheck(read.clone()),
                tool,
                args.clone(),
            );
        }
    }

    pub(super) fn ask_probe(&mut self, args: &Value) {
        let Some(write) = &mut self.write else { return };
        write.phase = Phase::Probing;
        if let Some(probe) = write.tool.probe() {
            let (site, tool) = (write.site.clone(), probe.tool.clone());
            self.add_call(site, Purpose::Probe, tool, args.clone());
        }
    }

    fn add_call(&mut self, site: Site, purpose: Purpose, tool: Arc<Tool>, args: Value) {
        let call = Call {
            site,
            purpose,
            tool,
            args,
            attempt: 1,
            not_before: self.now,
            epoch: self.epoch,
            body: Value::Null,
        };
        let id = self.next_call_id();
        self.calls.insert(id, Arc::new(call));
    }

    pub(super) fn next_call_id(&mut self) -> CallId {
        self.last_call.0 += 1;
        self.last_call
    }

    pub(super) fn retry_call(&mut self, id: CallId, at: Time) {
        let Some(call) = self.take_call(id) else {
            return;
        };
        let is_for_outage = self
            .outage_hold()
            .is_some_and(|(_, next_try)| at == next_try);
        self.long_retries += u32::from(!self.is_soon(at) && !is_for_outage);
        let id = self.next_call_id();
        self.calls.insert(
            id,
            Arc::new(Call {
                attempt: call.attempt + 1,
                not_before: at,
                body: Value::Null,
                ..call
            }),
        );
    }

    fn take_call(&mut self, id: CallId) -> Option<Call> {
        self.calls.remove(&id).map(Arc::unwrap_or_clone)
    }

    pub(super) fn keep_body(&mut self, id: CallId, reply: &Reply) {
        if let (Some(call), Reply::Answered { body, .. }) = (self.calls.get_mut(&id), reply)
            && let Ok(result) = result_in(&call.tool, body)
        {
            Arc::make_mut(call).body = result;
        }
    }

    pub(super) fn accept_reply(&mut self, id: CallId) {
        let Some(Call {
            site,
            purpose,
            tool,
            args,
            epoch,
            body: mut result,
            ..
        }) = self.take_call(id)
        else {
            return;
        };
        if let (Some(output), Value::Map(fields)) = (&tool.output, &mut result) {
            output.fill_defaults(Arc::make_mut(fields));
        }
        if purpose != Purpose::Step {
            self.end_outage_beside(&site, &tool);
        }
        let read = match purpose {
            Purpose::Step => {
                self.record_result(&site, &result);
                self.meet_poll(&site.step, &args);
                site
            }
            Purpose::Recheck(read) => read,
            Purpose::Probe => return,
        };
        if let Some(index) = self.index_of(&read.step).filter(|_| !tool.is_notify()) {
            self.facts.insert(
                (index, read.item),
                Arc::new(Fact {
                    site: read,
                    tool,
                    args,
                    result,
                    epoch,
                }),
            );
        }
    }

    pub(super) fn record_result(&mut self, site: &Site, result: &Value) {
        self.end_outages(|failing| failing == site);
        let Some(index) = self.index_of(&site.step) else {
            return;
        };
        if let StepState::Calling(items) = &mut self.steps[index]
            && let Some(item) = items.get_mut(site.item.unwrap_or(0))
        {
            Arc::make_mut(item).result = Some(result.clone());
            self.finish_if_answered(index);
        }
    }

    fn finish_if_answered(&mut self, index: StepIndex) {
        let results: Option<Vec<Value>> = self
            .items(index)
            .iter()
            .map(|item| item.result.clone())
            .collect();
        let Some(mut results) = results else { return };
        let plan = self.plan.clone();
        let step = &plan.steps[index];
        let value = if step.is_repeated() {
            Some(Value::list(results))
        } else {
            results.pop()
        };
        self.settle_step(&step.id, StepState::Done, value);
    }
}
