#!/bin/sh
# Runs the comparison on real data: sh run.sh FOLDER
# It needs BIQUARRY_DATA, and an Rscript that has WGCNA and jsonlite. cNMF and UnPaSt are each
# installed once into an environment of its own. UnPaSt runs on no Python after 3.11, so
# UNPAST_PYTHON may name one.
set -e
here=$(dirname "$0")

install_once() {
    environment="$here/.venv/${2%==*}"
    if [ ! -e "$environment/installed" ]; then
        "$1" -m venv "$environment"
        "$environment/bin/pip" install -q "$2"
        touch "$environment/installed"
    fi
}

install_once python3 cnmf==1.7.1
install_once "${UNPAST_PYTHON:-python3.11}" unpast==0.1.11
biquarry run "$here/experiment.toml" -o "$1"
