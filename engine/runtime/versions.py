"""The versions of shared code whose results are stored. Raise one with any change to its results.

Whatever was derived with an earlier version is then made again. Each detector has its own version, in its file.
"""

TEXT = 2  # text/ and traits/: words, stems, languages, and kinds of step and of error
PROFILE = 1  # the agent profile, and the other code in screening/ that detectors share
MODEL_COPY = 2  # how a downloaded model is converted
SEARCH_INDEX = 2  # how conversations become the local judge's statements
LOCAL_JUDGE = 1  # how it reads them
CLUSTERS = 1
