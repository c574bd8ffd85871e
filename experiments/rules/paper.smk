# Turns one source of records into figures, tables, number macros and the PDF.

SHARED = ["data/quoted.jsonl", *sorted(Path("figures").glob("*.py"))]


def records(wildcards):
    folder = "data/reference" if wildcards.source == "reference" else "data/runs/{source}"
    return f"{folder}/{{study}}.jsonl"


rule draw:
    input:
        SHARED,
        "figures/studies/{study}.py",
        records=records,
    output:
        "data/runs/{source}/paper/{study}-{figure}.pdf",
    shell:
        "{PYTHON:q} -m figures figure {wildcards.study} {wildcards.figure} {input.records} {output}"


rule tabulate:
    input:
        SHARED,
        "figures/studies/{study}.py",
        records=records,
    output:
        "data/runs/{source}/paper/{study}-results.tex",
    shell:
        "{PYTHON:q} -m figures results {wildcards.study} {input.records} {output}"


rule typeset:
    input:
        sorted(Path("paper").glob("**/*.tex")),
        "paper/references.bib",
        expand("data/runs/{{source}}/paper/{study}-results.tex", study=STUDIES),
        [
            f"data/runs/{{source}}/paper/{study}-{figure}.pdf"
            for study in STUDIES
            for figure in STUDIES[study]["quick"]["figures"]
        ],
    output:
        "data/runs/{source}/paper/paper.pdf",
    log:
        "data/runs/{source}/paper/latexmk.log",
    shell:
        # The output folder is on TeX's search path, and -Werror fails on an undefined reference.
        "latexmk -pdf -g -cd -Werror -halt-on-error -interaction=nonstopmode"
        " -outdir=../data/runs/{wildcards.source}/paper paper/paper.tex > {log} 2>&1"


rule publish:
    input:
        f"data/runs/{SOURCE}/paper/paper.pdf",
    output:
        "paper/paper.pdf",
    shell:
        "cp {input} {output}"
