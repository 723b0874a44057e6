"""Running a model's quick copy, without torch."""

import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

NETWORK_FILE = "network.onnx"
TOKENIZER_FILE = "tokenizer.json"
TOKEN_VECTORS_FILE = "token_vectors.npy"
QUICK_DIMENSIONS = 256
MAX_TOKENS = 256
MAX_CHARS = MAX_TOKENS * 8

Floats = NDArray[np.float32]


class Network:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER_FILE))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # done once
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(folder / NETWORK_FILE, options, ["CPUExecutionProvider"])

    def run(self, inputs: Sequence[str] | Sequence[tuple[str, str]]) -> Floats:
        """One row of output for each text, or pair of texts."""
        encodings = self._tokenizer.encode_batch_fast(list(inputs))
        # One to a batch: int8 scales are chosen per batch, so a result would depend on its neighbours.
        return self.run_batches([np.array([encoding.ids], np.int64) for encoding in encodings])

    def run_batches(self, batches: Sequence[NDArray[np.int64]]) -> Floats:
        outputs = threads().map(lambda tokens: self._session.run(None, {"tokens": tokens})[0], batches)
        return np.concatenate(list(outputs))


@cache
def load_network(folder: Path) -> Network:
    return Network(folder)


@cache
def threads() -> ThreadPoolExecutor:
    """For work that lets go of the interpreter, as networks and large arrays do."""
    # NumPy's threads spin for a while after each product, and would take these workers' processors.
    threadpool_limits(1, "blas")
    return ThreadPoolExecutor(min(os.cpu_count() or 1, 8), "language")
