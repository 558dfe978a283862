import sys

from tailaudit.data.digest import file_digest

# The examples in docs/gallery.md, and the figure of each that it shows.
GALLERY = {
    "strongly_convex_sgd": "strongly_convex_sgd-uniform",
    "self_normalised": "self_normalised-halved",
    "stitched_boundary": "stitched_boundary-fixed-time.deep",
    "ucb1": "ucb1-regret",
    "adam": "adam-regret",
    "heavy_tails": "heavy_tails-plain.deep",
}


def example_stamp(wildcards):
    """Names the code, the config and the study."""
    return f"{audit.plan_path.stem}-{file_digest(ROOT / 'examples' / f'{wildcards.name}.py')}"


def example_study(wildcards):
    """Also has Snakemake redo an example that is not current. A committed picture says nothing."""
    page = Path(audit.results, "examples", f"{wildcards.name}.html")
    stamp = page.with_suffix(".stamp")
    if not (page.exists() and stamp.exists() and stamp.read_text() == example_stamp(wildcards)):
        workflow.dag.forcefiles.add(str(page))
    return str(ROOT / "examples" / f"{wildcards.name}.py")


rule examples:
    """The published results in examples/. They are no part of `all`."""
    input:
        expand(f"{audit.figures}/gallery/{{name}}.png", name=GALLERY),


rule example:
    """One of them, run as a user's study is, in a folder of its own."""
    input:
        example_study,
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
        figure=lambda wildcards: GALLERY[wildcards.name],
        scale=audit.settings.scale,
        seed=audit.settings.seed,
        stamp=example_stamp,
        # It starts Snakemake, which the jobs' conda environment does not hold.
        python=sys.executable,
    shell:
        "{params.python:q} -P -m tailaudit.pipeline.examples {input:q} {output.page:q} {params.figure} "
        "{output.figure:q} {params.scale} {params.seed} {threads} >{log:q} 2>&1; "
        "printf %s {params.stamp} >{output.stamp:q}"
