"""Writing many networks: as lines, or as a zip of .bnet files."""

import json
import zipfile
from collections.abc import Iterable, Iterator
from functools import lru_cache
from io import BytesIO

from satgrn.errors import InputError, LimitError
from satgrn.io.files import PathLike, check_destination, extension, write_atomically
from satgrn.io.limits import MAX_FILE_BYTES
from satgrn.io.models.reading import ENSEMBLES
from satgrn.io.models.rule_writing import bnet_texts
from satgrn.io.results import rule_json
from satgrn.model import AnyRule, Network
from satgrn.model.formula import quoted
from satgrn.model.network import rule_text
from satgrn.result import Fit

REMEMBERED_RULES = 1 << 16
"""The networks share most of their rules, so each is put into words once."""


def check_ensemble_file(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Raise now if the networks could not be saved there."""
    if extension(path) not in ENSEMBLES:
        raise InputError(f"Cannot write {path}: many networks are saved as {' or '.join(ENSEMBLES)}.")
    check_destination(path, inputs)


def save_networks(networks: Iterable[Network | Fit], path: PathLike, inputs: Iterable[PathLike] = ()) -> int:
    """Write a .zip of .bnet files, or a .jsonl file with one on each line. Return how many were written."""
    inputs = tuple(inputs)
    check_ensemble_file(path, inputs)
    zipped = extension(path) == ".zip"
    texts = bnet_texts(map(_network, networks)) if zipped else network_lines(networks, as_json=True)
    kept: list[bytes] = []
    size = 0
    for text in texts:
        kept.append(text.encode(errors="backslashreplace"))
        size += len(kept[-1])
        if size > MAX_FILE_BYTES:
            raise LimitError(
                f"{path} would hold more than {MAX_FILE_BYTES >> 20} MB, which could not be read back. "
                f"Save fewer than {len(kept):,} networks."
            )
    if not kept:
        raise InputError(f"Cannot write {path}: there is no network.")
    write_atomically(path, _archive(kept) if zipped else b"".join(kept), inputs)
    return len(kept)


def network_lines(networks: Iterable[Network | Fit], as_json: bool) -> Iterator[str]:
    """Yield a line for each, fast enough for millions. All have the same genes."""
    genes: tuple[str, ...] = ()

    @lru_cache(maxsize=REMEMBERED_RULES)
    def entry(gene: int, rule: AnyRule) -> str:
        if as_json:
            return json.dumps({genes[gene]: rule_json(rule, genes)}, ensure_ascii=False)[1:-1]
        return f"{quoted(genes[gene])} = {rule_text(rule, genes)}"

    for each in networks:
        network = _network(each)
        if network.genes != genes:
            genes = network.genes
            entry.cache_clear()
        entries = map(entry, range(len(genes)), network.rules)
        if as_json:
            yield f'{{"network": {{{", ".join(entries)}}}{_fit_json(each)}}}\n'
        elif isinstance(each, Fit):
            yield f"{'; '.join(entries)}  # mismatches: {each.mismatches}\n"
        else:
            yield f"{'; '.join(entries)}\n"


def _fit_json(each: Network | Fit) -> str:
    if isinstance(each, Network):
        return ""
    unproved = "" if each.fewest_proved else ', "fewest_proved": false'
    return f', "mismatches": {each.mismatches}{unproved}'


def _network(each: Network | Fit) -> Network:
    return each.network if isinstance(each, Fit) else each


def _archive(files: list[bytes]) -> bytes:
    """The entries have no date, so that the same networks give the same bytes."""
    packed = BytesIO()
    digits = len(str(len(files)))
    with zipfile.ZipFile(packed, "w") as archive:
        for number, content in enumerate(files, 1):
            entry = zipfile.ZipInfo(f"network_{number:0{digits}}.bnet")
            entry.external_attr = 0o644 << 16  # Otherwise only their owner could read the unpacked files.
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
