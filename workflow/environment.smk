"""Build one estimator's conda environment, and note the variables that activating it sets.

This is a workflow of its own, which runs first: an environment's packages are in the keys of its
fits, and so must be known before a study can be planned.
"""


rule activate:
    output:
        config["scratch"] + "/variables",
    conda:
        config["scratch"] + "/environment.yaml"
    shell:
        "env -0 > {output:q}"
