"""The models that have a short name, and what is known of others by their names."""

import re
from typing import NamedTuple

from recall.config import Provider

ModelName = str | Provider


class CatalogEntry(NamedTuple):
    repo: str
    weights: str
    download_bytes: int
    token_limit: int


CATALOG = {
    "english": CatalogEntry(
        "Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx", 24_000_000, 256
    ),
    "multilingual": CatalogEntry(
        "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
        "model.safetensors",
        480_000_000,
        128,
    ),
    "reranker": CatalogEntry(
        "cross-encoder/ms-marco-MiniLM-L6-v2", "model.safetensors", 92_000_000, 512
    ),
    "multilingual-reranker": CatalogEntry(
        "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1", "model.safetensors", 490_000_000, 512
    ),
    "reader": CatalogEntry("deepset/roberta-base-squad2", "model.safetensors", 500_000_000, 512),
}

# The commits that the weights and thresholds were fitted to.
REVISIONS = {
    "Xenova/all-MiniLM-L6-v2": "751bff37182d3f1213fa05d7196b954e230abad9",
    CATALOG["multilingual"].repo: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    "cross-encoder/ms-marco-MiniLM-L6-v2": "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    "deepset/roberta-base-squad2": "adc3b06f79f797d1c575d5479d6f5efe54a9e3b4",
    CATALOG["multilingual-reranker"].repo: "1427fd652930e4ba29e8149678df786c240d8825",
}

_INSTRUCTION = "Represent this sentence for searching relevant passages: "
# Families that were trained with a prefix on queries and on passages, and often do not say so in
# their files.
_PREFIXES = {
    r"(?<![a-z0-9])e5[-_](?:small|base|large)(?!.*instruct)": ("query: ", "passage: "),
    r"bge-.*-zh": ("为这个句子生成表示以用于检索相关文章：", ""),
    r"arctic-embed(?:2|.*v2)": ("query: ", ""),
    r"bge-.*-en|arctic-embed|mxbai-embed": (_INSTRUCTION, ""),
    r"nomic-embed": ("search_query: ", "search_document: "),
    r"embeddinggemma": ("task: search result | query: ", "title: none | text: "),
    r"qwen3-embedding": ("Instruct: Find the notes that answer the question\nQuery:", ""),
}


def prefixes(name: str) -> tuple[str, str]:
    """What goes in front of a query, and of a passage."""
    return next(
        (pair for pattern, pair in _PREFIXES.items() if re.search(pattern, name.lower())), ("", "")
    )


def label(model: ModelName) -> str:
    return model if isinstance(model, str) else f"{model.name}:{model.model}"


def reads_only_english(reranker: ModelName) -> bool:
    return isinstance(reranker, str) and (
        reranker == "reranker" or "ms-marco" in reranker or reranker.endswith("-en")
    )


def reader_reads_only_english(reader: str) -> bool:
    """Any other is trusted with whatever language its user chose it for."""
    name = (CATALOG[reader].repo if reader in CATALOG else reader).lower().rpartition("/")[2]
    return (
        re.match(
            r"(?:tiny|distil)?(?:roberta|bert|minilm|deberta|electra)-(?!.*(?:multi|spanish|chinese|japanese))",
            name,
        )
        is not None
    )
