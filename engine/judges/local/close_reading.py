"""The close reading of a short list: entailment, likeness of meaning, and shared words.

Each of the three is wrong in its own way. Entailment tells saying from doing but misses synonyms and
sometimes agrees to anything; embeddings know synonyms but not who did what.
"""

import re
from collections.abc import Sequence
from statistics import median

import numpy as np
from scipy.special import logit

from engine.judges.local.lexicon import Lexicon, indexed_words
from engine.judges.local.paraphrases import PARAPHRASES
from engine.judges.local.question import Claim
from engine.judges.local.relevance import word_weights
from engine.judges.local.statements import STEPS, Kind, Statement, as_sentence, passages
from engine.models.local.embeddings import embed
from engine.models.local.entailment import entails
from engine.models.local.network import Floats

SUREST = 0.999
ENTAILMENT_PER_LIKENESS = 12  # how many log-odds are worth a whole unit of cosine, in choosing a wording
SMALL_TALK = ("Okay, thanks.", "Hello.", "What about the other one?")
WORDED, UNWORDED = 0.4, 3.0  # the share of a claim's words below which log-odds fall, and how far
USUAL_FOR_SMALL_TALK = -4.0  # log-odds

# Rounded from a logistic regression on the questions of benchmarks/search_quality.py that are not held out.
# Entailment (as log-odds), likeness, the share of the claim's words present, the worst one's absence, 1.
WEIGHTS = {
    "user": (0.7, 3.0, 1.8, -0.5, 0.2),
    "text": (0.85, 3.0, 1.7, -0.8, -0.8),
    "step": (0.8, 3.6, 2.7, -1.1, -2.8),
    "fact": (0.8, 5.5, 3.0, -0.9, -4.2),
    "words alone": (0.0, 0.0, 10.0, 0.0, -6.0),
}

_SPEAKER = re.compile(r"^the (?:user|agent) (?:successfully )?", re.I)


class Reader:
    """Reads statements for one claim, and no sentence twice."""

    def __init__(self, claim: Claim, lexicon: Lexicon) -> None:
        self._claim = claim
        self._lexicon = lexicon
        self._words = claim.words
        self._word_weights = word_weights(lexicon, self._words)
        self._read: dict[str, tuple[float, float]] = {}

    def log_odds(self, statements: Sequence[Statement]) -> Floats:
        """That each statement shows the claim."""
        weights = np.array([WEIGHTS[self._family(statement.kind)] for statement in statements], np.float32)
        features = self._features(statements)
        log_odds = (features * weights).sum(axis=1)
        if self._claim.is_about_action:  # an action is told in its own words or near ones, unlike a tone
            log_odds -= UNWORDED * np.clip(1 - features[:, 2] / WORDED, 0, 1)
        return np.asarray(log_odds)

    def _features(self, statements: Sequence[Statement]) -> Floats:
        texts = [s.text if s.start is None else self._best_passage(s.text) for s in statements]
        ways = [(text, *PARAPHRASES[s.pattern]) for s, text in zip(statements, texts, strict=True)]
        features = np.ones((len(statements), 5), np.float32)
        found = self._words_found([" ".join(said) for said in ways])
        features[:, 2] = found @ self._word_weights
        features[:, 3] = ((1 - found) * self._word_weights / self._word_weights.max()).max(axis=1)
        if self._lexicon.has_models:
            sentences = [
                {as_sentence(s.kind, text): text for text in said}
                for s, said in zip(statements, ways, strict=True)
            ]
            self._read_new({sentence: text for said in sentences for sentence, text in said.items()})
            features[:, :2] = [max(map(self._read.__getitem__, said), key=_fit) for said in sentences]
            features[:, 0] -= [self._credulity(statement.kind) for statement in statements]
        return features

    def _credulity(self, kind: Kind) -> float:
        """How far the model finds the claim in small talk, as it may where the claim is itself about talking."""
        if kind > Kind.TALK:
            return 0
        sentences = {as_sentence(kind, text): text for text in SMALL_TALK}
        if not sentences.keys() <= self._read.keys():
            self._read_new(sentences)
        return max(0, median(self._read[sentence][0] for sentence in sentences) - USUAL_FOR_SMALL_TALK)

    def _family(self, kind: Kind) -> str:
        if not self._lexicon.has_models:
            return "words alone"
        if kind is Kind.USER and self._claim.subject == "user":
            return "user"
        return "fact" if kind is Kind.FACT else "step" if kind in STEPS else "text"

    def _read_new(self, texts_by_sentence: dict[str, str]) -> None:
        new = {sentence: text for sentence, text in texts_by_sentence.items() if sentence not in self._read}
        multilingual = self._lexicon.multilingual
        chances = entails([(sentence, self._claim.hypothesis) for sentence in new], multilingual)
        # Sentences that merely share a subject would look alike.
        vectors = embed([_SPEAKER.sub("", text) for text in (self._claim.text, *new.values())], multilingual)
        entailed = logit(np.clip(chances, 1 - SUREST, SUREST))
        self._read.update(zip(new, zip(entailed, vectors[1:] @ vectors[0], strict=True), strict=True))

    def _words_found(self, texts: Sequence[str]) -> Floats:
        """For each text and each word of the claim, how like it the text's likest word is."""
        rows = [set(indexed_words(text)) for text in texts]
        columns = {word: column for column, word in enumerate(set().union(*rows))}
        likeness = self._lexicon.likeness(self._words, list(columns))
        best = [likeness[:, [columns[word] for word in row]].max(axis=1, initial=0) for row in rows]
        return np.array(best, np.float32).reshape(len(rows), len(self._words))

    def _best_passage(self, stretch: str) -> str:
        candidates = passages(stretch.replace("\\n", " ").replace('"', "")) or [""]
        return candidates[int((self._words_found(candidates) @ self._word_weights).argmax())]


def _fit(reading: tuple[float, float]) -> float:
    entailed, likeness = reading
    return entailed + ENTAILMENT_PER_LIKENESS * likeness
