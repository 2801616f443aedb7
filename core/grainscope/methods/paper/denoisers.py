"""The denoisers that can make the residual, and how one is written: `tv`, or `wavelet:family=db4,levels=2`.

This module is cheap to import, so that a form or a command line can check a choice before any work starts.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from grainscope.errors import SettingsError


@dataclass(frozen=True)
class Parameter:
    """One setting of a denoiser: one of `choices` if there are any, else a number within `limits`."""

    key: str
    title: str
    default: float | int | str
    choices: tuple[int | str, ...] = ()
    limits: tuple[float, float] = (0.0, 0.0)

    def parse(self, text: str) -> float | int | str:
        if self.choices:
            named = {str(choice): choice for choice in self.choices}
            if text not in named:
                raise SettingsError(f"The denoiser's {self.key} must be one of {', '.join(named)}, not {text!r}.")
            return named[text]
        low, high = self.limits
        try:
            if low <= float(text) <= high:
                return float(text)
        except ValueError:
            pass
        raise SettingsError(f"The denoiser's {self.key} must be a number from {low:g} to {high:g}, not {text!r}.")


@dataclass(frozen=True)
class Choice:
    name: str
    title: str
    description: str
    parameters: tuple[Parameter, ...] = ()


WAVELET_FAMILIES = ("haar", "db4", "db8", "sym4", "sym8", "bior4.4")
WAVELET_LEVELS = (1, 2, 3, 4, 5)
BILATERAL_WINDOWS = (3, 5, 7, 9)
AUTO = "auto"

# The defaults are the winners of the paper's Table 1. Strengths are for pixels scaled to 0..1.
CHOICES = {
    choice.name: choice
    for choice in (
        Choice(
            "tv",
            "Total variation",
            "Chambolle's method: the paper's choice, and the quickest.",
            (Parameter("weight", "Weight", 0.002, limits=(0.0001, 1.0)),),
        ),
        Choice(
            "wavelet",
            "Wavelet",
            "Shrinks wavelet coefficients (BayesShrink).",
            (
                Parameter("family", "Family", "bior4.4", WAVELET_FAMILIES),
                Parameter("levels", "Levels", 1, WAVELET_LEVELS),
                Parameter("sigma", "Noise level", 0.034, limits=(0.0001, 1.0)),
            ),
        ),
        Choice(
            "bilateral",
            "Bilateral",
            "Averages neighbours of like brightness. It is slow on large photos.",
            (
                Parameter("window", "Window", 3, BILATERAL_WINDOWS),
                Parameter("sigma", "Brightness spread", 0.014, limits=(0.0001, 1.0)),
            ),
        ),
        Choice(
            AUTO, "Automatic", "Tries all three on patches of the photo, and takes the best at showing its pattern."
        ),
    )
}


@dataclass(frozen=True)
class Denoiser:
    """A name of `CHOICES` with a value for each of its parameters. `str` of it parses back to the same."""

    name: str
    settings: Mapping[str, Any]

    def __str__(self) -> str:
        written = ",".join(f"{key}={value}" for key, value in self.settings.items())
        return f"{self.name}:{written}" if written else self.name


def parse_denoiser(text: str) -> Denoiser:
    """Read `NAME` or `NAME:KEY=VALUE,...`; a setting that is left out has its default. Raises `SettingsError`."""
    name, _, written = text.lower().replace(" ", "").partition(":")
    if name not in CHOICES:
        raise SettingsError(f"There is no denoiser called {name!r}. Choose from {', '.join(CHOICES)}.")
    parameters = {parameter.key: parameter for parameter in CHOICES[name].parameters}
    settings = {key: parameter.default for key, parameter in parameters.items()}
    for item in filter(None, written.split(",")):
        key, _, value = item.partition("=")
        if key not in parameters:
            known = f"It has {', '.join(parameters)}, written as KEY=VALUE." if parameters else "It has none."
            raise SettingsError(f"The denoiser {name} has no setting called {key!r}. {known}")
        settings[key] = parameters[key].parse(value)
    return Denoiser(name, settings)
