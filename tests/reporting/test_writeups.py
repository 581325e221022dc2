import json
import os

import pytest
from pages import Page

import mvreport as mv

HEAD = "---\ntitle: Houses\ndata: saratoga.csv\n---\n{% set fit = lm('price ~ house_size', data) %}\n"


@pytest.fixture
def built(write, folder):
    def built(text, **options):
        mv.build(write("w.md", text), **options)
        return Page((folder / "built/w.html").read_text("utf-8"))

    return built


def test_front_matter_is_text_as_typed(built):
    page = built("---\ntitle: 1.10\nauthor: no\ndate: 2026-03-04\n---\nText.")
    assert "1.10" in page.text
    assert "no · 2026-03-04" in page.text


def test_no_date_unless_written(built):
    assert "·" not in built("---\ntitle: T\nauthor: A team\n---\nText.").text


def test_filters_write_numbers_as_tables_do(built):
    page = built(
        "{{ -0.000173 }} {{ 0.9032 | percent }} {{ 1e-9 | p_clause }} {{ 1 | interval(2) }} {{ ['a', 'b'] }}"
    )
    assert "−0.000173 90.3% p < 0.001 1.000 to 2.000 a and b" in page.text


def test_maths_is_typeset_and_prices_are_not(built):
    page = built("From $5 to $10, with $x^2$.\n\n$$\ny = \\frac{a}{b}\n$$\n")
    assert "From $5 to $10" in page.text
    assert page.tags.count("math") == 2
    assert {"msup", "mfrac"} <= set(page.tags)


def test_a_number_with_thousands_stays_whole_in_maths(built):
    tags = built("${{ 'price' | tex }} = {{ 1960.96 | tex }}$").tags
    assert [tag for tag in tags if tag in ("mi", "mo", "mn", "mtext")] == ["mi", "mo", "mn"]


def test_slices_of_rows_and_columns(built):
    assert "Sum 7." in built("Sum {{ np.arange(6).reshape(3, 2)[1:, 0].sum() + 1 }}.").text


def test_exhibits_are_numbered_and_can_be_cited_before_they_appear(built):
    page = built(
        HEAD
        + "See {{ ref('rows') }}, {{ ref(fit, 'coefficients') }} and {{ ref('own') }}.\n"
        + "{{ show(fit, 'coefficients', caption='Mine') }}"
        + "{{ show(data.head(), caption='Rows', id='rows') }}\n"
        + "{% set canvas = figure() %}{% do canvas.add_subplot().plot([1, 2]) %}\n"
        + "{{ show(canvas, caption='Line', id='own') }}"
    )
    for words in ("See Table 2, Table 1 and Figure 1.", "Table 1. Mine", "Table 2. Rows", "Figure 1. Line"):
        assert words in page.text


def test_a_whole_section_nests_under_its_heading(built, folder):
    built(HEAD + "## The model\n\n{{ show(fit) }}")
    assert "\n### Findings\n" in (folder / "built/w.md").read_text("utf-8")


def test_several_tables_with_options_labels_and_units(built, write):
    write("eu.csv", "x;y\n1,500;2\n2,250;3\n3,125;9\n4,000;8\n")
    page = built(
        """
        ---
        data:
          flowers: iris.csv
          eu: {path: eu.csv, decimal: ","}
        labels: {x: Depth}
        units: {x: fathoms}
        ---
        {{ flowers | length }} and {{ eu.x.sum() }}. {{ show(lm("y ~ x", eu)) }}
        """
    )
    assert "150 and 10.875." in page.text
    assert "Depth" in page.text
    assert "fathoms" in page.text


def test_parameters_and_data_can_be_overridden(command, write, folder):
    write(
        "w.md",
        "---\ndata: iris.csv\nparams: {k: 2, who: all}\n---\n"
        "{{ (data | length) * params.k }} {{ params.who }}",
    )
    assert (
        command("build", "w.md", "--data", "saratoga.csv", "--param", "k=3", "--param", "who=007").status == 0
    )
    assert "141 007" in (folder / "built/w.md").read_text("utf-8")
    assert 'no parameter "kk". Did you mean "k"?' in command("build", "w.md", "--param", "kk=3").err
    assert 'must be like "2"' in command("build", "w.md", "--param", "k=two").err


def test_paths_are_relative_to_the_writeup(write, folder):
    write("deep/_part.md", "{{ read('../saratoga.csv') | length }} houses")
    path = write("deep/w.md", "---\ndata: ../iris.csv\n---\n{{ data | length }}, {% include '_part.md' %}")
    os.chdir(folder.parent)
    mv.build(path.parent)
    for file in (folder / "deep/built").iterdir():
        assert str(folder) not in file.read_text("utf-8")
    assert "150, 47 houses" in (folder / "deep/built/w.md").read_text("utf-8")


def test_a_writeup_saved_on_windows(folder):
    (folder / "w.md").write_bytes(
        b"\xef\xbb\xbf---\r\ntitle: T\r\ndata: iris.csv\r\n---\r\n{{ data | length }}\r\n"
    )
    mv.build("w.md")
    assert (folder / "built/w.md").read_text("utf-8").startswith("# T\n\n150\n")


def test_a_false_claim_marks_the_report_and_fails(command, write, folder):
    write(
        "w.md", HEAD + "{{ expect(true, 'fine') }}\nText.{{ expect(fit.statistics.r2 > 1, 'a perfect fit') }}"
    )
    run = command("build", "w.md")
    assert (run.status, run.err) == (1, "w.md:7: The data do not support the claim: a perfect fit\n")
    page = Page((folder / "built/w.html").read_text("utf-8"))
    assert "mark" in page.tags
    assert "The data no longer support 1 claim" in page.text
    claims = json.loads((folder / "built/w.json").read_bytes())["claims"]
    assert [(each["holds"], each["line"]) for each in claims] == [(True, 6), (False, 7)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{{ fitt }}", 'Did you mean "fit"'),
        ("{{ show(fitt) }}", 'Did you mean "fit"'),
        ("{{ fit.statistics.aicc }}", 'Did you mean "aic"'),
        ("{{ fit.coefficients.estimate['house_sizes'] }}", 'Did you mean "house_size"'),
        ("{{ fit.coefficients.estimate['mean'] }}", 'no row "mean"'),
        ("{{ data['pricee'].mean() }}", 'Did you mean "price"'),
        ("{{ show(fit, 'coeficients') }}", 'Did you mean "coefficients"'),
        ("{{ lm('price ~ house_sise', data) }}", 'Did you mean "house_size"'),
        ("{{ lm('price ~ house_size', data, levl=0.9) }}", 'Did you mean "level"'),
        ("{{ 1 | percnt }}", 'Did you mean "percent"'),
        ("{{ fitt | number }}", 'Did you mean "fit"'),
        ("{{ [fitt] }}", 'Did you mean "fit"'),
        ("{{ 'a' ~ fitt }}", 'Did you mean "fit"'),
        ("{{ fit | estimate('house_sizes') }}", '"house_size"'),
        ("{{ none }}", "no value to print"),
        ("{{ fit }}", "use show()"),
        ("{{ data.price.mean }}", "Call it"),
        ("{{ expect(data.price > 0, 'x') }}", ".all() or .any()"),
        ("{{ ref('nothing') }}", "no exhibit with the id"),
        ("{{ ref(fit, 'coefficients') }}", "no shown exhibit"),
        ("{{ 1 + }}", "Bad Jinja"),
        ("{% for x in data %}", "Bad Jinja"),
        ("{{ 1 / 0 }}", "ZeroDivisionError"),
        ("![a](https://example.org/a.png)", "is not a file here"),
        ('<img src="https://example.org/a.png">', "is not a file here"),
        ("![a](iris.csv)", "is not an image"),
        ("{{ data[['price', 'lot_sise']] }}", 'no column "lot_sise"'),
        ("{{ data[(data.price > 1) & (data.price < 9)] }}", "data.query("),
        ("{{ data.price.map(lambda x: x) }}", "no lambda"),
        ("{{ [x for x in data] }}", "no comprehensions"),
        ("{% set data['x'] = 1 %}", "data.assign("),
        ("{{ data.groupby('price') }}", "cannot stand in a sentence"),
        ("{{ fit.statistics }}", "cannot stand in a sentence"),
        ("{{ expect(true) }}", "expect(): missing"),
        (r"$\left\{#1\right\}$", "put a space"),
        (r"$\alhpa = {{ 1 }}$", r"unknown command, \alhpa"),
        (r"$\frac{a$", "do not pair up"),
    ],
)
def test_a_mistake_has_its_line_and_the_nearest_name(command, write, folder, text, message):
    write("w.md", f"{HEAD}\n{text}")
    run = command("build", "w.md")
    assert run.status == 2
    assert run.err.startswith("w.md:7: ")
    assert message in run.err
    assert not (folder / "built").exists()


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("titel: x", 'Did you mean "title"'),
        ("title: a: b", "Put text that holds a colon in quotes"),
        ("data: irs.csv", "iris.csv"),
        ("data: {path: iris.csv, shet: 1}", 'Did you mean "sheet"'),
        ("author: again", "given twice"),
    ],
)
def test_a_mistake_in_the_front_matter(command, write, line, message):
    write("w.md", f"---\nauthor: A team\n{line}\n---\nText")
    run = command("build", "w.md")
    assert (run.status, run.err[:8]) == (2, "w.md:3: ")
    assert message in run.err


def test_templates_replace_the_stylesheet_and_the_wording(write, folder):
    write("house/html/style.css", "body { color: teal }")
    write(
        "house/reports/regression/captions.md", "{% macro coefficients(table) %}caption: Ours{% endmacro %}"
    )
    mv.build(write("w.md", HEAD + "{{ show(fit, 'coefficients') }}"), templates="house")
    html = (folder / "built/w.html").read_text("utf-8")
    assert "color: teal" in html
    assert "Table 1. Ours" in Page(html).text


def test_a_misplaced_template_is_not_ignored(write):
    write("house/style.css", "")
    with pytest.raises(mv.MvreportError, match=r"html/style\.css"):
        mv.build(write("w.md", "Text"), templates="house")


def test_short_numbers_are_neither_padded_nor_rounded_again(built):
    assert (
        "168 42.1 0.12346 0.333"
        in built("{{ 168.0 }} {{ 42.13 | round(1) }} {{ round(0.123456, 5) }} {{ 1 / 3 }}").text
    )


def test_python_habits_that_work(built):
    text = (
        "{{ len(data) }} {% for a, b in zip([1], [2]) %}{{ max(a, b) }}{% endfor %} {{ 'ab' | map('upper') }}"
    )
    assert "47 2 A and B" in built(HEAD + text).text


def test_a_value_in_code_has_no_backslashes_and_cannot_break_out(built):
    page = built(
        HEAD + "`{{ fit.formula }}` {{ '*a*' }}\n\n```r\n{{ 'x[1] * 2' }}\n```\n\n`{{ '`<script>' }}`"
    )
    assert "price ~ house_size *a*" in page.text
    assert "x[1] * 2" in page.text
    assert not {"script", "em"} & set(page.tags)


def test_top_level_headings_go_under_the_title(built, folder):
    page = built(HEAD + "# One\n\n## Two\n\n```sh\n# a comment\n```\n\n{{ show(fit) }}")
    assert page.tags.count("h1") == 1
    text = (folder / "built/w.md").read_text("utf-8")
    assert {"## One", "### Two", "# a comment", "#### Findings"} <= set(text.splitlines())


def test_aligned_maths_is_a_table(built):
    page = built("$$\n\\begin{aligned} a &= b \\\\ c &= \\text{5\\%} \\end{aligned}\n$$")
    assert page.tags.count("mtr") == 2
    assert not {"&", "\\"} & set(page.text)


def test_images_go_with_every_output(built, write, folder):
    write("a b.svg", "<svg xmlns='http://www.w3.org/2000/svg'/>")
    page = built('![one](<a b.svg>) <img width=30 src="a b.svg">')
    assert [image["src"][:19] for image in page.images] == ["data:image/svg+xml;"] * 2
    assert (folder / "built/w.md").read_text("utf-8").count("w_figures/image-") == 2


def test_labels_reach_merged_and_summarised_tables(built):
    page = built(
        """
        ---
        data: iris.csv
        labels: {PetalLength: Reach}
        units: {petal_length: cm}
        ---
        {% set codes = pd.DataFrame({"species": data.species.unique(), "code": [1, 5, 2]}) %}
        {{ show(lm("code ~ petal_length", data.merge(codes)), "coefficients") }}
        {{ show(data.groupby("species").petal_length.count()) }}
        """
    )
    assert "petal_length" not in page.text
    assert page.text.count("Reach (cm)") == 1
