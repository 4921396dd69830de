//! The style sheet, the script and the icon, which are in the binary.

use std::sync::LazyLock;

use axum::Router;
use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE};
use axum::routing::get;
use interlock_core::Digest;

pub struct Asset {
    name: &'static str,
    media_type: &'static str,
    text: &'static str,
}

pub const STYLE: Asset = Asset {
    name: "console.css",
    media_type: "text/css; charset=utf-8",
    text: concat!(
        include_str!("assets/base.css"),
        include_str!("assets/frame.css"),
        include_str!("assets/pages.css"),
        include_str!("assets/explanation.css"),
    ),
};

pub const SCRIPT: Asset = Asset {
    name: "console.js",
    media_type: "text/javascript; charset=utf-8",
    text: include_str!("assets/console.js"),
};

pub const ICON: Asset = Asset {
    name: "icon.svg",
    media_type: "image/svg+xml",
    text: include_str!("assets/icon.svg"),
};

const ALL: [Asset; 3] = [STYLE, SCRIPT, ICON];

/// Part of each address, so that a browser may keep an asset for good.
static EDITION: LazyLock<String> = LazyLock::new(|| {
    let digest = Digest::of(ALL.map(|asset| asset.text)).to_string();
    digest.chars().take(12).collect()
});

impl Asset {
    pub fn address(&self) -> String {
        format!("/assets/{}/{}", *EDITION, self.name)
    }
}

pub fn routes() -> Router {
    ALL.into_iter().fold(Router::new(), |router, asset| {
        let headers = [
            (CONTENT_TYPE, asset.media_type),
            (CACHE_CONTROL, "max-age=31536000, immutable"),
        ];
        router.route(&asset.address(), get((headers, asset.text)))
    })
}
