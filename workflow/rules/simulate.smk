rule simulate:
    """One shard of runs of one experiment."""
    input:
        audit.inputs("simulate", workflow),
    output:
        f"{audit.results}/runs/{{name}}.parquet",
    log:
        f"{audit.results}/logs/simulate/{{name}}.log",
    wildcard_constraints:
        name=audit.names("simulate"),
    priority: audit.each("simulate", "priority")
    conda:
        ENVIRONMENT
    threads: audit.each("simulate", "threads")
    resources:
        **audit.resources("simulate"),
    shell:
        "job simulate {wildcards.name:q} {log:q} {threads}"
