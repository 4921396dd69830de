//! The keys of `interlock.yaml`.

use super::{Section, Shape, YEAR, optional, required};

pub(crate) const SETTINGS: Shape = Shape::Section(&Section {
    name: "the settings",
    keys: &[
        optional(
            "backends",
            Shape::Map(&Shape::Section(&BACKEND)),
            "The servers that tools call, by name.",
        ),
        optional(
            "lock_timeout",
            Shape::Duration(YEAR),
            "How long a run waits for its turn at a lock before it fails. The default is `24h`.",
        ),
    ],
    unavailable: &[],
});

const BACKEND: Section = Section {
    name: "a backend",
    keys: &[
        required(
            "url",
            Shape::Text,
            "The address that each tool's `path` is added to. It may hold `${{ env.NAME }}`.",
        ),
        optional(
            "headers",
            Shape::Map(&Shape::Text),
            "Sent with every request. Keep secrets out of the file with `${{ env.NAME }}`.",
        ),
    ],
    unavailable: &["oauth2", "rate", "outage"],
};
