//! A BERT encoder with mean pooling.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use candle_core::{DType, Device, Tensor};
use candle_nn::VarBuilder;
use candle_transformers::models::bert::{BertModel, Config};
use tokenizers::{Tokenizer, TruncationParams};

use crate::Error;
use crate::kept::Kept;

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const WEIGHTS: &str = "model.safetensors";

/// The length that the standard model was trained at. The rest of a text is not read.
const MAX_TOKENS: usize = 128;
const TOKENS_IN_A_PASS: usize = 512;

pub struct Model {
    tokenizer: Tokenizer,
    encoder: BertModel,
}

impl Model {
    /// From a folder with `config.json`, `tokenizer.json` and `model.safetensors`.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let config: Config = parse(folder, CONFIG, |bytes| Ok(serde_json::from_slice(&bytes)?))?;
        let tokenizer = parse(folder, TOKENIZER, |bytes| {
            let mut tokenizer = Tokenizer::from_bytes(bytes)?;
            let truncation = TruncationParams {
                max_length: MAX_TOKENS,
                ..TruncationParams::default()
            };
            tokenizer
                .with_padding(None)
                .with_truncation(Some(truncation))?;
            Ok(tokenizer)
        })?;
        let encoder = parse(folder, WEIGHTS, |bytes| {
            let weights = VarBuilder::from_buffered_safetensors(bytes, DType::F32, &Device::Cpu)?;
            Ok(BertModel::load(weights, &config)?)
        })?;
        Ok(Self { tokenizer, encoder })
    }

    /// A vector of length 1 for each text. Nothing is kept.
    pub fn embed(&self, texts: &[&str]) -> Result<Vec<Vec<f32>>, Error> {
        self.encode(&self.tokenize(texts)?)
    }

    /// The same, keeping the vectors under `cache` for the next start. Not for customers' words.
    pub fn embed_and_keep(&self, texts: &[&str], cache: &Path) -> Result<Vec<Vec<f32>>, Error> {
        // What a model makes of one text tells it from any other, without hashing its weights.
        let kept = Kept::new(cache, &self.embed(&["Which model is this?"])?.concat());
        let texts = self.tokenize(texts)?;
        let found: Vec<_> = texts.iter().map(|tokens| kept.get(tokens)).collect();
        let missing = texts.iter().zip(&found).filter(|(_, it)| it.is_none());
        let missing: Vec<_> = missing.map(|(tokens, _)| tokens.clone()).collect();
        let made = self.encode(&missing)?;
        for (tokens, vector) in missing.iter().zip(&made) {
            // A cache that cannot be written only makes the next start slower.
            drop(kept.put(tokens, vector));
        }
        let mut made = made.into_iter();
        let vectors = found
            .into_iter()
            .filter_map(|it| it.or_else(|| made.next()));
        Ok(vectors.collect())
    }

    fn tokenize(&self, texts: &[&str]) -> Result<Vec<Vec<u32>>, Error> {
        let tokenize = |text: &&str| match self.tokenizer.encode_fast(*text, true) {
            Ok(encoding) => Ok(encoding.get_ids().to_vec()),
            Err(_) => Err(Error::Tokenizer),
        };
        texts.iter().map(tokenize).collect()
    }

    /// Texts of one length go through together, so nothing is padded.
    fn encode(&self, texts: &[Vec<u32>]) -> Result<Vec<Vec<f32>>, Error> {
        let mut by_length = BTreeMap::<usize, Vec<usize>>::new();
        for (place, tokens) in texts.iter().enumerate() {
            by_length.entry(tokens.len()).or_default().push(place);
        }
        let mut vectors = vec![Vec::new(); texts.len()];
        for (length, places) in by_length {
            for pass in places.chunks(TOKENS_IN_A_PASS / length.max(1)) {
                let tokens = pass.iter().flat_map(|&place| texts[place].iter().copied());
                let tokens =
                    Tensor::from_iter(tokens, &Device::Cpu)?.reshape((pass.len(), length))?;
                let states = self.encoder.forward(&tokens, &tokens.zeros_like()?, None)?;
                let means = states.mean(1)?;
                let units = means.broadcast_div(&means.sqr()?.sum_keepdim(1)?.sqrt()?)?;
                for (&place, vector) in pass.iter().zip(units.to_vec2()?) {
                    vectors[place] = vector;
                }
            }
        }
        Ok(vectors)
    }
}

fn parse<T>(
    folder: &Path,
    file: &str,
    parse: impl FnOnce(Vec<u8>) -> tokenizers::Result<T>,
) -> Result<T, Error> {
    let path = folder.join(file);
    let bytes = fs::read(&path).map_err(Error::file(&path))?;
    parse(bytes).map_err(|cause| Error::Damaged {
        path,
        cause: cause.to_string(),
    })
}

#[cfg(test)]
mod tests {
    use candle_nn::VarMap;
    use serde_json::json;
    use tempfile::{TempDir, tempdir};

    use super::*;

    /// One small layer of random weights, which knows three words.
    fn tiny_model() -> TempDir {
        let folder = tempdir().unwrap();
        let config = json!({
            "vocab_size": 4, "hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 2,
            "intermediate_size": 8, "hidden_act": "gelu", "hidden_dropout_prob": 0.0,
            "max_position_embeddings": MAX_TOKENS, "type_vocab_size": 2, "initializer_range": 0.02,
            "layer_norm_eps": 1e-12, "pad_token_id": 0,
        });
        let tokenizer = json!({
            "version": "1.0", "added_tokens": [], "pre_tokenizer": {"type": "Whitespace"},
            "model": {"type": "WordLevel", "unk_token": "?", "vocab": {"?": 0, "a": 1, "b": 2, "c": 3}},
        });
        fs::write(folder.path().join(CONFIG), config.to_string()).unwrap();
        fs::write(folder.path().join(TOKENIZER), tokenizer.to_string()).unwrap();
        let weights = VarMap::new();
        let builder = VarBuilder::from_varmap(&weights, DType::F32, &Device::Cpu);
        BertModel::load(builder, &serde_json::from_value(config).unwrap()).unwrap();
        weights.save(folder.path().join(WEIGHTS)).unwrap();
        folder
    }

    fn assert_close(left: &[Vec<f32>], right: &[Vec<f32>]) {
        let (left, right) = (left.concat(), right.concat());
        assert_eq!(left.len(), right.len());
        assert!(left.iter().zip(right).all(|(a, b)| (a - b).abs() < 1e-4));
    }

    #[test]
    fn a_batch_gives_each_text_the_vector_that_it_has_alone() {
        let model = Model::read(tiny_model().path()).unwrap();
        let long = "a b ".repeat(MAX_TOKENS);
        let texts = ["a b c", "b", &long, "c c a", "a"];
        let alone = texts.map(|text| model.embed(&[text]).unwrap().concat());
        assert_close(&model.embed(&texts).unwrap(), &alone);
    }

    #[test]
    fn kept_vectors_serve_only_the_model_that_made_them() {
        let cache = tempdir().unwrap();
        for folder in [tiny_model(), tiny_model()] {
            let model = Model::read(folder.path()).unwrap();
            model.embed_and_keep(&["b"], cache.path()).unwrap();
            let texts = ["a", "b", "c a"];
            let kept = model.embed_and_keep(&texts, cache.path()).unwrap();
            assert_close(&kept, &model.embed(&texts).unwrap());
        }
    }

    #[test]
    fn a_missing_or_damaged_file_is_named() {
        for file in [CONFIG, TOKENIZER, WEIGHTS] {
            let folder = tiny_model();
            let error = || Model::read(folder.path()).err().unwrap().to_string();
            fs::write(folder.path().join(file), "version 1, a pointer").unwrap();
            assert!(error().contains(file), "{}", error());
            fs::remove_file(folder.path().join(file)).unwrap();
            assert!(error().contains(file), "{}", error());
        }
    }
}
