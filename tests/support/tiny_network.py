"""A tiny random Llama network in a folder, and a plain numpy twin of its forward pass."""

import json
import re
from collections import Counter
from itertools import pairwise

import ml_dtypes
import numpy as np
from safetensors.numpy import load_file, save_file

TEXT = "I want to go home. We want to see the cat. The dog wants to eat. Thanks for the mail."
START = "<|endoftext|>"
TYPES = {"bf16": ml_dtypes.bfloat16, "f16": np.float16, "f32": np.float32}


def write_network(folder, text=TEXT, *, seed=0, subwords=320, dtype="bf16", shards=1, **settings):
    """The byte-level tokenizer learns its subwords from `text`. `settings` go into config.json."""
    folder.mkdir(parents=True, exist_ok=True)
    tokenizer = _tokenizer(text, subwords)
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    config = {
        "model_type": "llama",
        "vocab_size": len(tokenizer["model"]["vocab"]),
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "num_key_value_heads": 2,
        "max_position_embeddings": 96,
        "rms_norm_eps": 1e-5,
        "rope_theta": 1000,
        "tie_word_embeddings": True,
        "bos_token_id": 0,
    } | settings
    (folder / "config.json").write_text(json.dumps(config))
    weights = {name: each.astype(TYPES[dtype]) for name, each in _weights(config, seed).items()}
    if shards == 1:
        save_file(weights, folder / "model.safetensors")
        return folder
    homes = {name: f"model-{n % shards}.safetensors" for n, name in enumerate(weights)}
    for file in set(homes.values()):
        save_file({name: weights[name] for name in homes if homes[name] == file}, folder / file)
    (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": homes}))
    return folder


def _tokenizer(text, subwords):
    """Byte-pair encoding, in which GPT-2's printable characters stand for the bytes."""
    printable = [*range(33, 127), *range(161, 173), *range(174, 256)]
    others = [byte for byte in range(256) if byte not in printable]
    letters = {byte: chr(byte) for byte in printable}
    letters |= {byte: chr(256 + number) for number, byte in enumerate(others)}
    vocabulary = {subword: number for number, subword in enumerate([START, *letters.values()])}
    words = [
        " ".join(letters[byte] for byte in word.encode()) for word in re.findall(r" ?\w+", text)
    ]
    merges = []
    while len(vocabulary) < subwords and (
        pairs := Counter(pair for word in words for pair in pairwise(word.split(" ")))
    ):
        left, right = max(pairs, key=pairs.get)
        merges.append([left, right])
        vocabulary.setdefault(left + right, len(vocabulary))
        words = [re.sub(f"(?<![^ ])({left}) ({right})(?![^ ])", r"\1\2", word) for word in words]
    bytewise = {"type": "ByteLevel", "add_prefix_space": False, "trim_offsets": True}
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized"], False)
    return {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": START, "special": True, **flags}],
        "pre_tokenizer": bytewise,
        "decoder": bytewise,
        "model": {"type": "BPE", "vocab": vocabulary, "merges": merges},
    }


def _head_width(config):
    return config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]


def _weights(config, seed):
    width, inner = config["hidden_size"], config["intermediate_size"]
    queries = config["num_attention_heads"] * _head_width(config)
    keys = config["num_key_value_heads"] * _head_width(config)
    layer = {
        "input_layernorm": (width,),
        "self_attn.q_proj": (queries, width),
        "self_attn.k_proj": (keys, width),
        "self_attn.v_proj": (keys, width),
        "self_attn.o_proj": (width, queries),
        "post_attention_layernorm": (width,),
        "mlp.gate_proj": (inner, width),
        "mlp.up_proj": (inner, width),
        "mlp.down_proj": (width, inner),
    }
    shapes = {"model.embed_tokens": (config["vocab_size"], width), "model.norm": (width,)}
    for number in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{number}.{name}": shape for name, shape in layer.items()}
    if not config["tie_word_embeddings"]:
        shapes["lm_head"] = (config["vocab_size"], width)
    random = np.random.default_rng(seed)
    return {
        f"{name}.weight": random.normal(0, shape[1] ** -0.5, shape)
        if len(shape) == 2
        else random.uniform(0.5, 1.5, shape)
        for name, shape in shapes.items()
    }


class TwinNetwork:
    """Computes everything afresh, with no quantisation and nothing kept."""

    def __init__(self, folder):
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = {
            name.removeprefix("model.").removesuffix(".weight"): values.astype(np.float32)
            for file in folder.glob("*.safetensors")
            for name, values in load_file(file).items()
        }

    def logits(self, subwords):
        return self.all_logits(subwords)[-1]

    def all_logits(self, subwords):
        """A row for each position."""
        weights = self.weights
        x = weights["embed_tokens"][list(subwords)]
        for number in range(self.config["num_hidden_layers"]):
            layer = f"layers.{number}"
            x = x + self._attend(self._norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn")
            normal = self._norm(x, f"{layer}.post_attention_layernorm")
            gate = normal @ weights[f"{layer}.mlp.gate_proj"].T
            up = normal @ weights[f"{layer}.mlp.up_proj"].T
            x = x + (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ weights[f"{layer}.mlp.down_proj"].T
        head = "embed_tokens" if self.config["tie_word_embeddings"] else "lm_head"
        return self._norm(x, "norm") @ weights[head].T

    def _norm(self, x, name):
        mean_square = (x * x).mean(axis=-1, keepdims=True)
        return x / np.sqrt(mean_square + self.config["rms_norm_eps"]) * self.weights[name]

    def _attend(self, x, name):
        width = _head_width(self.config)
        q, k, v = (
            (x @ self.weights[f"{name}.{part}_proj"].T).reshape(len(x), -1, width).swapaxes(0, 1)
            for part in "qkv"
        )
        k, v = (np.repeat(each, len(q) // len(each), axis=0) for each in (k, v))
        scores = self._rotate(q) @ self._rotate(k).swapaxes(1, 2) / width**0.5
        scores = np.where(np.tri(len(x), dtype=bool), scores, -np.inf)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        mixed = shares / shares.sum(axis=-1, keepdims=True) @ v
        return mixed.swapaxes(0, 1).reshape(len(x), -1) @ self.weights[f"{name}.o_proj"].T

    def _rotate(self, x):
        _, length, width = x.shape
        frequencies = [self._frequency(pair / width) for pair in range(0, width, 2)]
        angles = np.outer(np.arange(length), frequencies).astype(np.float32)
        a, b = np.split(x, 2, axis=-1)
        cos, sin = np.cos(angles), np.sin(angles)
        return np.concatenate([a * cos - b * sin, b * cos + a * sin], axis=-1)

    def _frequency(self, exponent):
        rope = self.config.get("rope_scaling") or self.config.get("rope_parameters") or {}
        plain = rope.get("rope_theta", self.config["rope_theta"]) ** -exponent
        if rope.get("rope_type") != "llama3":
            return plain / rope.get("factor", 1)
        turns = rope["original_max_position_embeddings"] * plain / (2 * np.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        smooth = min(1, max(0, (turns - low) / (high - low)))
        return (1 - smooth) * plain / rope["factor"] + smooth * plain
