"""Print the tables of docs/performance.md: python -m benchmarks.speed --work FOLDER [PART]..."""

from collections.abc import Mapping
from pathlib import Path

import click

from benchmarks.speed.comparison import compare_with_peers
from benchmarks.speed.formats import measure_import
from benchmarks.speed.hosted import STAND_INS, measure_hosted
from benchmarks.speed.loads import generated
from benchmarks.speed.scale import measure_scale
from benchmarks.speed.workspace import Figures

PARTS = ("scale", "long", "import", "huge", "hosted", "peers")
IMPORTS = ((2_000, "openinference", 5), (2_000, "langsmith", 5), (10_000, "chat", 5))  # and how often
FIVE_GIGABYTES = 15_000, "openinference", 1


@click.command(help=__doc__)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1)
@click.option(
    "--work", type=click.Path(path_type=Path, resolve_path=True), required=True, help="Needs 20 GB."
)
@click.option("--size", "sizes", type=int, multiple=True, default=(1_000, 10_000, 100_000), show_default=True)
@click.option(
    "--jobs-in-app/--no-jobs-in-app", default=True, help="Also import, run and cluster through the app."
)
def main(parts: tuple[str, ...], work: Path, sizes: tuple[int, ...], jobs_in_app: bool) -> None:
    work.mkdir(parents=True, exist_ok=True)
    parts = parts or PARTS
    loads = {f"{size:,}": generated(work, size) for size in sizes if "scale" in parts}
    loads |= {"500 long": generated(work, 500, long=True)} if "long" in parts else {}
    _print_table({name: measure_scale(work, load, jobs_in_app) for name, load in loads.items()})
    files = [*(IMPORTS if "import" in parts else ()), *([FIVE_GIGABYTES] if "huge" in parts else ())]
    _print_table(
        {f"{size:,} {name}": measure_import(work, generated(work, size, name), n) for size, name, n in files}
    )
    if "hosted" in parts:
        _print_table({judge: measure_hosted(work, generated(work, 2_000), judge) for judge in STAND_INS})
    if "peers" in parts:
        _print_table(compare_with_peers(work))


def _print_table(columns: Mapping[str, Figures]) -> None:
    if not columns:
        return
    rows = [["", *columns], ["---", *["---:"] * len(columns)]]
    for title in dict.fromkeys(title for figures in columns.values() for title in figures):
        rows.append(
            [title, *(_number(figures[title]) if title in figures else "" for figures in columns.values())]
        )
    click.echo("".join(f"| {' | '.join(row)} |\n" for row in rows))


def _number(value: float) -> str:
    return f"{value:,.{0 if value >= 30 else 1 if value >= 3 else 2}f}"


if __name__ == "__main__":
    main()
