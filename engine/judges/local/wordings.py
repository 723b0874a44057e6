"""General ways to say each pattern. A question is compared with these as well as with the particulars."""

WORDINGS: dict[str, tuple[str, ...]] = {
    "": (),
    "failure": ("A tool call failed with an error.", "The tool raised an exception."),
    "empty": ("A tool returned an empty result.", "A search found no results."),
}
