"""No column is taken for a gene while its cells suggest something else."""

from satgrn.errors import InputError
from satgrn.io.names import keyword
from satgrn.io.rows import Row
from satgrn.io.series.columns import NARROW, Columns
from satgrn.io.series.patterns import (
    amounts,
    are_bits,
    are_identifiers,
    are_serial,
    are_whole,
    are_words,
    come_in_runs,
    is_schedule,
    repeat,
    rises,
    steps_evenly,
)
from satgrn.io.series.quantities import parts_of
from satgrn.io.series.twins import twins_among
from satgrn.io.series.vocabulary import NUMBERING
from satgrn.io.values import number

SIGNIFICANT = 0.05
"""A column of p-values that someone has kept beside the levels has a smaller one."""


def check_genes(columns: Columns, words: bool = True) -> None:
    """Asks about the first open column that is unlike a gene; about one of `words` only if told to."""
    several = len(columns.open) + len(columns.roles["value"]) + len(columns.roles["gene"]) > 1
    for at in sorted(columns.doubted.intersection(columns.open)) if several else ():
        cells = columns.cells[at]
        if are_words(cells):
            if columns.stated.listed:
                columns.give(at, "remark")
            elif words:
                raise columns.doubt(
                    at, "holds words, and no measurements", gene=repeat(cells) and not columns.grid.turned
                )
        elif not are_bits(cells) and (numbers := amounts(cells)):
            for sign, shown in (
                ("runs like a clock", _is_clock(columns, at, numbers)),
                ("seems to number groups of samples", _is_label(columns, at)),
                ("has a whole number of its own for each row", _is_identifier(columns, at)),
            ):
                if shown:
                    raise columns.doubt(at, f"{sign}, so it may not be a gene")


def check_no_twins(columns: Columns) -> None:
    """Ask if each gene comes twice, as `A` and `A_IQR` do. It could be the gene's protein too."""
    genes = {columns.header[at]: at for at in columns.open}
    twins = twins_among(genes)
    if not twins or all(are_bits(columns.cells[genes[name]]) for name in twins.names):
        return
    # A `p` mostly marks the phosphorylated form, so there it takes values that look like p-values.
    phosphorylated = all(keyword(pattern) == "p" for pattern in twins.patterns)
    if phosphorylated and not all(_look_like_p(columns.cells[genes[name]]) for name in twins.names):
        return
    raise InputError(
        f"{columns.grid.name}: {twins.question('gene')}. If these are statistics, give "
        f"{columns.stated.adding('ignore_column', *twins.patterns)}. If they are genes too, give "
        f"{columns.stated.adding('gene_column', *twins.patterns)}."
    )


def check_no_p_values(columns: Columns) -> None:
    """Ask about `ERK_p` beside `ERK` if only the first looks like p-values. It could be a share too."""
    genes = {columns.header[at]: at for at in list(columns.open)[:NARROW]}
    doubted = []
    for name, at in genes.items():
        subject, word, _ = parts_of(name)
        if word.lower() != "p" or subject not in genes:
            continue
        if _look_like_p(columns.cells[at]) and not _look_like_p(columns.cells[genes[subject]]):
            doubted.append(name)
    if doubted:
        raise InputError(
            f"{columns.place(genes[doubted[0]])} may hold p-values. If so, give "
            f"{columns.stated.adding('ignore_column', *doubted)}, and else "
            f"{columns.stated.adding('gene_column', *doubted)}."
        )


def _look_like_p(cells: Row) -> bool:
    read = (number(cell.replace(",", ".")) for cell in cells)
    values = [value for value in read if value is not None]
    outside = any(value < 0 or value > 1 for value in values)
    return not outside and any(0 < value < SIGNIFICANT for value in values)


def _is_timed(columns: Columns) -> bool:
    return bool(columns.roles["time"] or columns.stated.listed) or columns.stated.in_file_order


def _is_clock(columns: Columns, at: int, numbers: list[float]) -> bool:
    """Where another column has the times, it takes more to doubt this one."""
    rising, odd, first = rises(numbers), at in columns.standing_out, at == min(columns.open)
    distinct = len(set(numbers))
    restarts = (
        rising
        and numbers[0] in numbers[1:]
        and numbers[0] != numbers[-1]
        and (distinct > 2 or numbers[0] == 0)
    )
    if _is_timed(columns):
        return rising and (steps_evenly(numbers, 4) or ((odd or restarts) and is_schedule(numbers)))
    from_zero = numbers[0] == 0 and (distinct > 5 or odd)
    return is_schedule(numbers) or restarts or (rising and first and (from_zero or (odd and distinct > 2)))


def _is_label(columns: Columns, at: int) -> bool:
    cells, odd = columns.cells[at], at in columns.standing_out
    labels = len(set(cells))
    if not (are_whole(cells) and 2 * labels <= len(cells) + 1):
        return False
    if not columns.roles["time"]:
        return come_in_runs(cells) and are_serial(cells) and (odd or at == min(columns.open))
    in_front = at < columns.roles["time"][0] and 3 * labels <= len(cells)
    crossed = columns.tells_apart(at) or (are_serial(cells) and columns.crosses_time(at))
    return crossed and (odd or in_front or come_in_runs(cells))


def _is_identifier(columns: Columns, at: int) -> bool:
    cells = columns.cells[at]
    if not are_identifiers(cells):
        return False
    if NUMBERING.fullmatch(columns.header[at][:200]):
        return True
    if columns.roles["time"]:
        return at < columns.roles["time"][0] < max(columns.open)
    stands_first = at == min(columns.open) and at in columns.standing_out
    return stands_first and not _is_timed(columns) and (len(cells) > 2 or len(cells[0]) > 2)
