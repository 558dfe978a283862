import sys

from tailaudit.pipeline import examples as gallery

# The examples in docs/gallery.md, and the figure of each that it shows.
GALLERY = {
    "strongly_convex_sgd": "strongly_convex_sgd-uniform",
    "self_normalised": "self_normalised-halved",
    "stitched_boundary": "stitched_boundary-fixed-time.deep",
    "ucb1": "ucb1-regret",
    "dkw": "dkw-massart",
    "elimination": "elimination-rounds",
    "adam": "adam-regret",
    "heavy_tails": "heavy_tails-plain.deep",
    "momentum": "momentum-each",
    "quantile": "quantile-uniform",
}
# A study of lemmas alone has no figure.
OF_LEMMAS = ["schedule_free"]


rule examples:
    """The studies in examples/. They are no part of `all`."""
    input:
        expand(f"{audit.figures}/gallery/{{name}}.png", name=GALLERY),
        expand(f"{audit.results}/examples/{{name}}.html", name=OF_LEMMAS),


rule example:
    """One of them, run as a user's study or paper is, in a folder of its own."""
    input:
        lambda wildcards: gallery.study(wildcards.name, audit, workflow),
    output:
        page=f"{audit.results}/examples/{{name}}.html",
        stamp=f"{audit.results}/examples/{{name}}.stamp",
        figure=update(f"{audit.figures}/gallery/{{name}}.png"),
    log:
        f"{audit.results}/logs/examples/{{name}}.log",
    wildcard_constraints:
        name="|".join(GALLERY),
    conda:
        ENVIRONMENT
    threads: 2
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        figure=lambda wildcards: GALLERY.get(wildcards.name, []),
        png=lambda wildcards, output: output.get("figure", []),
        scale=audit.settings.scale,
        seed=audit.settings.seed,
        stamp=lambda wildcards: gallery.stamp(wildcards.name, audit),
        # It starts Snakemake, which the jobs' conda environment does not hold.
        python=sys.executable,
    shell:
        "{params.python:q} -P -m tailaudit.pipeline.examples {output.page:q} {params.scale} "
        "{params.seed} {threads} {params.figure} {params.png:q} >{log:q} 2>&1; "
        "printf %s {params.stamp} >{output.stamp:q}"


use rule example as example_of_lemmas with:
    output:
        page=f"{audit.results}/examples/{{name}}.html",
        stamp=f"{audit.results}/examples/{{name}}.stamp",
    wildcard_constraints:
        name="|".join(OF_LEMMAS),
