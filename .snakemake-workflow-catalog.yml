usage:
  mandatory-flags:
    desc: The manifest describes the study; `lrdbench init` writes one to start from.
    flags: --configfile MANIFEST
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
