"""An import's files in chunks of a few megabytes, which can be read apart and on any core."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

from engine.ingest.arrivals import Arrival, arrivals_in
from engine.ingest.containers.files import File
from engine.ingest.containers.records import Record
from engine.ingest.limits import MEGABYTE
from engine.ingest.reader import Contents, RecordReader
from engine.ingest.spans import Span

CHUNK_BYTES = 8 * MEGABYTE
CHUNK_RECORDS = 20_000


class Part(Struct):
    """Consecutive records of one file."""

    file_name: str
    first_number: int
    records: list[Record] = []
    ends_file: bool = False


Chunk = list[Part]


def chunks_of(files: Iterable[File]) -> Iterator[Chunk]:
    chunk: Chunk = []
    size = count = 0
    for name, records in files:
        chunk.append(Part(name, 0))
        for number, record in enumerate(records):
            if size >= CHUNK_BYTES or count >= CHUNK_RECORDS:
                yield chunk
                chunk, size, count = [Part(name, number)], 0, 0
            chunk[-1].records.append(record)
            size += record.size
            count += 1
        chunk[-1].ends_file = True
    yield chunk


def is_unparsed(chunk: Chunk) -> bool:
    """Parsed records would take longer to send to another process than to read here."""
    return all(record.unparsed or record.problem for part in chunk for record in part.records)


def read_spans(chunk: Chunk) -> tuple[list[Contents], list[Span]]:
    contents, spans = [], []
    for part in chunk:
        reader = RecordReader(part.file_name, part.ends_file)
        spans += reader.spans(part.records, part.first_number)
        contents.append(reader.contents)
    return contents, spans


def read_arrivals(import_id: int, chunk: Chunk) -> tuple[list[Contents], list[Arrival]]:
    contents, spans = read_spans(chunk)
    return contents, arrivals_in(spans, import_id)
