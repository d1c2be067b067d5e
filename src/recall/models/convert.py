"""Converts a model's safetensors weights to int8 ONNX, and a vocabulary to a tokenizer.json."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from safetensors import safe_open

from recall.errors import ModelError

_CONTRIB = "com.microsoft"
# Per layer: query, key, value, attention output, its norm, feed-forward in, out, and its norm.
_BERT = ("encoder.layer.{}.", "attention.self.query attention.self.key attention.self.value attention.output.dense "
         "attention.output.LayerNorm intermediate.dense output.dense output.LayerNorm")  # fmt: skip
_LAYOUTS = {
    **dict.fromkeys(("bert", "roberta", "xlm-roberta", "camembert"), _BERT),
    "mpnet": ("encoder.layer.{}.", "attention.attn.q attention.attn.k attention.attn.v attention.attn.o "
              "attention.LayerNorm intermediate.dense output.dense output.LayerNorm"),
    "distilbert": ("transformer.layer.{}.", "attention.q_lin attention.k_lin attention.v_lin attention.out_lin "
                   "sa_layer_norm ffn.lin1 ffn.lin2 output_layer_norm"),
}  # fmt: skip


def tokenizer_json(folder: Path) -> bytes:
    from tokenizers import BertWordPieceTokenizer, ByteLevelBPETokenizer, processors

    if (folder / "tokenizer.json").is_file():
        return (folder / "tokenizer.json").read_bytes()
    if (folder / "merges.txt").is_file():
        pairs = ByteLevelBPETokenizer(str(folder / "vocab.json"), str(folder / "merges.txt"))
        separator, opener = ((token, pairs.token_to_id(token)) for token in ("</s>", "<s>"))
        pairs.post_processor = processors.RobertaProcessing(
            separator, opener, add_prefix_space=False
        )
        return str(pairs.to_str()).encode()
    settings = folder / "tokenizer_config.json"
    is_uncased = (
        json.loads(settings.read_bytes()).get("do_lower_case", True) if settings.is_file() else True
    )
    return str(
        BertWordPieceTokenizer(str(folder / "vocab.txt"), lowercase=is_uncased).to_str()
    ).encode()


def convert(folder: Path) -> bytes:
    """A graph that gives token states, a cross-encoder's score, or a reader's logits for the ends
    of a span.
    """
    config = json.loads((folder / "config.json").read_bytes())
    activation = config.get("hidden_act", config.get("activation", "gelu"))
    is_plain = (
        activation == "gelu" and config.get("position_embedding_type", "absolute") == "absolute"
    )
    if config.get("model_type") not in _LAYOUTS or not is_plain:
        raise ModelError(
            f"it has no ONNX file, and only these types can be converted: {', '.join(_LAYOUTS)}"
        )
    with safe_open(folder / "model.safetensors", framework="numpy") as weights:
        return _Builder(config, weights).build()


class _Builder:
    def __init__(self, config: dict[str, Any], weights: Any) -> None:
        self.config = config
        self.weights = weights
        self.family = config["model_type"]
        self.heads = config.get("num_attention_heads") or config["n_heads"]
        self.keys = {_bare_name(key): key for key in weights.keys()}  # noqa: SIM118
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def build(self) -> bytes:
        length = self.op("Shape", "input_ids", start=1, end=2)
        mask = self.op("Cast", "attention_mask", to=TensorProto.INT32)
        bias = self.relative_bias(length) if self.family == "mpnet" else ""
        states = self.embeddings(length)
        for layer in range(self.config.get("num_hidden_layers") or self.config["n_layers"]):
            states = self.layer(states, layer, mask, bias)
        outputs = self.head(states)
        self.nodes += [
            helper.make_node("Identity", [value], [name]) for name, value in outputs.items()
        ]
        inputs = ("input_ids", "attention_mask", "token_type_ids")
        graph = helper.make_graph(
            self.nodes,
            "encoder",
            [
                helper.make_tensor_value_info(name, TensorProto.INT64, ["batch", "tokens"])
                for name in inputs
            ],
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, None) for name in outputs],
            self.constants,
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(_CONTRIB, 1)]
        return bytes(
            helper.make_model(graph, opset_imports=opsets, ir_version=9).SerializeToString()
        )

    def tensor(self, name: str) -> NDArray[np.float32]:
        return np.asarray(self.weights.get_tensor(self.keys[name]), dtype=np.float32)

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return str(self.constants[-1].name)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        output = f"n{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, inputs, [output], **attributes))
        return output

    def embeddings(self, length: str) -> str:
        table, scales = _quantize(self.tensor("embeddings.word_embeddings.weight"), 127)
        words = self.op(
            "Cast", self.op("Gather", self.constant(table), "input_ids"), to=TensorProto.FLOAT
        )
        states = self.op("Mul", words, self.op("Gather", self.constant(scales), "input_ids"))
        # RoBERTa and its descendants count positions from after the padding id.
        first = (
            0 if self.family in ("bert", "distilbert") else self.config.get("pad_token_id", 1) + 1
        )
        positions = self.constant(self.tensor("embeddings.position_embeddings.weight")[first:])
        states = self.op("Add", states, self.op("Slice", positions, self.constant([0]), length))
        if "embeddings.token_type_embeddings.weight" in self.keys:
            types = self.constant(self.tensor("embeddings.token_type_embeddings.weight"))
            states = self.op("Add", states, self.op("Gather", types, "token_type_ids"))
        return self.norm(states, "embeddings.LayerNorm")

    def relative_bias(self, length: str) -> str:
        """MPNet adds to each attention score a value learned for the bucket of that distance."""
        steps = np.arange(self.config["max_position_embeddings"])
        ahead = steps[None, :] - steps[:, None]
        far = 8 + (np.log(np.maximum(abs(ahead), 1) / 8) / np.log(16) * 8).astype(np.int64)
        buckets = (ahead > 0) * 16 + np.where(abs(ahead) < 8, abs(ahead), np.minimum(far, 15))
        square = self.op(
            "Slice",
            self.constant(buckets),
            self.constant([0, 0]),
            self.op("Concat", length, length, axis=0),
        )
        table = self.constant(self.tensor("encoder.relative_attention_bias.weight").T[None])
        return self.op("Gather", table, square, axis=2)

    def layer(self, states: str, number: int, mask: str, bias: str) -> str:
        prefix, names = _LAYOUTS[self.family]
        *projections, merge, merge_norm, widen, narrow, last_norm = (
            prefix.format(number) + n for n in names.split()
        )
        heads = (self.dense(states, name) for name in projections)
        attended = self.op(
            "MultiHeadAttention", *heads, "", mask, bias, domain=_CONTRIB, num_heads=self.heads
        )
        states = self.norm(self.op("Add", self.dense(attended, merge), states), merge_norm)
        widened = self.op("Gelu", self.dense(states, widen), domain=_CONTRIB)
        return self.norm(self.op("Add", self.dense(widened, narrow), states), last_norm)

    def head(self, states: str) -> dict[str, str]:
        if "qa_outputs.weight" in self.keys:
            logits = self.dense(states, "qa_outputs")
            starts, ends = (
                self.op("Gather", logits, self.constant(column), axis=2) for column in (0, 1)
            )
            return {"start_logits": starts, "end_logits": ends}
        is_scorer = any(
            "SequenceClassification" in name for name in self.config.get("architectures") or ()
        )
        return {"output": self.score(states) if is_scorer else states}

    def score(self, states: str) -> str:
        first = self.op("Gather", states, self.constant(0), axis=1)
        if "pre_classifier.weight" in self.keys:
            return self.dense(self.op("Relu", self.dense(first, "pre_classifier")), "classifier")
        if "classifier.dense.weight" in self.keys:
            return self.dense(
                self.op("Tanh", self.dense(first, "classifier.dense")), "classifier.out_proj"
            )
        return self.dense(self.op("Tanh", self.dense(first, "pooler.dense")), "classifier")

    def dense(self, states: str, name: str) -> str:
        # Seven bits: with eight, sums overflow on x86 processors that lack VNNI.
        weight, scales = _quantize(self.tensor(f"{name}.weight"), 64)
        inputs = (
            self.constant(weight.T),
            self.constant(scales[:, 0]),
            "",
            self.constant(self.tensor(f"{name}.bias")),
        )
        return self.op("DynamicQuantizeMatMul", states, *inputs, domain=_CONTRIB)

    def norm(self, states: str, name: str) -> str:
        scale, shift = (self.constant(self.tensor(f"{name}.{part}")) for part in ("weight", "bias"))
        return self.op(
            "LayerNormalization",
            states,
            scale,
            shift,
            epsilon=self.config.get("layer_norm_eps", 1e-12),
        )


def _bare_name(key: str) -> str:
    """Checkpoints differ in their prefix, and old ones in what they call a norm's parameters."""
    family, _, rest = key.partition(".")
    name = rest if family in _LAYOUTS else key
    return name.replace("LayerNorm.gamma", "LayerNorm.weight").replace(
        "LayerNorm.beta", "LayerNorm.bias"
    )


def _quantize(
    matrix: NDArray[np.float32], top: int
) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each row as integers within ±top, and its scale."""
    peaks = np.maximum(matrix.max(axis=1, keepdims=True), -matrix.min(axis=1, keepdims=True))
    scales = (np.maximum(peaks, 1e-12) / top).astype(np.float32)
    scaled = matrix / scales
    return np.rint(scaled, out=scaled).astype(np.int8), scales
