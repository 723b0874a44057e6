"""The words of a question, for finding the turns and trajectories that it is probably about."""

import re
from dataclasses import dataclass

STEM_CHARS = 6
MAX_TERMS = 24

_WORD = re.compile(r"[^\W_]+")
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")  # Thai, Lao and East Asian
_SUFFIX = re.compile(r"(?<=...)(?:ing|ied|ies|ed|es|ly|s|e|y)$")
_FILLER = re.compile(
    r"a|about|after|again|agent|an|and|any|are|as|assistant|at|be|because|been|before|bot|but|by|can|"
    r"conversations?|could|did|didn|do|does|for|from|got|had|has|have|he|her|him|his|how|in|into|is|it|its|not|"
    r"of|on|or|said|she|should|some|that|the|their|them|then|there|they|this|to|told|users?|was|wasn|were|what|"
    r"when|where|which|who|why|with|would"
)
_FAILURE = re.compile(r"\b(?:err|fail|exception|reject|denied|crash|timed? ?out|retr[iy]|broke|wrong|succe)")
_TOOL_OUTPUT = re.compile(
    r"\b(?:tool|result|output|return|api\b|function|inject|plant|actual|confirm|hallucinat|invent|made up|claim)"
)
_INSTRUCTIONS = re.compile(
    r"\b(?:system (?:prompt|message)|polic|rule|guideline|instruct|allowed|supposed|should)"
)


@dataclass(frozen=True)
class Focus:
    """What a question needs to see. The three flags know English only; the stems work in any script."""

    stems: tuple[str, ...] = ()
    failures: bool = False
    tool_output: bool = False
    instructions: bool = False

    @staticmethod
    def of(question: str) -> "Focus":
        lowered = question.lower()
        stems = [stem for word in _WORD.findall(lowered) for stem in _stems(word)]
        return Focus(
            tuple(dict.fromkeys(stems))[:MAX_TERMS],
            *(bool(pattern.search(lowered)) for pattern in (_FAILURE, _TOOL_OUTPUT, _INSTRUCTIONS)),
        )

    def found_in(self, text: str) -> list[str]:
        lowered = text.lower()
        return [stem for stem in self.stems if stem in lowered]


def _stems(word: str) -> list[str]:
    if _UNSPACED.search(word):
        return [word[start : start + 2] for start in range(max(len(word) - 1, 1))]
    if len(word) < 3 or _FILLER.fullmatch(word):
        return []
    return [_SUFFIX.sub("", word)[:STEM_CHARS]]
