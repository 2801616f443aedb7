"""The report on a case, as PDF/A-3b."""

from grainscope.report.export import export_report, preview_report
from grainscope.report.signing import SigningKey, load_key

__all__ = ["SigningKey", "export_report", "load_key", "preview_report"]
