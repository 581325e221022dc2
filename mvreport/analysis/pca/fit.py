"""The `pca` function: its options, checked and turned into a result."""

from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import Any

from mvreport.analysis.columns import complete_rows, find_columns, is_number
from mvreport.analysis.pca.decomposition import decompose
from mvreport.analysis.pca.result import PCA
from mvreport.analysis.pca.rotation import ROTATIONS
from mvreport.analysis.pca.rules import choose
from mvreport.analysis.pca.selection import Selection, select
from mvreport.analysis.result import Origin
from mvreport.errors import (
    MvreportError,
    checked_call,
    find_name,
    listed,
    quoted,
    require_choice,
    require_share,
)
from mvreport.progress import stage
from mvreport.reading import as_frame, require_clear


@checked_call
def pca(
    data: Any,
    columns: str | Iterable[str] | None = None,
    *,
    scale: bool = True,
    components: int | float | str | None = None,
    rotation: str | None = None,
    names: str | Sequence[str] | Mapping[str, str] | None = None,
    labels: str | None = None,
    group: str | None = None,
    supplementary_columns: str | Iterable[str] = (),
    supplementary_rows: Any = None,
    threshold: float = 0.8,
    level: float = 0.95,
    seed: int = 0,
) -> PCA:
    """Principal component analysis.

    Args:
        data: A path or a table. Rows with a missing value in an analysed column are left out.
        columns: The variables. By default the numeric columns, less any row counter.
        scale: Standardise the variables (a correlation PCA), or only centre them (covariance).
        components: How many to keep: a count, a share of variance such as 0.9, or a rule: "kaiser",
            "elbow", "variance" or "parallel". By default "kaiser", or "variance" if not scaled.
        rotation: "varimax" or "promax", applied to the kept components.
        names: For the kept components in order, or as `{"PC2": "Safety"}`. With a rotation they
            name the rotated components.
        labels: The column that names the rows. By default the first column of unique text.
        group: A category that colours the score plot and gets η² for each component.
        supplementary_columns: Numbers or categories to set against the axes without shaping them.
        supplementary_rows: Rows to project without shaping the axes: labels, or true/false for each row.
        threshold: The share of variance that the "variance" rule asks for.
        level: Of the bootstrap intervals, the ellipses and the outlier limits.
        seed: For parallel analysis and the bootstrap.
    """
    require_choice("scale", scale, (True, False))
    if rotation is not None:
        require_choice("rotation", rotation, ROTATIONS)
    require_share("threshold", threshold)
    require_share("level", level)
    if isinstance(seed, bool) or not isinstance(seed, Integral) or seed < 0:
        raise MvreportError(f"seed must be a whole number from 0, not {quoted(seed)}.")

    frame = as_frame(data)
    labels, group = (None if name is None else find_name(name, frame.columns) for name in (labels, group))
    extra = find_columns(frame, () if supplementary_columns is None else supplementary_columns)
    reserved = list(dict.fromkeys(name for name in (labels, group, *extra) if name is not None))
    with stage("Finding the principal components"):
        selection = select(frame, columns, reserved, labels, supplementary_rows)
        _check_apart(selection, group, extra)
        axes = decompose(selection.values, bool(scale))
    if components is None:
        components = "kaiser" if scale else "variance"
    criteria, rule, kept = choose(axes, components, threshold, int(seed))

    plain = [f"PC{at + 1}" for at in range(len(axes.eigenvalues))]
    rotated = [f"RC{at + 1}" for at in range(kept if rotation else 0)]
    _rename(rotated or plain, kept, names)
    return PCA(
        origin=Origin.of(frame, axes.n + len(selection.supplementary), selection.missing),
        selection=selection,
        decomposition=axes,
        criteria=criteria,
        rule=rule,
        kept=kept,
        names=tuple(plain),
        rotation=rotation,
        rotated_names=tuple(rotated),
        group=group,
        supplementary_columns=tuple(extra),
        level=level,
        seed=int(seed),
    )


def _check_apart(selection: Selection, group: str | None, extra: Sequence[str]) -> None:
    if both := [name for name in extra if name in selection.variables]:
        raise MvreportError(f"{listed(both)} cannot be in both columns and supplementary_columns.")
    for name in [group, *extra] if group else extra:
        column = selection.frame[name]
        if column.iloc[selection.active].isna().all():
            raise MvreportError(f"Column {quoted(name)} has no value in any of the rows analysed.")
        if is_number(column):
            complete_rows(selection.frame, [name])
        else:
            require_clear(selection.frame, name)


def _rename(current: list[str], kept: int, names: str | Sequence[str] | Mapping[str, str] | None) -> None:
    if isinstance(names, Mapping):
        known = current[:kept]
        for old, new in names.items():
            current[known.index(find_name(old, known, "kept component"))] = str(new)
    elif names is not None:
        given = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
        if len(given) > kept:
            raise MvreportError(
                f"names has {len(given)} names, but the components kept number {kept}. "
                f"Give fewer names, or components={len(given)}."
            )
        current[: len(given)] = map(str, given)
    if len(set(current)) < len(current) or not all(name.strip() for name in current):
        raise MvreportError(f"names must be distinct and not blank, but gives {listed(current)}.")
