rule verdict:
    """A claim's evidence and verdicts."""
    input:
        audit.inputs("verdict", workflow),
    output:
        f"{audit.results}/claims/{{name}}.json",
    log:
        f"{audit.results}/logs/verdict/{{name}}.log",
    wildcard_constraints:
        name=audit.names("verdict"),
    conda:
        ENVIRONMENT
    threads: audit.each("verdict", "threads")
    resources:
        **audit.resources("verdict"),
    shell:
        "job verdict {wildcards.name:q} {log:q}"


rule table:
    """A row per claim."""
    input:
        audit.inputs("table", workflow),
    output:
        report(f"{audit.results}/{{name}}.csv", caption="../report/table.rst", category="Findings"),
    log:
        f"{audit.results}/logs/table/{{name}}.log",
    wildcard_constraints:
        name=audit.names("table"),
    conda:
        ENVIRONMENT
    threads: audit.each("table", "threads")
    resources:
        **audit.resources("table"),
    shell:
        "job table {wildcards.name:q} {log:q}"
