"""A report's problems and findings, for the summary page of a CI run."""

import re

from markupsafe import Markup

from mvreport.reporting.composer import Composer
from mvreport.reporting.document import Callout, Document
from mvreport.reporting.theme import Theme, theme_for
from mvreport.reporting.writers.github import for_github
from mvreport.reporting.writers.markdown import markdown_block
from mvreport.reporting.writeups.outcome import ReportOutcome

_LINK_WITHIN = re.compile(r"\[([^]]+)]\(#[^)]+\)")


def step_summary(report: ReportOutcome, document: Document | None) -> str:
    theme = theme_for()
    title = Markup(document.title) if document else report.source.name
    findings = (
        [Markup(_LINK_WITHIN.sub(r"\1", each)) for each in _findings(document, theme)] if document else []
    )
    summary = theme.macros("markdown/step_summary.md").summary(title, report.problems, findings)
    return for_github(str(summary).strip()) + "\n\n"


def _findings(document: Document, theme: Theme) -> list[str]:
    """Those that the report sets apart, else the built-in findings of its results."""
    shown = [each for each in document.pieces() if isinstance(each, Callout) and each.kind != "failure"]
    if shown:
        return [markdown_block(callout, theme) for callout in shown]
    composer = Composer(theme)
    worded = "\n\n".join(composer.wording(result, "findings") for result in document.results.values())
    return [composer.document("", "", worded, {}, []).body]
