"""An import's files in sections of a few megabytes, which can be read apart and on any core."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from engine.ingest.arrivals import Arrival, arrivals_in
from engine.ingest.containers.files import File
from engine.ingest.containers.records import Record
from engine.ingest.limits import MEGABYTE
from engine.ingest.reader import Contents, RecordReader
from engine.ingest.spans import Span

SECTION_BYTES = 8 * MEGABYTE
SECTION_RECORDS = 20_000


class Part(Struct):
    """Consecutive records of one file."""

    file_name: str
    first_number: int
    records: list[Record] = []
    ends_file: bool = False


Section = list[Part]


def sections_of(files: Iterable[File]) -> Iterator[Section]:
    section: Section = []
    size = count = 0
    for name, records in files:
        section.append(Part(name, 0))
        for number, record in enumerate(records):
            if size >= SECTION_BYTES or count >= SECTION_RECORDS:
                yield section
                section, size, count = [Part(name, number)], 0, 0
            section[-1].records.append(record)
            size += record.size
            count += 1
        section[-1].ends_file = True
    yield section


def is_unparsed(section: Section) -> bool:
    """Parsed records would take longer to send to another process than to read here."""
    return all(record.unparsed or record.problem for part in section for record in part.records)


def read_spans(section: Section) -> tuple[list[Contents], list[Span]]:
    contents, spans = [], []
    for part in section:
        reader = RecordReader(part.file_name, part.ends_file)
        spans += reader.spans(part.records, part.first_number)
        contents.append(reader.contents)
    return contents, spans


def read_arrivals(import_id: int, section: Section) -> tuple[list[Contents], list[Arrival]]:
    contents, spans = read_spans(section)
    return contents, arrivals_in(spans, import_id)
