"""An import's report in words."""

from store.records.imports import ImportReport

LINES_PER_FILE = 5
LISTED_FILES = 20


def headline(report: ImportReport) -> str:
    counts = f"{report.added:,} added, {report.updated:,} updated, {report.unchanged:,} unchanged"
    deleted = f", {report.forgotten:,} left out as deleted earlier" if report.forgotten else ""
    rejected = f" Records rejected: {report.rejected:,}." if report.rejected else ""
    return f"Conversations: {counts}{deleted}.{rejected}"


def file_lines(report: ImportReport) -> list[str]:
    read = [file for file in report.files if file.records]
    lines = [f"{file.name}: {', '.join(file.formats)}; records: {file.records:,}" for file in read]
    return _shortened(lines, LISTED_FILES)


def problem_lines(report: ImportReport) -> list[str]:
    lines = []
    for file in report.files:
        for rejection in file.rejections[:LINES_PER_FILE]:
            lines.append(f"{file.name}{f':{rejection.line}' if rejection.line else ''}: {rejection.reason}")
        if file.rejected > LINES_PER_FILE:
            lines.append(f"{file.name}: {file.rejected - LINES_PER_FILE:,} more records were rejected.")
        if file.note:
            lines.append(f"{file.name}: {file.note}")
    return _shortened(lines, LISTED_FILES * LINES_PER_FILE)


def nothing_taken(report: ImportReport) -> str:
    """Why not one record could be used, or "" if any was."""
    if report.id or (not report.rejected and any(file.records for file in report.files)):
        return ""
    return f"Nothing was imported. {next(iter(problem_lines(report)), 'There are no files in it.')}"


def _shortened(lines: list[str], most: int) -> list[str]:
    return lines if len(lines) <= most else [*lines[:most], f"… and {len(lines) - most:,} more."]
