"""Reading and editing the Agent Overview. An edit is merged, line by line, with whatever was saved meanwhile."""

import difflib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from engine.overview import outline
from engine.overview.outline import Section
from engine.text import markdown
from store import actions, evaluator_results, evaluators, issues, overview
from store.database import Database
from store.errors import NotFoundError, TracesiftError
from store.records.overview import Author, Document, Line

MOST_CHARACTERS = 200_000
MOST_LINES = 5_000
SHORTEST_TRACKED_QUOTE = 12


@dataclass
class Overview:
    """One revision, with issue names and quotes filled in."""

    number: int
    document: Document
    values: dict[str, str]

    @property
    def texts(self) -> list[str]:
        return [markdown.fill(line.text, self.values) for line in self.document.lines]

    @property
    def markdown(self) -> str:
        return "\n".join(self.texts) + "\n"

    def items(self, section: Section) -> list[str]:
        return [markdown.fill(item, self.values) for item in outline.items(self.document, section)]


def read(db: Database, number: int | None = None) -> Overview:
    """The latest revision, or the one with that number. Revision 0 is the empty outline."""
    with db.snapshot():
        number = overview.latest_number(db) if number is None else number
        values = {reference: markdown.code(text) for reference, text in overview.quotes(db).items()}
        values |= {
            markdown.issue_reference(i.id): markdown.literal(i.name) for i in issues.by_id(db).values()
        }
        return Overview(number, _document(db, number), values)


def diff(db: Database, number: int) -> str:
    """What that revision changed, as a unified diff."""
    new = read(db, number)
    old = Overview(number - 1, _document(db, max(0, number - 1)), new.values)
    names = f"revision {old.number}", f"revision {number}"
    return "\n".join(difflib.unified_diff(old.texts, new.texts, *names, lineterm="", n=2))


def change(db: Database, edit: Callable[[Document], Document], author: Author, note: str) -> None:
    """Apply the edit to the latest revision, and save the result if it differs."""
    with db.transaction():
        number = overview.latest_number(db)
        old = _document(db, number)
        if (new := edit(old)) != old or (not number and author == "run"):
            overview.add_revision(db, new, author, note)
            if author == "person":
                actions.touch_memory(db)
                if outline.items(new, "expected") != outline.items(old, "expected"):
                    _retest_rules(db)


def save_edit(db: Database, markdown: str, base: Overview) -> None:
    """`base` is what the person began with. Deleting a preference's line switches the preference off."""
    texts = markdown.encode(errors="replace").decode().rstrip().splitlines()
    if len(markdown) > MOST_CHARACTERS or len(texts) > MOST_LINES:
        raise TracesiftError(
            f"The Agent Overview can hold {MOST_CHARACTERS:,} characters in {MOST_LINES:,} lines. Shorten it."
        )
    if not texts:
        raise TracesiftError("The Agent Overview cannot be empty. To go back, restore an earlier revision.")
    edited, deleted = _identify(base, texts)
    switched_off = {line_id for line_id in deleted if line_id.startswith("preferences/")}
    with db.transaction():
        for line_id in switched_off:
            actions.switch_preference(db, int(line_id.partition("/")[2]), on=False)
        change(db, lambda latest: _merge(base.document, edited, latest, switched_off), "person", "Edited")


def add_items(db: Database, section: Section, texts: Sequence[str]) -> None:
    """Add lines under "Watch for", "Expected" or any other heading."""
    lines = [
        line for text in texts for line in text.encode(errors="replace").decode().splitlines() if line.strip()
    ]
    if not lines:
        raise TracesiftError("The line cannot be empty.")
    if len(read(db).markdown) + sum(map(len, lines)) > MOST_CHARACTERS:
        raise TracesiftError(f"The Agent Overview can hold {MOST_CHARACTERS:,} characters. Shorten it.")
    note = f"Added to “{outline.TITLES[section]}”"
    change(db, lambda latest: outline.append(latest, section, lines), "person", note)


def remove_item(db: Database, section: Section, text: str) -> None:
    current, title = read(db), outline.TITLES[section]
    stored = dict(zip(current.items(section), outline.items(current.document, section), strict=True))
    if text not in stored:
        raise NotFoundError(f"There is no such line under “{title}”.")
    note = f"Removed from “{title}”"
    change(db, lambda latest: outline.without_item(latest, section, stored[text]), "person", note)


def _retest_rules(db: Database) -> None:
    """Rules pass over what is expected, so what they said in their tests no longer holds."""
    with_rules = [e.issue for e in evaluators.by_issue(db).values() if any(c.rule for c in e.checks)]
    evaluator_results.forget_tests(db, with_rules)


def _document(db: Database, number: int) -> Document:
    return overview.document(db, number) if number else outline.blank_document()


def _identify(base: Overview, texts: list[str]) -> tuple[list[Line], set[str]]:
    """The edited text as lines, of which unchanged and moved ones keep their ids; and the ids deleted outright."""
    old, old_texts = base.document.lines, base.texts
    changes = difflib.SequenceMatcher(None, old_texts, texts, autojunk=False).get_opcodes()
    loose = {old_texts[at]: old[at] for kind, a, b, _, _ in changes if kind != "equal" for at in range(a, b)}
    loose.pop("", None)
    lines, deleted = [], set()
    for kind, a, b, c, d in changes:
        if kind == "equal":
            lines += old[a:b]
        elif kind == "delete":
            deleted |= {line.id for line in old[a:b]}
        else:
            lines += [
                loose.pop(text) if text in loose else _written(text, base, old[a:b]) for text in texts[c:d]
            ]
    return lines, deleted - {line.id for line in lines}


def _written(text: str, base: Overview, replaced: Sequence[Line]) -> Line:
    """A quote that survives in a rewritten line stays a quote, so it still goes with its conversation."""
    nearby = "".join(line.text for line in replaced)
    for reference, value in sorted(base.values.items(), key=lambda pair: -len(pair[1])):
        if reference in nearby and len(value) >= SHORTEST_TRACKED_QUOTE:
            text = text.replace(value, reference)
    return outline.written_line(text)


def _merge(base: Document, edited: list[Line], latest: Document, switched_off: set[str]) -> Document:
    """Both sides' additions and deletions. Where both rewrote a line, both versions are kept."""
    in_base, in_latest = {line.id for line in base.lines}, {line.id: line for line in latest.lines}
    lines = [
        in_latest.get(line.id, line) for line in edited if line.id in in_latest or line.id not in in_base
    ]
    added = {line.text for line in edited if line.id not in in_base and line.text.strip()}
    ids, place = [line.id for line in lines], -1
    for line in latest.lines:
        if line.id in ids:
            place = ids.index(line.id)
        elif line.id not in in_base and line.text not in added:
            place += 1
            ids.insert(place, line.id)
            lines.insert(place, line)
    gone = {line.id for line in base.lines if not line.written} - {line.id for line in edited} - switched_off
    return Document(lines, sorted({*latest.dismissed, *gone}))
