//! What an explanation was made from, or where the records are now.

use interlock_audit::{Explanation, Provenance};
use interlock_spec::Language;

use super::{Part, Point};
use crate::console::words::{Tone, count, name, say};

pub fn points(language: Language, explanation: &Explanation) -> Vec<Point> {
    let (number, run) = (explanation.records, explanation.run);
    let records = count(number as usize, "record");
    let chain = say!(
        language,
        "The run {run} has {records}. In an export, the last of them has this hash:",
        "运行 {run} 共有 {number} 条记录。在导出文件中，最后一条的哈希为："
    );
    let (tone, source) = match &explanation.source {
        Provenance::Store => (
            Tone::Routine,
            say!(
                language,
                "This was read from the store. Only an export, checked with the store's public key, proves it.",
                "以上内容读自存储。只有用存储的公钥校验过的导出文件才能作为证明。"
            ),
        ),
        Provenance::Export => (
            Tone::Trouble,
            say!(
                language,
                "This was read from an export whose signature was not checked, so it may be forged. To check it, add --key and the store's public key.",
                "以上内容读自导出文件，但未校验其签名，因此可能是伪造的。要校验，请加上 --key 和存储的公钥。"
            ),
        ),
        Provenance::VerifiedExport { key, seal } => (
            Tone::Routine,
            say!(
                language,
                "This was read from an export that was verified, up to seal {seal}, with the key {key}.",
                "以上内容读自导出文件，已用公钥 {key} 校验至第 {seal} 个封印。"
            ),
        ),
    };
    vec![
        Point::new(Tone::Routine, chain).with([Part::Rule(explanation.head.to_string())]),
        Point::new(tone, source),
    ]
}

pub fn archived(language: Language, archive: &str) -> Point {
    let archive = name(archive);
    let sentence = say!(
        language,
        "Its records were moved to the archive {archive}. Give that file to `interlock audit explain` with --from.",
        "其记录已移至归档 {archive}。请用 --from 把该文件交给 `interlock audit explain`。"
    );
    Point::new(Tone::Milestone, sentence)
}
