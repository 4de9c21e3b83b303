"""Writes office documents from paragraphs, each with its size of type. A tuple of cells is a table row."""

import io
import struct
import zipfile
import zlib
from collections.abc import Sequence
from html import escape
from itertools import starmap
from typing import Any

import docx
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

Content = Sequence[tuple[str | tuple[str, ...], int]]


def saved(document: Any) -> bytes:
    document.save(buffer := io.BytesIO())
    return buffer.getvalue()


def make_docx(content: Content) -> bytes:
    def paragraph(text: str | tuple[str, ...], size: int) -> str:
        if isinstance(text, tuple):
            cells = "".join(f"<w:tc>{paragraph(cell, size)}</w:tc>" for cell in text)
            return f"<w:tbl><w:tr>{cells}</w:tr></w:tbl>"
        return f'<w:p><w:r><w:rPr><w:sz w:val="{2 * size}"/></w:rPr><w:t>{escape(text)}</w:t></w:r></w:p>'

    document = docx.Document()
    document.element.body.extend(
        [*parse_xml(f"<w:body {nsdecls('w')}>{''.join(starmap(paragraph, content))}</w:body>")]
    )
    return saved(document)


def make_hwpx(content: Content) -> bytes:
    def paragraph(text: str | tuple[str, ...], size: int) -> str:
        if isinstance(text, tuple):
            cells = "".join(f"<tc><subList>{paragraph(cell, size)}</subList></tc>" for cell in text)
            return f"<p><run><tbl><tr>{cells}</tr></tbl></run></p>"
        return f'<p><run charPrIDRef="{size}"><t>{escape(text).replace(" ", "<fwSpace/>", 1)}</t></run></p>'

    footer = f"<p><run><ctrl><footer>{paragraph('꼬리말', 10)}</footer></ctrl></run></p>"
    shapes = "".join(f'<charPr id="{size}" height="{size * 100}"/>' for size in range(30))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("Contents/header.xml", f'<head xmlns="urn:head">{shapes}</head>')
        body = "".join(paragraph(*item) for item in content)
        archive.writestr("Contents/section0.xml", f'<sec xmlns="urn:body">{body}{footer}</sec>')
    return buffer.getvalue()


def make_hwp(content: Content, flags: int = 1) -> bytes:
    def record(tag: int, depth: int, data: bytes) -> bytes:
        return struct.pack("<I", tag | depth << 10 | len(data) << 20) + data

    def paragraph(text: str | tuple[str, ...], size: int, depth: int = 0) -> bytes:
        if isinstance(text, tuple):
            cells = b"".join(record(72, 2, bytes(34)) + paragraph(cell, size, 2) for cell in text)
            return paragraph("\x0b\u6c20\u7462\0\0\0\0\x0b", size) + record(71, 1, b" lbt") + record(77, 2, b"") + cells
        shape = record(68, depth + 1, struct.pack("<II", 0, size))
        return record(66, depth, b"") + record(67, depth + 1, f"{text}\r".encode("utf-16-le")) + shape

    info = b"".join(record(21, 1, bytes(42) + struct.pack("<i", size * 100)) for size in range(30))
    body = b"".join(paragraph(*item) for item in content) + record(71, 1, b"toof") + paragraph("꼬리말", 10, 2)
    header = b"HWP Document File".ljust(36, b"\0") + bytes([flags])
    return compound_file(header, zlib.compress(record(17, 0, b"") + info, wbits=-15), zlib.compress(body, wbits=-15))


def compound_file(*contents: bytes) -> bytes:
    """A directory sector, the streams' sectors, and the allocation table. Whole sectors keep out of the mini stream."""
    none, end, sector = 0xFFFFFFFF, 0xFFFFFFFE, 4096
    streams = [data + bytes(-len(data) % sector) for data in contents]
    table, places = [end], []
    for data in streams:
        places.append((len(table), len(data)))
        table += [*range(len(table) + 1, len(table) + len(data) // sector), end]
    own = range(len(table), len(table) + len(table) // 1023 + 1)

    def entry(name: str, kind: int, right: int = none, child: int = none, place: tuple[int, int] = (end, 0)) -> bytes:
        encoded = f"{name}\0".encode("utf-16-le")
        return struct.pack("<64sHBB3I36xIQ", encoded, len(encoded), kind, 1, none, right, child, *place)

    def numbers(values: Sequence[int], size: int) -> bytes:
        return struct.pack(f"<{len(values)}I", *values).ljust(size, b"\xff")

    directory = entry("Root Entry", 5, child=1) + entry("DocInfo", 2, right=2, place=places[1])
    directory += entry("BodyText", 1, right=3, child=4) + entry("FileHeader", 2, place=places[0])
    directory += entry("Section0", 2, place=places[2])
    fields = 62, 4, 0xFFFE, 12, 6, 1, len(own), 0, 0, sector, end, 0, end, 0
    start = struct.pack("<8s16x5H6x9I", bytes.fromhex("d0cf11e0a1b11ae1"), *fields) + numbers(own, 436)
    allocation = numbers(table + [0xFFFFFFFD] * len(own), sector * len(own))
    return b"".join([start.ljust(sector, b"\0"), directory.ljust(sector, b"\0"), *streams, allocation])


def make_pdf(*pages: Sequence[tuple[str, int]]) -> bytes:
    def stream(data: str) -> str:
        return f"<</Length {len(data)}>>stream\n{data}\nendstream"

    def page(lines: Sequence[tuple[str, int]]) -> str:
        return "\n".join(
            f"BT /F {size} Tf 20 {800 - 30 * number} Td <{text.encode('utf-16-be').hex()}> Tj ET"
            for number, (text, size) in enumerate(lines)
        )

    ranges = "".join(f"<{high:02x}00> <{high:02x}ff> <{high:02x}00>\n" for high in [0, *range(0xAC, 0xD8)])
    system = "/CIDSystemInfo<</Registry(Adobe)/Ordering(Identity)/Supplement 0>>"
    font = "/Subtype/Type0/Encoding/Identity-H/ToUnicode 3 0 R"
    font += f"/DescendantFonts[<</Subtype/CIDFontType2/BaseFont/F{system}>>]"
    kids = " ".join(f"{4 + 2 * number} 0 R" for number in range(len(pages)))
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 600 840]"
        f"/Resources<</Font<</F<</Type/Font{font}>>>>>>>>",
        stream(f"1 begincodespacerange <0000> <ffff> endcodespacerange 45 beginbfrange\n{ranges}endbfrange"),
    ]
    for lines in pages:
        objects += [f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R>>", stream(page(lines))]
    body = "".join(f"{number} 0 obj\n{content}\nendobj\n" for number, content in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer<</Root 1 0 R>>\n%%EOF".encode()
