"""The options of a regression, checked against each other before any data is touched."""

from dataclasses import dataclass

from mvreport.analysis.regression.solving.family import LINKS
from mvreport.errors import MvreportError, quoted, require_choice, require_share

ROBUST_TYPES = ("HC0", "HC1", "HC2", "HC3")
_ROLES = ("trials", "exposure", "frequency_weights", "precision_weights", "cluster")


@dataclass(frozen=True)
class Settings:
    family: str
    link: str
    level: float = 0.95
    ci: str | None = None
    event: object = None
    reference: object = None
    se: str | None = None
    cluster: str | None = None
    trials: str | None = None
    exposure: str | None = None
    frequency_weights: str | None = None
    precision_weights: str | None = None
    firth: bool | None = None
    seed: int = 0

    @property
    def roles(self) -> dict[str, str]:
        """The columns that options name."""
        return {role: getattr(self, role) for role in _ROLES if getattr(self, role) is not None}

    @property
    def robust(self) -> bool:
        return self.se is not None or self.cluster is not None

    def __post_init__(self) -> None:
        require_choice("family", self.family, LINKS)
        require_choice(f"link for the {self.family} family", self.link, LINKS[self.family])
        require_share("level", self.level)
        for option, allowed in (("ci", ("profile", "wald")), ("se", ROBUST_TYPES), ("firth", (True, False))):
            if getattr(self, option) is not None:
                require_choice(option, getattr(self, option), allowed)
        if isinstance(self.seed, bool) or not isinstance(self.seed, int) or self.seed < 0:
            raise MvreportError(f"seed must be a whole number from zero up, not {quoted(self.seed)}.")
        for role, name in self.roles.items():
            if not isinstance(name, str | int):
                raise MvreportError(f"{role} must be the name of a column, not a {type(name).__name__}.")
        clashes = {
            "trials applies to the binomial family only.": self.trials and self.family != "binomial",
            "exposure needs the log or cloglog link.": self.exposure and self.link not in ("log", "cloglog"),
            "firth applies to a binomial model with the logit link only.": self.firth
            and self.link != "logit",
            "firth cannot be combined with se or cluster.": self.firth and self.robust,
            'ci="profile" cannot be combined with se or cluster, which give Wald intervals.': (
                self.ci == "profile" and self.robust
            ),
            "Clustered errors are of type HC1: leave se out.": self.cluster and self.se not in (None, "HC1"),
        }
        for message, clash in clashes.items():
            if clash:
                raise MvreportError(message)
