rule report_page:
    """One page with the findings and all the evidence, which opens offline."""
    input:
        audit.inputs("report", workflow),
    output:
        report(f"{audit.results}/{{name}}.html", caption="../report/page.rst", category="Findings"),
    log:
        f"{audit.results}/logs/report/{{name}}.log",
    wildcard_constraints:
        name=audit.names("report"),
    conda:
        ENVIRONMENT
    threads: audit.each("report", "threads")
    resources:
        **audit.resources("report"),
    shell:
        "job report {wildcards.name:q} {log:q}"


rule errata:
    """What stands and what fails, for the authors, in Markdown and LaTeX."""
    input:
        audit.inputs("errata", workflow),
    output:
        multiext(f"{audit.results}/{{name}}", ".md", ".tex"),
    log:
        f"{audit.results}/logs/errata/{{name}}.log",
    wildcard_constraints:
        name=audit.names("errata"),
    conda:
        ENVIRONMENT
    threads: audit.each("errata", "threads")
    resources:
        **audit.resources("errata"),
    shell:
        "job errata {wildcards.name:q} {log:q}"


rule notebook:
    """A notebook with its outputs."""
    input:
        audit.inputs("notebook", workflow),
    output:
        f"{audit.results}/notebooks/{{name}}.ipynb",
    log:
        f"{audit.results}/logs/notebook/{{name}}.log",
    wildcard_constraints:
        name=audit.names("notebook"),
    conda:
        ENVIRONMENT
    threads: audit.each("notebook", "threads")
    resources:
        **audit.resources("notebook"),
    shell:
        "job notebook {wildcards.name:q} {log:q}"


rule studies:
    """Only the files in studies/, each with a report of its own."""
    input:
        lambda wildcards: audit.study_targets(),


if audit.mistakes:

    rule mistake:
        """Stops a run that asks for a file which needs a study with a mistake."""
        input:
            lambda wildcards: audit.refuse(wildcards.file),
        output:
            "{file}",
        wildcard_constraints:
            file=audit.unplanned(),
