"""The versions of shared code whose results are stored. Raise one with any change to its results.

A stored result has a `method`: the versions and the models that made it. One with another method is made again.
Each detector has its own version, in its file.
"""

TEXT = 2  # text/ and traits/: words, stems, languages, and kinds of step and of error
PROFILE = 1  # the agent profile, and the other code in screening/ that detectors share
MODEL_COPY = 2  # how a downloaded model is converted
SEARCH_INDEX = 2  # how conversations become the local judge's statements
LOCAL_JUDGE = 1  # how it reads them
CLUSTERS = 1

NO_MODEL = "no model"  # stands in a method where a model was missing


def supersedes(method: str, stored: str) -> bool:
    """Whether a result is worth making again. What a model read is never replaced by a reading without one."""
    return method != stored and (NO_MODEL in stored or NO_MODEL not in method)
