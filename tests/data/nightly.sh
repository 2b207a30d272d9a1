#!/bin/sh
# Adds today's trace to a history, and fails if it is over 5% slower.
set -e
trace2csv --set date="$(date +%F)" --start 200 -o today.tsv "$1"
tavg -c latencyMs -a median,p99 today.tsv >>latency.tsv
tcmp --by date --last 7 --fail-over 5 -o verdicts.tsv latency.tsv
