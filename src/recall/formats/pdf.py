"""PDF files. Each page stands under a heading, so that no passage crosses into the next."""

import threading
from contextlib import closing

import pypdfium2

from recall import limits
from recall.errors import UnusableFileError
from recall.formats import as_paragraph
from recall.results import PAGE_HEADING
from recall.system.encoding import normalize
from recall.system.escaping import encodable

_HYPHEN_AT_LINE_END = "\ufffe"
_PDFIUM = threading.Lock()  # it is not safe in threads


def to_markdown(data: bytes) -> str:
    try:
        with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as document:
            pages = _pages(document)
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            cause = "is locked with a password; skipped. Save a copy without it."
            raise UnusableFileError(cause) from None
        raise UnusableFileError("is damaged, or is no PDF; skipped. Get a new copy.") from None
    if not any(page.strip() for page in pages):
        raise UnusableFileError(
            "has no text, as is usual for a scan; skipped. "
            "recall does no OCR: add a text layer, as ocrmypdf does."
        )
    return "\n".join(
        f"## {PAGE_HEADING}{number}\n\n{_as_paragraphs(page)}\n"
        for number, page in enumerate(pages, 1)
        if page.strip()
    )


def _pages(document: pypdfium2.PdfDocument) -> list[str]:
    if len(document) > limits.PDF_PAGES:
        raise UnusableFileError(f"has over {limits.PDF_PAGES:,} pages; skipped. Split it.")
    pages = []
    length = 0
    for page in document:
        with closing(page), closing(page.get_textpage()) as text:
            length += text.count_chars()
            if length > limits.FILE_BYTES:
                raise UnusableFileError("holds too much text; skipped. Split it.")
            pages.append(text.get_text_range())
    return pages


def _as_paragraphs(page: str) -> str:
    lines = normalize(encodable(page.replace(_HYPHEN_AT_LINE_END, ""))).strip().split("\n")
    return "\n".join(map(as_paragraph, lines))
