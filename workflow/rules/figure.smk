rule figure:
    """A figure, with the same bytes on every run. `update` lets the job see the earlier PNG."""
    input:
        audit.inputs("figure", workflow),
    output:
        report(
            update(f"{audit.figures}/{{name}}.png"),
            caption="../report/figure.rst",
            category="Figures",
            labels={"figure": "{name}"},
        ),
        f"{audit.figures}/{{name}}.pdf",
    log:
        f"{audit.results}/logs/figure/{{name}}.log",
    wildcard_constraints:
        name=audit.names("figure"),
    conda:
        ENVIRONMENT
    threads: audit.each("figure", "threads")
    resources:
        **audit.resources("figure"),
    params:
        caption=audit.caption,
    shell:
        "job figure {wildcards.name:q} {log:q}"


rule timing_figure:
    """The benchmark that draws a figure. It shows timings, so it is built only on request."""
    output:
        png=f"{audit.results}/timings/kernel-pca-time.png",
        pdf=f"{audit.results}/timings/kernel-pca-time.pdf",
    log:
        f"{audit.results}/logs/figure/kernel-pca-time.log",
    conda:
        ENVIRONMENT
    threads: 1
    resources:
        mem_mb=2000,
        runtime=60,
    params:
        script=str(ROOT / "benchmarks" / "kernel_pca_time.py"),
        scale=audit.settings.scale,
        seed=audit.settings.seed,
    shell:
        "our_python {params.script:q} {output.png:q} {params.scale} {params.seed} 2>{log:q}"
