# shellcheck shell=bash
# Sourced by the scripts here: each pass, each schedule order, and the passes in a row.

# shellcheck disable=SC2034
pipelines=(
  'regraft-partition'
  'regraft-sink'
  'regraft-sink<clone>'
  'regraft-hoist'
  'regraft-schedule'
  'regraft-schedule<order=memory>'
  'regraft-schedule<order=random;seed=1>'
  'regraft-prune'
  'regraft-deduplicate'
  'regraft-cse'
  'regraft-outline-repeats'
  'regraft-outline<blocks=loops>'
  'regraft-inline,regraft-outline<blocks=random;seed=1>,regraft-deduplicate<similar>,regraft-hoist<preheaders>'
  'regraft-partition<max-ops=4>,regraft-deduplicate,regraft-prune'
)
