"""Reading XML as data: no entity is ever fetched or expanded."""

from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from satgrn.errors import InputError


def xml_tree(content: bytes, name: str, names_a_type: bool = False) -> Element:
    """Return the elements without their prefixes. A DOCTYPE is passed over only if `names_a_type`."""

    def check(_name: str, _system: str | None, _public: str | None, defines: int) -> None:
        if defines or not names_a_type:
            raise InputError(f"{name} has a DOCTYPE that its format does not use. Remove it.")

    def local(tag: str) -> str:
        return tag.rpartition(":")[2]

    builder = TreeBuilder()
    parser = expat.ParserCreate()
    parser.StartDoctypeDeclHandler = check
    parser.StartElementHandler = lambda tag, given: builder.start(
        local(tag), {local(key): value for key, value in given.items()}
    )
    parser.EndElementHandler = lambda tag: builder.end(local(tag))
    parser.CharacterDataHandler = builder.data
    try:
        parser.Parse(content.lstrip(), True)
    except InputError:
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise InputError(f"{name} is not well-formed XML: {error}.") from None
    return builder.close()
