"""The export formats. Free of dependencies, so that the command line can list them instantly."""

from typing import Literal, NamedTuple

ExportFormat = Literal["jsonl", "csv", "parquet", "langsmith", "openai"]


class Format(NamedTuple):
    label: str
    suffix: str
    description: str


FORMATS: dict[ExportFormat, Format] = {
    "jsonl": Format("JSONL", ".jsonl", "Inputs, assertions, what the agent did, and the source."),
    "csv": Format("CSV", ".csv", "For a spreadsheet. No cell runs as a formula."),
    "parquet": Format("Parquet", ".parquet", "The same columns as CSV, for data frames."),
    "langsmith": Format("LangSmith", ".langsmith.jsonl", "Examples for a LangSmith dataset."),
    "openai": Format("OpenAI", ".openai.jsonl", "Chat messages, ready to send to a model."),
}
