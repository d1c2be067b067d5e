"""Older models ship a vocabulary in place of a tokenizer.json."""

import json
from pathlib import Path


def tokenizer_json(folder: Path) -> bytes:
    from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors

    if (folder / "tokenizer.json").is_file():
        return (folder / "tokenizer.json").read_bytes()
    if (folder / "merges.txt").is_file():
        pairs = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
        separator, opener = ((token, pairs.token_to_id(token)) for token in ("</s>", "<s>"))
        pairs.post_processor = processors.RobertaProcessing(separator, opener, add_prefix_space=False)
        return str(pairs.to_str()).encode()
    settings = folder / "tokenizer_config.json"
    is_uncased = json.loads(settings.read_bytes()).get("do_lower_case", True) if settings.is_file() else True
    return str(BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=is_uncased).to_str()).encode()
