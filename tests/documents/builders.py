"""Builders for small Word and PDF files."""

import io
import zipfile

NAMESPACE = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'


def build_docx(body: str, **parts: str) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, inner in {"document": f"<w:body>{body}</w:body>", **parts}.items():
            archive.writestr(f"word/{name}.xml", f"<w:{name} {NAMESPACE}>{inner}</w:{name}>")
    return buffer.getvalue()


def build_run(text: str) -> str:
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def build_paragraphs(*texts: str) -> str:
    return "".join(f"<w:p>{build_run(text)}</w:p>" for text in texts)


def compile_typst(source: str) -> bytes:
    import typst

    return typst.compile(source.encode(), ignore_system_fonts=True)


def build_pdf(*pages: list[tuple[float, float, str]]) -> bytes:
    """Build a PDF. Each page is a list of (x, y, text), in points from the top left corner."""
    objects = ["<< /Type /Catalog /Pages 2 0 R >>", ""]
    font = "<< /Font << /F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica >> >> >>"
    for lines in pages:
        stream = "\n".join(f"BT /F 10 Tf {x} {792 - y} Td ({text}) Tj ET" for x, y, text in lines)
        objects.append(f"<< /Length {len(stream)} >>\nstream\n{stream}\nendstream")
        objects.append(
            f"<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources {font} "
            f"/Contents {len(objects)} 0 R >>"
        )
    kids = " ".join(f"{number} 0 R" for number in range(4, len(objects) + 1, 2))
    objects[1] = f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} >>"
    body = "".join(f"{index} 0 obj\n{source}\nendobj\n" for index, source in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<< /Root 1 0 R >>\n%%EOF".encode()


def build_hebrew_pdf(*lines: str) -> bytes:
    """Each line is in left-to-right display order, right-aligned in a monospaced font."""
    names = " ".join(f"/uni{code:04X}" for code in range(0x5D0, 0x5EB))
    font = f"/Courier /FirstChar 0 /LastChar 255 /Widths [{'600 ' * 256}] "
    font += f"/Encoding << /Differences [224 {names}] >>"
    escaped = ["".join(f"\\{byte:03o}" for byte in line.encode("cp1255")) for line in lines]
    page = [
        (540 - 6 * len(lines[index]), 200 + 12 * index, text) for index, text in enumerate(escaped)
    ]
    return build_pdf(page).replace(b"/Helvetica", font.encode())
