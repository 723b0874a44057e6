"""The one stop list, in three parts: the words of grammar, of small talk, and of a question's frame."""

from functools import cache

from stopwords import get_stopwords, safe_get_stopwords

# The library's list has these, but they tell one error or request from another.
_COMPARING = "above against below between during few further most own same under until"
_MISSING = "also although can just may might must onto shall though us whose will"
_SMALL_TALK = """able actually another anything appreciate ask bye cheers else even get give go going goodbye got great
hello help hey hi hoping however instead kindly know let like make many maybe much need needs now oh ok okay one
please possible possibly really someone something sorry still sure tell thank thanks thing think try trying
understand want wanted way well whether wondering yeah yes"""
_FOREIGN_SMALL_TALK = """bitte brauche dabei helfen leider möchte ayudar favor necesito quiero aider peux pouvez
voudrais ajudar posso preciso quero vorrei 吗 请 想 法 帮"""
_QUESTION_FRAME = """agent assistant bot user users conversation conversations said say says saying told tell tells
ask asks asked asking want wants wanted got get gets something anything someone one very"""

FUNCTION_WORDS = frozenset([*get_stopwords("en"), *_MISSING.split()]).difference(_COMPARING.split(), [""])
STOP_WORDS = FUNCTION_WORDS.union(_SMALL_TALK.split())
QUESTION_FRAME = frozenset(_QUESTION_FRAME.split())


@cache
def stop_words_in(language: str | None) -> frozenset[str]:
    """For a text in that language, by its ISO code. English words turn up in every language's traces."""
    if language in (None, "en"):
        return STOP_WORDS
    return STOP_WORDS.union(safe_get_stopwords(language), _FOREIGN_SMALL_TALK.split())
