#!/bin/sh
# Runs the comparison on real data: sh run.sh FOLDER
# It needs BIQUARRY_DATA, and an Rscript that has WGCNA and jsonlite. cNMF and UnPaSt are each
# installed once into an environment of its own.
set -e
here=$(dirname "$0")
for package in cnmf==1.7.1 unpast==0.1.11; do
    environment="$here/.venv/${package%==*}"
    if [ ! -e "$environment/installed" ]; then
        python3 -m venv "$environment"
        "$environment/bin/pip" install -q "$package"
        touch "$environment/installed"
    fi
done
biquarry run "$here/experiment.toml" -o "$1"
