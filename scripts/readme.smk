import sys

from tailaudit.base.errors import BAD_INPUT
from tailaudit.base.settings import Settings


def shown_results(wildcards):
    """Those of the shipped papers."""
    if audit.settings != Settings():
        advice = "run `snakemake readme` with no other"
        print(f"tailaudit: the README shows the default config; {advice}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    jobs = (*audit.plan.of("verdict"), *audit.plan.of("analyse"))
    return [job.outputs[0] for job in jobs if job.module.startswith("tailaudit.")]


rule readme:
    """Rewrite the README's findings, docs/findings.json and the generated blocks in docs/."""

    # It edits files that are committed, so it declares no output for Snakemake to delete.
    input:
        shown_results,
    log:
        f"{audit.results}/logs/readme.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=1000,
        runtime=20,
    params:
        script=ROOT / "scripts" / "readme.py",
    shell:
        "our_python {params.script:q} {input:q} 2>&1 | tee {log:q}"
