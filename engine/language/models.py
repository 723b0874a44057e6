"""Which models are used, and where their quick copies are kept."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock

from engine.language.errors import ModelUnavailableError
from engine.projects import cache_folder

RECIPE = 2  # rises when derivation changes, so that older copies are not used
RETRY_SECONDS = 120


@dataclass(frozen=True)
class Model:
    name: str  # on the Hugging Face hub
    job: Literal["embedding", "entailment"]
    has_outliers: bool = False  # its feed-forward activations are too uneven for int8

    @property
    def folder(self) -> Path:
        return cache_folder() / "models" / f"{self.name.replace('/', '--')}.{RECIPE}"


def embedding_model(multilingual: bool) -> Model:
    name = "paraphrase-multilingual-MiniLM-L12-v2" if multilingual else "all-MiniLM-L6-v2"
    return Model(f"sentence-transformers/{name}", "embedding")


def entailment_model(multilingual: bool) -> Model:
    name = (
        "mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
        if multilingual
        else "deberta-v3-xsmall-zeroshot-v1.1-all-33"
    )
    return Model(f"MoritzLaurer/{name}", "entailment", has_outliers=multilingual)


_failures: dict[Path, tuple[float, str]] = {}


def obtain(model: Model) -> Path:
    """The folder of the model's quick copy, which is downloaded and derived on first use."""
    folder = model.folder
    if folder.is_dir():
        return folder
    retry_at, problem = _failures.get(folder, (0.0, ""))
    if time.monotonic() < retry_at:  # an unreachable hub is slow to say so
        raise ModelUnavailableError(problem)
    try:
        _derive_once(model)
    except Exception as error:  # the hub client, torch and onnx each raise their own
        cause = str(error).strip().partition("\n")[0][:160] or type(error).__name__
        problem = f"The language model {model.name} could not be downloaded or prepared ({cause})."
        _failures[folder] = time.monotonic() + RETRY_SECONDS, problem
        raise ModelUnavailableError(problem) from error
    return folder


def _derive_once(model: Model) -> None:
    model.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{model.folder}.lock"):
        if model.folder.is_dir():
            return
        from engine.language.derivation import derive

        draft = Path(f"{model.folder}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        derive(model, draft)
        draft.rename(model.folder)
