rule estimate:
    """An experiment's quantiles, their limits and its fitted rates."""
    input:
        audit.inputs("estimate", workflow),
    output:
        f"{audit.results}/tails/{{name}}.parquet",
    log:
        f"{audit.results}/logs/estimate/{{name}}.log",
    wildcard_constraints:
        name=audit.names("estimate"),
    conda:
        ENVIRONMENT
    threads: audit.each("estimate", "threads")
    resources:
        **audit.resources("estimate"),
    shell:
        "job estimate {wildcards.name:q} {log:q}"
