"""A region that a test reports."""

from dataclasses import dataclass

from grainscope.model.outline import Outline


@dataclass(frozen=True, eq=False)
class Finding:
    """A region that passed a detector's threshold."""

    outline: Outline
    trace: str
    """The trace that it rests on, in a few words."""
    statement: str
    """What was observed, as a sentence about "this region"."""
    strength: float
    """The deciding statistic over its threshold: 1 is just enough. It is no probability."""
    layer: str
    """Key of the layer that decided."""
    innocent_causes: tuple[str, ...]
    linked: Outline | None = None
    """The region that this one repeats, or differs from."""
    undecided: bool = False
    """True where the guest cannot be told from the host: the alteration, if any, may be `linked` or the rest."""
    detector: str = ""
    """Set by `analysis`, like `label` and `supported_by`."""
    label: str = ""
    """A, B, C...: findings of different detectors on one region share it."""
    supported_by: tuple[str, ...] = ()
    """Every detector that flagged this region."""

    @property
    def marked(self) -> tuple[Outline, ...]:
        """What goes into the mask: both of two linked regions, if it is not known which is the copy."""
        return (self.outline, self.linked) if self.linked and self.undecided else (self.outline,)
