"""Building write-ups into files."""

from collections.abc import Mapping
from pathlib import Path

from mvreport.errors import checked_call
from mvreport.reporting.files import PathLike, write_files
from mvreport.reporting.writers.outputs import files_for
from mvreport.reporting.writers.record import json_bytes, record_of
from mvreport.reporting.writeups.batch import Batch, Job
from mvreport.reporting.writeups.fingerprints import fingerprint, input_fingerprints, relative_name, seal_of
from mvreport.reporting.writeups.outcome import Outcome


@checked_call
def build(
    *paths: PathLike,
    output: PathLike | None = None,
    data: PathLike | Mapping[str, PathLike] | None = None,
    params: Mapping[str, object] | None = None,
    templates: PathLike | None = None,
    strict: bool = False,
    word: bool = False,
    reference_doc: PathLike | None = None,
) -> Outcome:
    """Build write-ups, or folders of them, as HTML, Markdown and JSON in `built/` beside each source.

    `output` is another folder, or one file whose extension picks the format. `data` and `params` override
    the front matter. False claims, and failed model checks when `strict`, are the outcome's `problems`.
    Bad input raises an error, once the other reports are built.
    """
    batch = Batch(paths, output, data, params or {}, templates, strict)
    return Outcome(list(batch.run(lambda job: write_job(job, word, reference_doc)))).without_mistakes()


def write_job(job: Job, word: bool, reference_doc: PathLike | None) -> None:
    extensions = [".html", ".md", *([".docx"] if word else [])]
    paths = [job.target] if job.single_file else [job.target.with_suffix(each) for each in extensions]
    files: dict[Path, bytes] = {}
    for path in paths:
        files |= files_for(job.document, job.theme, path, reference_doc)
    if not job.single_file:
        record = record_of(job.document)
        record["inputs"] = input_fingerprints(job.outcome.inputs)
        record["outputs"] = {
            relative_name(path, job.target.parent): fingerprint(files[path]) for path in files
        }
        files[job.target] = json_bytes({**record, "seal": seal_of(record)})
        paths.append(job.target)
    write_files(files, [*job.protected, *([Path(reference_doc)] if reference_doc else [])])
    job.outcome.files = paths
