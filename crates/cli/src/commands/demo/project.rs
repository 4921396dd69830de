//! The project at the repository's root, built in so that the demo runs from anywhere. It is reached
//! by the links in `demo/`, since a package holds only what is inside its crate.

use interlock_spec::{SkillFile, SourceFile, Sources};

macro_rules! shipped_file {
    ($path:literal) => {
        SourceFile {
            path: $path.to_owned(),
            text: include_str!(concat!("../../../demo/", $path)).to_owned(),
        }
    };
}

/// The settings are the demo's own: the shipped ones may have been pointed at a real backend.
pub fn shipped(shop_url: &str) -> Sources {
    Sources {
        settings: SourceFile {
            path: "interlock.yaml".to_owned(),
            text: format!("backends:\n  shop:\n    url: {shop_url}\nskills:\n  embedding: none\n"),
        },
        tools: Some(shipped_file!("tools.yaml")),
        workflows: vec![
            shipped_file!("workflows/address-update.yaml"),
            shipped_file!("workflows/cancel-order.yaml"),
            shipped_file!("workflows/invoice-update.yaml"),
            shipped_file!("workflows/refund.yaml"),
        ],
    }
}

pub fn skills() -> Vec<SkillFile> {
    let files = [
        shipped_file!("skills/orders/address-update/SKILL.md"),
        shipped_file!("skills/orders/cancel-order/SKILL.md"),
        shipped_file!("skills/orders/order-query/SKILL.md"),
        shipped_file!("skills/payments/coupon-explain/SKILL.md"),
        shipped_file!("skills/payments/invoice/SKILL.md"),
        shipped_file!("skills/payments/refund/SKILL.md"),
        shipped_file!("skills/support/human-transfer/SKILL.md"),
    ];
    Vec::from(files.map(|file| SkillFile::new(file.path, file.text)))
}

/// The same, but the change of address no longer waits for the risk check.
pub fn with_a_shortcut(shop_url: &str) -> Sources {
    let mut sources = shipped(shop_url);
    if let Some(address_update) = sources.workflows.first_mut() {
        let write = "- id: update";
        let shortcut = format!("{write}\n    needs: [twice]");
        address_update.text = address_update.text.replace(write, &shortcut);
    }
    sources
}
