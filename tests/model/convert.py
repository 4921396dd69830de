"""Fetches a SmolLM2 model by name, and writes it as the GGUF file that llama.cpp reads.

    python3 convert.py NAME FILE

llama.cpp's own converter needs PyTorch, which is far larger than the model.
"""

import json
import sys
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray

Json = dict[str, Any]
Tensor = NDArray[np.float32]
MATRIX_TYPE = gguf.GGMLQuantizationType.Q8_0


def add_shape(writer: gguf.GGUFWriter, config: Json) -> None:
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, tokenizer: Json, settings: Json) -> None:
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    # llama.cpp's name for how this model cuts text before it merges: each digit stands alone.
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(ids[settings["bos_token"]])
    writer.add_eos_token_id(ids[settings["eos_token"]])
    writer.add_add_bos_token(False)
    writer.add_chat_template(settings["chat_template"])


def from_bfloat16(stored: Json) -> Tensor:
    """NumPy has no bfloat16, which is the upper half of a float32."""
    if stored["dtype"] != "BF16":
        raise ValueError(f"the weights are {stored['dtype']}, and only BF16 is read")
    bits = np.frombuffer(stored["data"], dtype="<u2").astype(np.uint32) << 16
    return bits.view(np.float32).reshape(stored["shape"])


def interleaved(matrix: Tensor, heads: int) -> Tensor:
    """Transformers rotates a head's first half against its second, and llama.cpp neighbouring rows."""
    halves = matrix.reshape(heads, 2, -1, matrix.shape[1])
    return halves.swapaxes(1, 2).reshape(matrix.shape)


def add_weights(writer: gguf.GGUFWriter, config: Json, file: Path) -> None:
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    tensors = safetensors.deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
    for theirs, stored in tensors:
        tensor = from_bfloat16(stored)
        if theirs.endswith("q_proj.weight"):
            tensor = interleaved(tensor, config["num_attention_heads"])
        if theirs.endswith("k_proj.weight"):
            tensor = interleaved(tensor, config["num_key_value_heads"])
        name = names[theirs.removesuffix(".weight")] + ".weight"
        kind = MATRIX_TYPE if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        writer.add_tensor(name, gguf.quantize(tensor, kind), raw_dtype=kind)


def main(model: str, target: Path) -> None:
    def fetch(name: str) -> Path:
        return Path(hf_hub_download(model, name))

    config, tokenizer, settings = (
        json.loads(fetch(f"{name}.json").read_bytes())
        for name in ("config", "tokenizer", "tokenizer_config")
    )
    unfinished = target.with_suffix(".part")
    writer = gguf.GGUFWriter(unfinished, "llama")
    add_shape(writer, config)
    add_tokenizer(writer, tokenizer, settings)
    add_weights(writer, config, fetch("model.safetensors"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    unfinished.rename(target)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
