//! A coupon, and its form in JSON.

use interlock_core::Time;
use serde::Serialize;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Coupon {
    pub code: &'static str,
    pub description: &'static str,
    #[serde(flatten)]
    pub discount: Discount,
    pub minimum_spend: u32,
    pub expires_at: Time,
    /// As of the shop's start.
    pub expired: bool,
    pub stacks: bool,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Discount {
    AmountOff(u32),
    PercentOff(u32),
}
