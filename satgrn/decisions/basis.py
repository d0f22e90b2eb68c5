"""Which networks an answer rests on."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from satgrn.model import Dynamics
from satgrn.result import Convergence
from satgrn.text import counted
from satgrn.verdict import stopped_text

if TYPE_CHECKING:
    from satgrn.distribution import Draws


class Basis(NamedTuple):
    """If `exact`, these `networks` are all the consistent or given ones. Otherwise they are draws.

    Under `async` dynamics that were `fitted`, a step is the data's typical interval. Under those that were
    `stated`, it visits as many random genes as there are. The run was `cut_short` if a time limit or an
    interrupt left it fewer networks than it would have had.
    """

    over: Literal["plausible", "consistent", "given"]
    networks: int
    exact: bool
    dynamics: Dynamics = "sync"
    convergence: Convergence | None = None
    stated: bool = False
    fewest_proved: bool = True
    cut_short: bool = False
    fitted: bool = False

    @classmethod
    def of(cls, drawn: "Draws") -> "Basis":
        return cls(
            drawn.over,
            len(drawn.networks),
            drawn.exact,
            convergence=drawn.convergence,
            fewest_proved=drawn.fewest_proved,
            cut_short=drawn.cut_short,
        )

    @property
    def proofs_over(self) -> str:
        """The networks that a proof speaks of."""
        return "given" if self.over == "given" else "consistent"

    def following(self, count: int, planned: int) -> "Basis":
        """Return the basis of an answer for which `count` networks were followed to their ends."""
        if count < planned:
            return self._replace(networks=min(self.networks, count), exact=False, cut_short=True)
        return self._replace(networks=min(self.networks, count))

    def json(self) -> dict[str, object]:
        found: dict[str, object] = {"over": self.over, "networks": self.networks, "exact": self.exact}
        if not self.fewest_proved:
            found["fewest_proved"] = False
        if self.cut_short:
            found["cut_short"] = True
        found["dynamics"] = self.dynamics
        if self.over == "plausible":
            found["convergence"] = self.convergence and self.convergence._asdict()
        return found


def basis_text(basis: Basis) -> str:
    """Say which networks an answer rests on, and under which dynamics."""
    dynamics = f"under {basis.dynamics} dynamics"
    if basis.exact:
        text = f"Exact, over all {basis.over} networks ({basis.networks:,}), {dynamics}."
    elif basis.stated and basis.networks == 1:
        text = f"Estimated from random walks of one network, {dynamics}."
    else:
        text = f"Estimated from {counted(basis.networks, 'draw')} of the {basis.over} networks"
        if basis.stated:
            text += f". Each walks at random {dynamics}."
        elif not basis.fitted:
            text += f", {dynamics}."
        else:
            text += f", {dynamics}. Genes switch at their fitted rates, and a step is a typical interval."
    if basis.cut_short:
        text += f"\n{stopped_text(basis.networks, basis.convergence)}"
    return text
