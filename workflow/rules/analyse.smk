rule analyse:
    """A stored result that is not a verdict."""
    input:
        audit.inputs("analyse", workflow),
    output:
        f"{audit.results}/{{name}}",
    log:
        f"{audit.results}/logs/analyse/{{name}}.log",
    wildcard_constraints:
        name=audit.names("analyse"),
    priority: audit.each("analyse", "priority")
    conda:
        ENVIRONMENT
    threads: audit.each("analyse", "threads")
    resources:
        **audit.resources("analyse"),
    shell:
        "job analyse {wildcards.name:q} {log:q} {threads}"
