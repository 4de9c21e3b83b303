"""Hancom's HWP 5 and HWPX: the body's paragraphs, tables and text boxes, without page headers and footers."""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import olefile
from lxml import etree

from graph_build.errors import InputError
from graph_build.sources import limits
from graph_build.sources.documents.blocks import Block, paragraph, table_row
from graph_build.sources.files import ZIP_ERRORS, SourceFile

# Record tags and FileHeader flags, from Hancom's "Hwp Document File Formats 5.0".
_CHAR_SHAPE, _PARA_TEXT, _PARA_CHAR_SHAPE, _CTRL_HEADER, _LIST_HEADER, _TABLE = 21, 67, 68, 71, 72, 77
_COMPRESSED, _LOCKED = 0b1, 0b110
_NOT_BODY = {b"head", b"foot", b"tcmt"}  # page header, page footer, hidden comment
# These controls take eight UTF-16 units: their code, six of data, and their code again.
_WIDE_CONTROL = re.compile(r"(?s)([\x01-\x09\x0b\x0c\x0e-\x17]).{3,6}\1")
_NARROW_CONTROLS = {24: "-", 30: " ", 31: " "}


@dataclass
class _Record:
    tag: int
    data: bytes
    children: list["_Record"] = field(default_factory=list)


def read_hwp(file: SourceFile) -> list[Block]:
    try:
        with olefile.OleFileIO(io.BytesIO(file.read()), raise_defects=olefile.DEFECT_INCORRECT) as container:
            flags = container.openstream("FileHeader").read()[36]
            if flags & _LOCKED:
                raise InputError(
                    f"{file.place}: it has a password or is a distribution copy (배포용). Save a plain copy."
                )
            sections = _in_order(["/".join(path) for path in container.listdir()], r"BodyText/Section(\d+)")
            streams, size = [], 0
            for name in ["DocInfo", *sections]:
                data = container.openstream(name).read()
                if flags & _COMPRESSED:
                    inflater = zlib.decompressobj(-zlib.MAX_WBITS)
                    data = inflater.decompress(data, limits.MAX_UNPACKED_BYTES + 1)
                    limits.check_unpacked_size(size := size + len(data), file.place)
                    if not inflater.eof:
                        raise file.damaged("HWP 5")
                streams.append(_parse_records(data, file.place))
        shapes = [r for top in streams[0] for r in (top, *top.children) if r.tag == _CHAR_SHAPE]
        sizes = {number: struct.unpack_from("<i", shape.data, 42)[0] / 100 for number, shape in enumerate(shapes)}
        return [block for records in streams[1:] for block in _hwp_blocks(records, sizes)]
    except (OSError, ValueError, IndexError, struct.error, zlib.error):
        raise file.damaged("HWP 5") from None


def _parse_records(data: bytes, place: str) -> list[_Record]:
    """Each record opens with 10 bits of tag, 10 of depth and 12 of size; a size of 0xFFF means that 32 bits follow."""
    open_lists: list[list[_Record]] = [[]]
    position = 0
    while position < len(data):
        (header,) = struct.unpack_from("<I", data, position)
        position += 4
        depth, size = header >> 10 & 0x3FF, header >> 20
        if size == 0xFFF:
            (size,) = struct.unpack_from("<I", data, position)
            position += 4
        limits.check_nesting(depth, place)
        record = _Record(header & 0x3FF, data[position : position + size])
        position += size
        del open_lists[depth + 1 :]
        open_lists[-1].append(record)
        open_lists.append(record.children)
    return open_lists[0]


def _hwp_blocks(records: list[_Record], sizes: dict[int, float]) -> Iterator[Block]:
    for record in records:
        control = record.data[3::-1] if record.tag == _CTRL_HEADER else None
        if record.tag == _PARA_TEXT:
            text = record.data.decode("utf-16-le", errors="surrogatepass")
            text = _WIDE_CONTROL.sub(lambda match: " " if match[1] == "\t" else "", text)
            shapes = b"".join(sibling.data for sibling in records if sibling.tag == _PARA_CHAR_SHAPE)
            size = max((sizes.get(shape, 0) for _, shape in struct.iter_unpack("<II", shapes)), default=0)
            yield from paragraph(text.translate(_NARROW_CONTROLS), size=size)
        elif control == b"tbl ":
            yield from _hwp_table(record.children, sizes)
        elif control not in _NOT_BODY:
            yield from _hwp_blocks(record.children, sizes)


def _hwp_table(records: list[_Record], sizes: dict[int, float]) -> Iterator[Block]:
    """A list header opens each cell, and the cell's paragraphs follow it. A caption's list comes before the cells'."""
    rows: dict[int, list[list[Block]]] = {}
    cell: list[Block] = []
    in_cells = False
    for record in records:
        in_cells = in_cells or record.tag == _TABLE
        if record.tag == _LIST_HEADER:
            cell = []
            rows.setdefault(struct.unpack_from("<H", record.data, 10)[0] if in_cells else -1, []).append(cell)
        else:
            cell += _hwp_blocks([record], sizes)
    for cells in rows.values():
        yield from table_row(cells)


def read_hwpx(file: SourceFile) -> list[Block]:
    parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
    try:
        with zipfile.ZipFile(file.read_zip()) as archive:
            sections = _in_order(archive.namelist(), r"Contents/section(\d+)\.xml")
            head, *body = (etree.fromstring(archive.read(name), parser) for name in ["Contents/header.xml", *sections])
        sizes = {shape.get("id"): int(shape.get("height", 0)) / 100 for shape in head.iter("{*}charPr")}
        return [block for section in body for block in _hwpx_blocks(section, sizes)]
    except (KeyError, ValueError, *ZIP_ERRORS, etree.XMLSyntaxError):
        raise file.damaged("HWPX") from None


def _hwpx_blocks(element: Any, sizes: dict[str, float]) -> Iterator[Block]:
    match str(element.tag).rpartition("}")[2]:
        case "header" | "footer" | "hiddenComment":
            return
        case "tr":
            yield from table_row([list(_hwpx_blocks(cell, sizes)) for cell in element])
            return
        case "p":
            runs = [(_hwpx_text(t), t.getparent().get("charPrIDRef")) for t in element.iterfind("{*}run/{*}t")]
            _, shape = max(runs, key=lambda run: len(run[0].strip()), default=("", ""))
            yield from paragraph("".join(text for text, _ in runs), size=sizes.get(shape, 0))
    for child in element:
        yield from _hwpx_blocks(child, sizes)


def _hwpx_text(run: Any) -> str:
    breaks = {"lineBreak": "\n", "tab": " ", "nbSpace": " ", "fwSpace": " ", "hyphen": "-"}
    return (run.text or "") + "".join(
        breaks.get(str(mark.tag).rpartition("}")[2], "") + (mark.tail or "") for mark in run
    )


def _in_order(names: list[str], pattern: str) -> list[str]:
    numbered = {int(match[1]): name for name in names if (match := re.fullmatch(pattern, name))}
    return [numbered[number] for number in sorted(numbered)]
