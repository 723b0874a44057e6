"""Which models are used, and where their quick copies are kept."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from engine.runtime.projects import cache_folder
from engine.runtime.versions import MODEL_COPY


@dataclass(frozen=True)
class Model:
    name: str  # on the Hugging Face hub
    job: Literal["embedding", "entailment"]
    has_outliers: bool = False  # its feed-forward activations are too uneven for int8

    @property
    def folder(self) -> Path:
        return cache_folder() / "models" / f"{self.name.replace('/', '--')}.{MODEL_COPY}"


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


def judge_models(multilingual: bool) -> list[Model]:
    return [embedding_model(multilingual), entailment_model(multilingual)]


def method_of(*models: Model) -> str:
    """How stored results name the models that made them."""
    return " ".join(model.folder.name for model in models)
