//! The keys of one of the `webhooks` in `interlock.yaml`.

use super::{ARGUMENTS, HOUR, Section, Shape, optional, required};

pub(super) const WEBHOOK: Section = Section {
    name: "a webhook",
    keys: &[
        required(
            "signature",
            Shape::Choice(&["stripe", "standard"]),
            "How deliveries are signed: as Stripe does it, or as Standard Webhooks.",
        ),
        required(
            "secret",
            Shape::Texts,
            "The signing secret, as `${{ env.NAME }}`. While it is being changed, a list of up to 5.",
        ),
        optional(
            "tolerance",
            Shape::Duration(HOUR),
            "How far a delivery's timestamp may be from now. The default is `5m`.",
        ),
        required(
            "rules",
            Shape::List(&Shape::Section(&RULE)),
            "What is done with an event. Every rule that applies acts. At most 100.",
        ),
    ],
};

const RULE: Section = Section {
    name: "a webhook's rule",
    keys: &[
        optional(
            "if",
            Shape::Expression,
            "The rule applies only if this is true of `event`, the delivery's body.",
        ),
        optional(
            "wake",
            Shape::Template,
            "Wakes the runs whose `wake_on` is this name, such as `refund:${{ event.data.object.id }}`.",
        ),
        optional("start", Shape::Name, "Starts this workflow."),
        optional(
            "subject",
            Shape::Template,
            "The customer that the started run is for.",
        ),
        optional("input", ARGUMENTS, "The started run's input."),
    ],
};
