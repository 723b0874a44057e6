"""Turning a downloaded model into a quick copy: an int8 ONNX network, and a vector for each token."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from engine.language.embeddings import QUICK_DIMENSIONS, TOKEN_VECTORS_FILE
from engine.language.models import Model
from engine.language.network import NETWORK_FILE, TOKENIZER_FILE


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


def derive(model: Model, folder: Path) -> None:
    transformers.logging.disable_progress_bar()
    options = {"dtype": torch.float32, "attn_implementation": "eager"}
    if model.job == "embedding":
        source = SentenceTransformer(model.name, device="cpu", model_kwargs=options)
        module = _Embedder(source[0].auto_model)
        np.save(folder / TOKEN_VECTORS_FILE, _token_vectors(source))
    else:
        source = CrossEncoder(model.name, device="cpu", model_kwargs=options)
        module = _Entailer(source.model)
    source.tokenizer.backend_tokenizer.save(str(folder / TOKENIZER_FILE))
    _export(module.eval(), torch.tensor([source.tokenizer("An example of a sentence.").input_ids]), folder)


def _export(module: Any, example: Any, folder: Path) -> None:
    full = folder / "full.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module,
            (example,),
            full,
            input_names=["tokens"],
            dynamic_axes={"tokens": {1: "length"}},
            opset_version=17,
            dynamo=False,
        )
    quantize_dynamic(
        full, folder / NETWORK_FILE, weight_type=QuantType.QInt8, per_channel=True, reduce_range=True
    )
    full.unlink()


def _token_vectors(source: Any) -> Any:
    """What the model makes of each token alone."""
    encoder, tokenizer = source[0].auto_model, source.tokenizer
    tokens = torch.arange(len(tokenizer))
    framed = torch.stack(
        [
            torch.full_like(tokens, tokenizer.cls_token_id),
            tokens,
            torch.full_like(tokens, tokenizer.sep_token_id),
        ],
        1,
    )
    with torch.inference_mode():
        vectors = torch.cat(
            [encoder(input_ids=part).last_hidden_state.mean(1) for part in framed.split(512)]
        ).numpy()
    vectors -= vectors.mean(0)
    axes = np.linalg.eigh(vectors.T @ vectors)[1][:, -QUICK_DIMENSIONS:]
    rank = np.maximum(np.arange(len(vectors)) - 1990, 0) + 2
    share = 1 / rank / np.log(len(rank))
    return (vectors @ axes * (1e-3 / (1e-3 + share))[:, None]).astype(np.float32)
