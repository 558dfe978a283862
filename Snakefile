# Audit every claim with `snakemake all`. docs/architecture.md describes the chain.

from pathlib import Path

from snakemake.logging import logger
from snakemake.settings.types import DeploymentMethod

from tailaudit.pipeline import interrupts
from tailaudit.pipeline.status import condense
from tailaudit.pipeline.workflow import Audit, typed_config

ROOT = Path(workflow.basedir)
ENVIRONMENT = str(ROOT / "envs" / "tailaudit.yaml")


report: "workflow/report/workflow.rst"


if workflow.is_main_process:
    interrupts.end_on_ctrl_c()
audit = Audit(typed_config(workflow.config_settings), leads=workflow.is_main_process)
status = condense(logger, workflow.output_settings) if workflow.is_main_process else None
config.update(audit.settings.model_dump(mode="json"))
OWN_PYTHON = DeploymentMethod.CONDA not in workflow.deployment_settings.deployment_method
shell.prefix(audit.shell_prefix(OWN_PYTHON))


rule all:
    input:
        audit.targets,


include: "workflow/rules/simulate.smk"
include: "workflow/rules/estimate.smk"
include: "workflow/rules/bound.smk"
include: "workflow/rules/audit.smk"
include: "workflow/rules/analyse.smk"
include: "workflow/rules/figure.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/examples.smk"


if (ROOT / "scripts").is_dir():  # An installed package has no README to maintain.

    include: "scripts/readme.smk"


onstart:
    interrupts.tidying.append(workflow.persistence.unlock)
    if not workflow.local_exec:
        interrupts.unwind_on_ctrl_c()
    audit.reserve_outputs(workflow.dag.needrun_jobs())
    shell.prefix(audit.shell_prefix(OWN_PYTHON, warm=True))
    if status:
        status.start()


onsuccess:
    if status:
        status.end()
    audit.print_verdicts()


onerror:
    if status:
        status.end()
    audit.fail()
