# One SLURM job for each job of the workflow: snakemake all --workflow-profile slurm
# The rules declare their own threads, memory and run time. docs/running.md has the rest.
executor: slurm
jobs: 200
max-threads: 4 # small jobs start sooner, and there are many shards
retries: 1 # with twice the memory and time
keep-going: true
latency-wait: 60
rerun-incomplete: true
scheduler: greedy
quiet: [rules, host]
# Works without SLURM's accounting, where sacct would never report a failed job.
slurm-status-command: squeue
