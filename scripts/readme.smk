from tailaudit.base.settings import Settings
from tailaudit.pipeline.workflow import _stop

ONLY_DEFAULT = "the README shows the default config; run `snakemake readme` with no other"
SHIPPED_RESULTS = [
    job.outputs[0]
    for job in (*audit.plan.of("verdict"), *audit.plan.of("analyse"))
    if job.module.startswith("tailaudit.")
]
NOTEBOOKS = [job.outputs[0] for job in audit.plan.of("notebook")]


rule readme:
    """Rewrite the README's findings, ERRATA.md, what is generated in docs/, and the notebooks."""

    # It edits files that are committed, so it declares no output for Snakemake to delete.
    input:
        lambda wildcards: SHIPPED_RESULTS if audit.settings == Settings() else _stop(ONLY_DEFAULT),
        NOTEBOOKS,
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
