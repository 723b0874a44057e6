"""The words of a question, for finding the turns and trajectories that it is probably about."""

import re
from dataclasses import dataclass

from engine.text.stems import stem_prefix
from engine.text.stop_words import FUNCTION_WORDS, QUESTION_FRAME
from engine.text.words import keywords, unjoined, words

MAX_TERMS = 24

_UNASKED = FUNCTION_WORDS | QUESTION_FRAME | set(words(unjoined(" ".join(FUNCTION_WORDS))))
_ID = re.compile(r"\b(?=\w{3})\w*\d\w*")
_KOREAN_PAIR = re.compile(r"(?=([가-힣]{2}))")  # its endings are joined to its words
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
        apart = unjoined(lowered)
        stems = [
            *map(stem_prefix, keywords(apart, _UNASKED)),
            *_ID.findall(apart),
            *_KOREAN_PAIR.findall(apart),
        ]
        return Focus(
            tuple(dict.fromkeys(stems))[:MAX_TERMS],
            *(bool(pattern.search(lowered)) for pattern in (_FAILURE, _TOOL_OUTPUT, _INSTRUCTIONS)),
        )

    def found_in(self, text: str) -> list[str]:
        lowered = text.lower()
        return [stem for stem in self.stems if stem in lowered]
