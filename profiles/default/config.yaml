# Snakemake reads this folder by itself, so a plain `snakemake` needs no flags.
cores: all
rerun-incomplete: true
show-failed-logs: true
scheduler: greedy
quiet: [rules, host]
