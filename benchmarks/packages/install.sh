#!/usr/bin/env bash
# Install the outside packages of the leaderboard under the folder given, in two environments,
# since whittlehurst needs NumPy 1. R's two come from Debian: r-cran-fracdiff and r-cran-pracma.
set -euo pipefail
folder=${1:?usage: install.sh FOLDER}

environment() {
    python3 -m venv "$folder/$1"
    "$folder/$1/bin/pip" install --quiet --no-compile "${@:2}"
}

# nolds 0.6.3 fails at import, and 0.6.2 needs pkg_resources.
environment numpy2 nolds==0.6.2 'setuptools<80' hurst==0.0.5 antropy==0.2.3 neurokit2==0.3.0 \
    fathon==1.4.0 MFDFA==0.4.3 pyelw==1.0.2
environment numpy1 whittlehurst==1.4 numpy==1.26.4
Rscript -e 'library(fracdiff); library(pracma)'
