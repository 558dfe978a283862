rule bound:
    """A claim's bounds, over every step of its experiments."""
    input:
        audit.inputs("bound", workflow),
    output:
        f"{audit.results}/bounds/{{name}}.parquet",
    log:
        f"{audit.results}/logs/bound/{{name}}.log",
    wildcard_constraints:
        name=audit.names("bound"),
    conda:
        ENVIRONMENT
    threads: audit.each("bound", "threads")
    resources:
        **audit.resources("bound"),
    shell:
        "job bound {wildcards.name:q} {log:q}"
