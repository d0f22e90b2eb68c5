"""XML in which a gene's name is only ever text."""

import re
from xml.etree import ElementTree

from satgrn.errors import InputError


def xml_text(root: ElementTree.Element) -> str:
    ElementTree.indent(root)
    text = ElementTree.tostring(root, encoding="unicode")
    if found := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]", text):
        raise InputError(
            f"XML cannot hold the character {found[0]!r} in a gene's name. Save as .json or .bnet."
        )
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'
