"""Load a network's tokenizer, and set it up for text that a person typed."""

import json
from typing import Any

from tokenizers import Tokenizer


def for_plain_text(settings: dict[str, Any]) -> bytes:
    """Rewrite a tokenizer.json to add no special tokens, and to read `<s>` as three characters."""
    plain: dict[str, Any] = dict.fromkeys(["padding", "truncation", "post_processor"])
    return json.dumps(settings | plain | {"added_tokens": []}).encode()


def load_tokenizer(text: bytes) -> Any:
    """Load a tokenizer, which has `encode`, `encode_batch`, `decode` and `get_vocab`."""
    tokenizer: Any = Tokenizer.from_str(text.decode())
    # Version 1 must compile it. Version 0 is what transformers installs.
    return tokenizer.compile() if hasattr(tokenizer, "compile") else tokenizer
