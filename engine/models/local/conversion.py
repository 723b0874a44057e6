"""Turning a downloaded model into a quick copy: an int8 ONNX network, and a vector for each token."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from onnxruntime.quantization.quant_utils import add_pre_process_metadata
from sentence_transformers import CrossEncoder, SentenceTransformer

from engine.models.local.catalog import Model
from engine.models.local.network import (
    NETWORK_FILE,
    QUICK_DIMENSIONS,
    TOKEN_VECTORS_FILE,
    TOKENIZER_FILE,
    Floats,
    Network,
)

COMMON_SHARE = 1e-3  # a token that makes up this much of all text counts for half
_FEED_FORWARD = re.compile(r"layer\.\d+/output/dense/MatMul")


class _Embedder(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, tokens: Any) -> Any:
        return self.encoder(input_ids=tokens).last_hidden_state.mean(1)


class _Entailer(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, classifier: Any) -> None:
        super().__init__()
        self.classifier = classifier

    def forward(self, tokens: Any) -> Any:
        chances = self.classifier(input_ids=tokens).logits.softmax(-1)
        return chances[:, self.classifier.config.label2id["entailment"]]


def convert(model: Model, folder: Path) -> None:
    transformers.logging.disable_progress_bar()
    options = {"dtype": torch.float32, "attn_implementation": "eager"}
    if model.job == "embedding":
        source = SentenceTransformer(model.name, device="cpu", model_kwargs=options)
        module = _Embedder(source[0].auto_model)
    else:
        source = CrossEncoder(model.name, device="cpu", model_kwargs=options)
        module = _Entailer(source.model)
    source.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
    full = folder / "full.onnx"
    _export(module.eval(), torch.tensor([source.tokenizer("An example of a sentence.").input_ids]), full)
    _quantize(full, model.has_outliers)
    _optimize(full, folder / NETWORK_FILE)
    full.unlink()
    if model.job == "embedding":
        np.save(folder / TOKEN_VECTORS_FILE, _token_vectors(Network(folder), source.tokenizer))


def _export(module: Any, example: Any, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (example,),
            path,
            input_names=["tokens"],
            dynamic_axes={"tokens": {0: "batch", 1: "length"}},
            opset_version=17,
            dynamo=False,
        )


def _quantize(path: Path, has_outliers: bool) -> None:
    network = onnx.load(path)
    fragile = [node.name for node in network.graph.node if has_outliers and _FEED_FORWARD.search(node.name)]
    add_pre_process_metadata(network)  # that step is optional, and without this mark its absence is logged
    quantize_dynamic(
        network,
        path,
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # full-range int8 products overflow on processors without VNNI
        nodes_to_exclude=fragile,
    )


def _optimize(source: Path, path: Path) -> None:
    """As far as holds for any processor. It would otherwise be most of the time that loading takes."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])


def _token_vectors(network: Network, tokenizer: Any) -> Floats:
    """What the model makes of each token alone, on its main axes, and shorter the commoner the token."""
    tokens = np.arange(len(tokenizer))
    framed = np.stack(np.broadcast_arrays(tokenizer.cls_token_id, tokens, tokenizer.sep_token_id), axis=1)
    vectors = network.run_batches(np.array_split(framed, len(tokens) // 128))
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -QUICK_DIMENSIONS:]
    # Vocabularies list their words commonest first, so Zipf's law gives each one's share of a text.
    rank = np.maximum(tokens - tokenizer("the", add_special_tokens=False).input_ids[0], 0) + 8
    share = 1 / rank / np.log(len(tokens))
    return np.asarray(vectors @ axes * (COMMON_SHARE / (COMMON_SHARE + share))[:, None], np.float32)
