"""Text, Org, PDF and Word files."""

import io
import zipfile

import pytest
from conftest import TOKEN, files_holding, names

from recall import Recall, limits
from recall.formats import pdf as pdf_format

ORG = """#+TITLE: Réunion du café
#+DATE: <2026-03-04 Wed>

* Roof :house:
:PROPERTIES:
:ID: 1234
:END:
Le couvreur vient à Pâques, après les gelées d'été, et la façade sera déjà réparée. The walrus agrees.
** TODO Call the roofer
"""


def pdf(*pages):
    """A PDF with one line of text on each page."""
    kids = " ".join(f"{3 + 2 * number} 0 R" for number in range(len(pages)))
    objects = ["<</Type/Catalog/Pages 2 0 R>>", f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}>>"]
    font = "<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>"
    for text in pages:
        stream = f"BT /F 9 Tf 20 700 Td ({text}) Tj ET"
        page = f"/Parent 2 0 R/MediaBox[0 0 612 792]/Resources{font}/Contents {len(objects) + 2} 0 R"
        objects += [f"<</Type/Page{page}>>", f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream"]
    body = "".join(f"{number} 0 obj\n{each}\nendobj\n" for number, each in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R>>\n%%EOF".encode()


def docx(body):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", f'<document xmlns="{namespace}"><body>{body}</body></document>')
    return packed.getvalue()


def paragraph(*runs, level=None):
    properties = "" if level is None else f'<pPr><outlineLvl val="{level}"/></pPr>'
    return f"<p>{properties}{''.join(f'<r><t>{run}</t></r>' for run in runs)}</p>"


@pytest.fixture
def folder(corpus):
    corpus.config.write_text("sources: [{paths: [notes], types: [md, txt, org, pdf, docx]}]\nmodel: none\n")
    return corpus


def test_other_types_are_counted_until_a_source_asks_for_them(corpus, home):
    corpus.write({"a.pdf": pdf("walrus"), "b.xlsx": b"PK", "c.py": "walrus", "d.txt": "walrus"})
    assert corpus.keyword("walrus") == []
    assert corpus.json("status")["unread"] == {"pdf": 1, "xlsx": 1, "txt": 1}
    config = Recall.init([corpus.notes], home / "new.yaml")
    assert sorted(names(Recall(config).search("walrus", mode="keyword"))) == ["a.pdf", "d.txt"]


def test_a_hit_in_a_pdf_cites_its_page_which_show_takes(folder):
    folder.write({"minutes.pdf": pdf("Date: 4 March 2026", "Nothing here.", "Decision: adopt a walrus.")})
    (hit,) = folder.json("search", "walrus")
    assert (hit["page"], hit["citation"], hit["date"]) == (3, folder.path("minutes.pdf#page=3"), "2026-03-04")
    shown = folder.api.show(hit["citation"]).text
    assert ("walrus" in shown, "Nothing" in shown) == (True, False)
    assert "walrus" in folder.api.show(hit["path"]).text.split("\n")[hit["line"] - 1]
    assert [each.citation for each in folder.api.decisions()] == [hit["citation"]]


def test_a_link_leads_to_the_document_and_not_to_its_namesake(folder):
    folder.write({"a/plan.pdf": pdf("walrus"), "a/plan.md": "seal", "index.md": "See [it](a/plan.pdf)."})
    assert [len(folder.api.backlinks(folder.path(f"a/plan.{each}"))) for each in ("pdf", "md")] == [1, 0]
    assert folder.api.follow("a/plan.pdf", folder.path("index.md"))[0] == folder.path("a/plan.pdf")


def test_extracted_text_is_masked_and_is_not_extracted_again(folder, home, monkeypatch):
    folder.write({"keys.pdf": pdf(f"The walrus has {TOKEN}")})
    folder.api.ingest()
    assert files_holding(home / "data", TOKEN.lower()) == []
    monkeypatch.delattr(pdf_format.pypdfium2, "PdfDocument")
    assert "The walrus has" in folder.api.show("keys.pdf", refresh=False).text
    assert names(folder.search("walrus has", mode="literal")) == ["keys.pdf"]


def test_a_word_file_has_its_title_sections_and_tables_but_not_what_was_deleted(folder):
    rows = (("Task", "Owner"), ("Feed the walrus", "Ana"))
    table = "".join(f"<tr>{''.join(f'<tc>{paragraph(cell)}</tc>' for cell in row)}</tr>" for row in rows)
    deleted = "<p><del><r><t>narwhal</t></r></del></p>"
    blocks = [paragraph("Board", level=0), paragraph("Gang", "way."), deleted, paragraph("Action items", level=1)]
    folder.write({"board.docx": docx(f"{''.join(blocks)}<tbl>{table}</tbl>")})
    assert (folder.keyword("gangway")[0].title, folder.keyword("narwhal")) == ("Board", [])
    assert [(task.text, task.owner) for task in folder.api.tasks()] == [("Feed the walrus", "Ana")]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_org_and_text_files_read_the_same_however_they_were_saved(folder, encoding, newline):
    saved = ORG.replace("\n", newline).encode(encoding)
    folder.write({"a.org": saved, "b.txt": saved})
    hits = {hit.path[-3:]: hit for hit in folder.keyword("Pâques")}
    assert "gelées d'été" in hits["txt"].snippet
    assert (hits["org"].title, hits["org"].date, hits["org"].tags) == ("Réunion du café", "2026-03-04", ["house"])
    assert [(task.text, task.line) for task in folder.api.tasks() if task.path.endswith("org")] == [
        ("Call the roofer", 9)
    ]


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("scan.pdf", lambda: pdf(""), "no OCR"),
        ("broken.pdf", lambda: b"%PDF-1.4 and no more", "damaged"),
        ("long.pdf", lambda: pdf(*["x"] * (limits.PDF_PAGES + 1)), "pages"),
        ("broken.docx", lambda: docx("<p>"), "damaged"),
        ("locked.docx", lambda: b"\xd0\xcf\x11\xe0", "locked"),
        ("bomb.docx", lambda: docx(" " * limits.FILE_BYTES), "limit"),
    ],
)
def test_a_file_that_cannot_be_read_says_why_and_costs_only_itself(folder, name, make, cause):
    folder.write({name: make()})
    report = folder.api.ingest()
    ((path, message),) = report.warnings
    assert (path, cause in message, report.added) == (folder.path(name), True, 3)
