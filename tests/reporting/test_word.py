import re
import sys
import zipfile

import pytest

import mvreport as mv


@pytest.fixture
def report(folder):
    return mv.report(mv.lm("price ~ house_size", "saratoga.csv"), title="Houses")


def part(path, name):
    with zipfile.ZipFile(path) as archive:
        return archive.read(f"word/{name}.xml").decode()


def test_tables_equations_captions_and_headings_are_native(report):
    report.save("r.docx")
    body, html = part("r.docx", "document"), report.to_html()
    assert body.count("<w:tbl>") == html.count("<table>")
    assert body.count("<w:drawing>") == html.count("<img ")
    assert "<m:oMath>" in body
    assert {"Title", "Heading1", "TableCaption", "ImageCaption"} <= set(
        re.findall(r'pStyle w:val="(\w+)"', body)
    )


def test_a_reference_document_sets_the_style(report):
    report.save("first.docx")
    with zipfile.ZipFile("first.docx") as source, zipfile.ZipFile("house.docx", "w") as house:
        for name in source.namelist():
            house.writestr(name, re.sub(rb'w:ascii="[^"]+"', b'w:ascii="Garamond"', source.read(name)))
    report.save("r.docx", reference_doc="house.docx")
    assert set(re.findall(r'w:ascii="([^"]+)"', part("r.docx", "styles"))) == {"Garamond"}
    with pytest.raises(mv.MvreportError, match="not a Word file"):
        report.save("r.docx", reference_doc="iris.csv")


def test_a_writeup(command, write):
    write("w.md", "# Title\n\nIf $a<b$ then[^1] *so*.\n\n[^1]: A note.\n")
    assert command("build", "w.md", "-o", "w.docx").status == 0
    assert "<m:oMath>" in part("w.docx", "document")
    assert "A note." in part("w.docx", "footnotes")


def test_without_the_extra(report, monkeypatch):
    monkeypatch.setitem(sys.modules, "pypandoc", None)
    with pytest.raises(mv.MvreportError, match=re.escape('pip install ".[word]"')):
        report.save("r.docx")


def test_headings_and_list_marks_survive(command, write):
    write("w.md", "---\ntitle: T\n---\n{% call findings() %}\n- a\n  1. b\n{% endcall %}\n\n# Part\n")
    assert command("build", "w.md", "-o", "w.docx").status == 0
    body = part("w.docx", "document")
    assert re.findall(r'pStyle w:val="(\w+)"', body)[:4] == ["Title", "Findings", "Findings", "Heading1"]
    assert "•\u2002a" in body
    assert "1.\u2002b" in body


def test_only_a_long_table_may_cross_pages(folder):
    for rows, is_long in ((10, False), (45, True)):
        mv.report(mv.read("saratoga.csv").head(rows)).save("r.docx")
        assert ("TableTextLong" in part("r.docx", "document")) == is_long
