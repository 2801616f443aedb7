"""The report on a case, as PDF/A-3b."""

from grainscope.report.content import default_exhibits
from grainscope.report.export import export_report, preview_report
from grainscope.report.plates import PlateCache
from grainscope.report.signing import SigningKey, load_key

__all__ = ["PlateCache", "SigningKey", "default_exhibits", "export_report", "load_key", "preview_report"]
