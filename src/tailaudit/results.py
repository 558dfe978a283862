"""Public: storing results that are not verdicts, and reading what jobs have stored."""

from tailaudit.audit.analysis import Analysis
from tailaudit.audit.result import ClaimResult, claim_path
from tailaudit.base.storage import read_json, write_json
from tailaudit.report.terminal import columns
from tailaudit.tails.quantiles import read_tails
