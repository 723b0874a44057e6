import subprocess
import sys

import numpy as np
import pytest

from engine.models.local import catalog, conversion
from engine.models.local.embeddings import embed, quick_embed
from engine.models.local.entailment import entails
from engine.models.local.errors import ModelUnavailableError
from engine.models.local.project_language import is_multilingual
from tests.support.builders import conversation, stored, user
from tests.support.paths import ROOT


@pytest.mark.parametrize("embedder", [embed, quick_embed])
def test_texts_of_like_meaning_lie_close(embedder):
    vectors = embedder(["my dog is ill", "the puppy is sick", "quarterly tax return"])
    assert vectors.dtype == np.float32
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1, atol=1e-4)
    assert vectors[0] @ vectors[1] > vectors[0] @ vectors[2] + 0.3
    assert len(embedder([])) == 0


def test_entailment_tells_doing_from_wanting_whatever_else_is_in_the_batch():
    did, wanted = (
        ("Ana sold the house.", "The house was sold."),
        ("Ana hopes to sell.", "The house was sold."),
    )
    chances = entails([did, wanted, ("word " * 5_000, "It is long.")])
    assert chances[0] > 0.9 > 0.2 > chances[1]
    assert entails([did])[0] == chances[0]


def test_derived_models_load_without_torch_or_the_hub_client():
    embed(["warm"]), entails([("a", "a")])
    script = (
        "import sys; from engine.models.local.embeddings import *; from engine.models.local.entailment import *;"
        "embed(['a']); quick_embed(['a']); entails([('a', 'a')]);"
        "assert not {'torch', 'huggingface_hub'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=ROOT, check=True)


def test_a_failed_download_leaves_no_model_and_is_not_retried_at_once(tmp_path, monkeypatch):
    attempts = []

    def interrupted(model, folder):
        attempts.append(folder)
        (folder / "half").touch()
        raise OSError("connection reset")

    monkeypatch.setenv("TRACESIFT_CACHE", str(tmp_path))
    monkeypatch.setattr(conversion, "convert", interrupted)
    for _ in range(2):
        with pytest.raises(ModelUnavailableError, match=r"all-MiniLM-L6-v2.*connection reset"):
            quick_embed(["a"])
    assert len(attempts) == 1
    assert not catalog.embedding_model(False).folder.exists()


def test_a_project_is_multilingual_once_a_fifth_of_it_is(db):
    assert not is_multilingual(db)
    english = "Could you check where my parcel is? It was due on Monday."
    stored(
        db,
        *(conversation(f"en{n}", user(english)) for n in range(8)),
        conversation("ko", user("환불해 주세요")),
    )
    assert not is_multilingual(db)
    stored(db, conversation("ar", user("أين طلبي؟")))
    assert is_multilingual(db)
