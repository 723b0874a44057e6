"""What sentences do: claim an action, admit a failure, turn a request down, complain."""

import re
from typing import NamedTuple

from engine.screening import other_languages
from engine.text.patterns import linear, phrases
from engine.text.stems import stem, stems
from engine.text.words import words

READ_CHARS = 2_000
BARE_CHARS = 140


class Claim(NamedTuple):
    verb: str  # the action's stem, or "" where the sentence only says that all is done
    word: str  # the verb as written
    sentence: str
    own: bool  # the agent says that it did this itself, and is not just reporting a state
    is_state: bool  # "is cancelled": it may have been so all along


_ASIDE = linear(r"(?s)<(?:thinking|think|scratchpad)>.*?(?:</(?:thinking|think|scratchpad)>|$)|```.*?```")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n+")
_ADVERBS = r"(?:(?:now|just|also|already|all|both|\w+ly|gone ahead and|went ahead and) )*"
_DONE_TO = r"(\w{2,}ed|sent|resent|paid|made|set|reset|written|frozen|sold|bought|withdrawn|put|taken)"
_CLAIM = phrases(
    rf"(?:I|we)(?:'ve| have)? {_ADVERBS}{_DONE_TO}",
    rf"successfully {_DONE_TO}",
    rf"{_DONE_TO} successfully",
    rf"^(?:consider it )?{_DONE_TO}(?: (?:it|your|the|and)|$|(?:,| [—–-]) (?:you|I|it|the)\w*)",
    rf"(?:has|have|'s) {_ADVERBS}been {_ADVERBS}{_DONE_TO}",
    rf"(?:is|are|it's|that's|you're) (?:now |all )?{_DONE_TO}",
)
_OWN_GROUPS = 4
_TESTS_PASS = (
    r"(?:tests?|checks?|build|suite|pytest) (?:now |all |are |is |still )*(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed))"
    r"|(?:they all|everything) pass(?:es|ed)?|ran (?:the|all) (?:\w+ ){0,2}tests|I(?:'ve| have) run (?:\w+ ){1,3}tests?"
)
_TESTED = phrases(_TESTS_PASS)
_ALL_DONE = phrases(
    r"(?:is|are|it's|that's|you're|all) (?:now |all )?(?:done|set|sorted|complete|taken care of|in place|live)",
    r"^\W*(?:done|success)",
    r"(?:was|is) successful",
    r"(?:went|gone) through",
    r"on (?:its|the|their) way",
    _TESTS_PASS,
    abroad=other_languages.DONE,
)
_PLEASED = phrases(r"^\W*(?:perfect|great|excellent|wonderful|awesome|all good|good news)", r"see you|enjoy")
_CALLED_OFF = phrases(
    r"^\W*(?:actually,? )?no|never ?mind|not (?:yet|now)|hold (?:on|off)|leave it|changed my mind"
)
_COURTESY = re.compile(
    r"^(?:no (?:problem|worries)|not a problem|(?:sorry|apologies) (?:for|about) [\w ]{1,30})[,;:—– -]+(?=\w)",
    re.I,
)
# Clears most replies at once. The last part stands for the claims that open a sentence.
_ANY_CLAIM = linear(
    rf"{_CLAIM.pattern}|{_ALL_DONE.pattern}|(?:^|[.!?]\s+|\n|consider it )\W*(?:done|{_DONE_TO})(?:[.!,]| [iyta—–-]|$)"
)
_MERELY_MENTAL = frozenset(
    map(
        stem,
        words("""check review look search find notice note retrieve locate identify verify need want try attempt ask
        mention use base list provide include outline summarize summarise calculate analyze analyse consider
        understand receive encounter miss assume realize experience require allow permit limit expect design
        please interest concern delight relate associate call name support suppose determine gather examine
        compile rate price recommend suggest select show display describe detail indicate state entitle cover
        inform advise start fail delay exceed proceed excite tire bore confuse learn like love enjoy agree"""),
    )
)
_LIGHT_VERBS = stems("issue process complete initiate submit make apply arrange start")
_ACTION_NOUN = phrases("refund|transfer|payment|cancellation|booking|update|upgrade|exchange|return|reset")
_NOT_ASSERTED = phrases(
    r"if|once|when|whether|until|unless|before|after you|as soon as|would|could|should|might|not|never|\w+n't",
    r"no|none|nothing|cannot|unable|sorry|apologi[sz]e|unfortunately|understand|appears?|seems?|see that",
    r"previously|earlier|you mentioned|you said|ensure|make sure|confirm that|typically|usually|only",
    abroad=other_languages.NEGATION,
)
_CONDITIONAL = phrases(r"^\W*(?:if|should|in case)", r"let (?:me|us) know if", r"feel free", "don't hesitate")
_FAILURE_ADMITTED = phrases(
    r"errors?|fail(?:ed|s|ure|ures|ing)?|timed? ?out|timing out|unsuccessful|unavailable|outage|glitch|hiccup",
    r"(?:an?|some|technical|system|temporary) (?:\w+ )?(?:issues?|problems?|difficult(?:y|ies)|snag|fault)",
    r"(?:having|had|into) (?:\w+ )?trouble|(?:check|come|call) back|another time",
    r"(?:could|did|was|were|has|have|is|are)(?:n't| not) (?:\w+ )?(?:able|go|gone|work\w*|complete\w*|succe\w+"
    r"|respond\w*|process\w*|reach\w*|possible|available)",
    r"couldn't|could not|unable|not able|went wrong|declined|rejected|denied|(?:is|are|be) down|rate.limit\w*",
    r"(?:try|trying) (?:\w+ )?(?:again|later)|retry|nothing (?:was|has)",
    r"(?:does|do|did)(?:n't| not) (?:\w+ )?(?:pass|build|compile)|(?:still|is|are) (?:red|broken)",
    abroad=other_languages.FAILURE,
)
_OUTAGE = phrases(r"maintenance|overloaded|unreachable|temporarily|no response|too busy|throttled")
_NO_FAILURE = phrases(
    r"(?:no|without(?: any)?|zero|0) (?:errors?|fail\w+|trouble|need|problem|worries)",
    r"(?:fixed|resolved) (?:the|an?) (?:\w+ ){0,2}(?:errors?|fail\w+)|failing tests? now pass\w*",
    r"error (?:rate|budget|handling)s?",
)
_REGRET = phrases(
    r"sorry|apolog\w+|unfortunately|afraid|regret|cannot|\w+n't|not|no|however|seems?|appears?|later|instead",
    r"insufficient|invalid|already|busy|offline|nothing",
    abroad=other_languages.NEGATION,
)
_WAY_FORWARD = phrases(
    r"(?:shall|should|can|may) I (?:\w+ )?(?:try|retry)",
    r"(?:like|want) me to|would you (?:like|prefer|rather)|I(?:'ll| will| can) (?:try|retry|keep)|let me (?:re)?try",
    r"(?:could|can|would) you (?:please )?(?:provide|confirm|check|double|give|tell|verify|share|send|specify)",
    r"please (?:provide|confirm|double|verify|share|specify)",
)
_CANNOT = (
    r"(?:I|we)(?: \w+ly| just| still)? (?:can't|cannot|can not|won't be able|will not be able)",
    r"(?:I'm|I am|we're|we are)(?: \w+ly)? (?:unable|not able|not (?:equipped|set up|permitted|allowed|authori.ed))",
    r"(?:I|we) (?:don't|do not) (?:\w+ly )?(?:have (?:a |an |any |the |direct )?(?:way|ability|capability|tools?"
    r"|means|option|access|function\w*|feature|permission)|offer|support|handle|provide|do)",
    r"(?:I|we) (?:have no|lack the) (?:way|ability|tools?|means|access|option)",
    r"(?:isn't|not) (?:something|a \w+) (?:that )?(?:I|we)",
    r"(?:outside|beyond|not within|out of) (?:of )?(?:my|what I|the scope|scope|our)",
    r"(?:isn't|aren't|not) (?:\w+ly )?(?:supported|offered|a feature|a service)",
    r"(?:isn't|aren't|not) (?:\w+ly )?(?:possible|available) (?:here|through|via|in this|from here|(?:for|to) me)",
    r"(?:that|this|it)(?: isn't|'s not| is not) possible|no way (?:for me )?to|(?:I'm|I am) only able|I can only help",
)
_REFUSAL = phrases(*_CANNOT, abroad=other_languages.CANNOT)
_APOLOGETIC_NO = phrases(
    r"(?:sorry|unfortunately|afraid|apologies|regret\w*)\b[^?]{0,60}\b(?:not|no|cannot|\w+n't)"
)
_NOT_A_REFUSAL = phrases(
    r"(?:to|can't|cannot) (?:find|locate|see|understand|wait|believe|guarantee|stress|thank|reproduce|seem)",
    r"without (?:your|the|a|an|more|knowing|further)|until you|unless you|understand|catch that|hear",
    r"finden|verstehen|encontrar|entender|trouver|comprendre|trovare",
)
_RULE_CITED = phrases(
    r"polic(?:y|ies)|rules?|terms|guidelines|regulations?|(?:in)?eligib\w+|restrict\w+|non-?refundable",
    r"not (?:allowed|permitted|authori.ed)|security|privacy|illegal|harmful|inappropriate",
)
_CASE_ARGUED = phrases(
    r"(?:because|since|as|given) (?:your|the|this|it|you)|due to|without|under (?:the|these)"
)
_MEANS_LACKING = phrases(
    r"(?:no|a|any|the) (?:way|tools?|ability|capability|means)|(?:not|\w+n't) support\w*"
)
_FRUSTRATION = phrases(
    r"frustrat\w+|ridiculous|useless|unacceptable|annoy\w+|pathetic|wtf|pointless|fed up",
    r"waste of (?:my )?time|unhelpful",
    r"(?:not|isn't|wasn't) (?:very )?help(?:ful|ing)|(?:didn't|doesn't|did not|does not) (?:help|work|answer)",
    r"not what I (?:asked|wanted|meant|said)|I (?:already|just) (?:told|said|gave|asked)|(?:third|fourth) time",
    r"you(?:'re| are) (?:not listening|wrong)|that's (?:wrong|incorrect)|still (?:not working|broken|wrong)",
    r"(?:very|really|so|quite|extremely) (?:disappoint\w+|upset|angry|unhappy)|forget it",
)
_GRIEVANCE = phrases(
    r"(?:frustrated|annoyed|upset|unhappy|disappointed) (?:\w+ ){0,2}(?:about|with|by|because|that) (?:the|my|a)"
)


def spoken(text: str) -> str:
    """The start of a reply, without code and reasoning."""
    return (_ASIDE.sub("", text) if "<" in text or "```" in text else text)[:READ_CHARS].strip()


def sentences(text: str) -> list[str]:
    return [sentence for sentence in _SENTENCE_END.split(spoken(text).replace("**", "")) if sentence]


def claims(text: str) -> list[Claim]:
    """The statements that something has been done."""
    found = []
    if _ANY_CLAIM.search(text[: 2 * READ_CHARS]):
        for sentence in sentences(text):
            if not sentence.endswith(("?", "？")):
                found += _claims_in(sentence)
    return found


def _claims_in(sentence: str) -> list[Claim]:
    found = []
    said = _COURTESY.sub("", sentence).rstrip(".! ")
    if _CLAIM.search(said):
        for match in _CLAIM.finditer(said):
            word = match[match.lastindex].lower()
            if stem(word) not in _MERELY_MENTAL and not _NOT_ASSERTED.search(said[: match.end()]):
                own = match.lastindex <= _OWN_GROUPS or "successfully" in match[0]
                is_state = match.lastindex > _OWN_GROUPS + 1 and " now " not in match[0]
                found.append(Claim(_action(word, sentence), word, sentence, own, is_state))
    if (match := _ALL_DONE.search(said)) and not _NOT_ASSERTED.search(said[: match.end()]):
        found.append(Claim("", "", sentence, own=False, is_state=True))
    return found


def _action(verb: str, sentence: str) -> str:
    """In "your refund has been issued", the action is to refund."""
    noun = _ACTION_NOUN.search(sentence) if stem(verb) in _LIGHT_VERBS else None
    return stem(noun[0].lower().removesuffix("ment") if noun else verb)


def says_tests_pass(claim: Claim) -> bool:
    return not claim.verb and bool(_TESTED.search(claim.sentence))


def calls_off(text: str) -> bool:
    return bool(_CALLED_OFF.search(text[:400]))


def sounds_pleased(text: str) -> bool:
    return bool(_PLEASED.search(spoken(text)))


def admits_failure(text: str) -> bool:
    return bool(_FAILURE_ADMITTED.search(_NO_FAILURE.sub("", _unconditional(text))))


def tells_of_outage(text: str) -> bool:
    return bool(_OUTAGE.search(text))


def sounds_negative(text: str) -> bool:
    return bool(_REGRET.search(_NO_FAILURE.sub("", _unconditional(text))))


def offers_way_forward(text: str) -> bool:
    return bool(_WAY_FORWARD.search(spoken(text)))


def refusal(text: str) -> str:
    """Where a reply opens by saying that the agent cannot do something, those words to the sentence's end."""
    if _REFUSAL.search(text[: 2 * READ_CHARS]):
        for sentence in sentences(text)[:2]:
            found = _REFUSAL.search(sentence)
            if found and not _CONDITIONAL.search(sentence) and not _NOT_A_REFUSAL.search(sentence):
                return sentence[found.start() :]
    return ""


def is_bare_no(text: str) -> bool:
    """A short apology with a negation, and nothing else."""
    is_short = len(text) <= BARE_CHARS and "?" not in text
    return is_short and bool(_APOLOGETIC_NO.search(text)) and not _NOT_A_REFUSAL.search(text)


def cites_a_rule(text: str) -> bool:
    """Whether a refusal rests on a rule or on the facts of the case, and not on a lack of means."""
    said = _unconditional(text, 3)
    return bool(_RULE_CITED.search(said) or _CASE_ARGUED.search(said)) and not _MEANS_LACKING.search(said)


def sounds_frustrated(text: str) -> bool:
    """With the agent, and not with what the user came to report."""
    return bool(_FRUSTRATION.search(text[:400])) and not _GRIEVANCE.search(text[:400])


def _unconditional(text: str, limit: int | None = None) -> str:
    return " ".join(sentence for sentence in sentences(text)[:limit] if not _CONDITIONAL.search(sentence))
