#!/usr/bin/env bash
# usage: plot.sh POINTS OUT.svg. Draws what `regraft-bench --curves` printed, a panel for each work and axis.
set -euo pipefail

points=${1:?usage: plot.sh POINTS OUT.svg} picture=${2:?usage: plot.sh POINTS OUT.svg}

panels() {
  local work axis peer
  cut -f 1-3 "$points" | uniq | while IFS=$'\t' read -r work axis peer; do
    echo "\$points << END"
    grep -F "$work"$'\t'"$axis"$'\t' "$points" | cut -f 4-
    echo END
    echo "set title '$work'; set xlabel '$axis'"
    # Room above the curves for the key.
    echo "stats [*:*][*:*] \$points using (log10(\$2)):(log10(\$3)) nooutput"
    echo "low = floor(STATS_min_x); high = STATS_max_y + 0.35 * (STATS_max_y - low)"
    echo "plot [][10**low:10**high] \$points using 1:3 linestyle 1 title '$peer', '' using 1:2 linestyle 2 title 'regraft'"
  done
}

gnuplot <<END
set terminal svg size 960,580 font 'sans-serif,12' background 'white' noenhanced
set output '$picture'
set multiplot layout 2,3
set logscale xy
set format x '%.0s%c'
set format y '%g'
set ylabel 'milliseconds'
set autoscale xfix
set border 3
set tics nomirror scale 0.6,0
set grid linetype 1 linecolor '#e4e4e4'
set key top left Left reverse samplen 1.5
set style data linespoints
set style line 1 linecolor '#d55e00' linewidth 2 pointtype 5 pointsize 0.5
set style line 2 linecolor '#0072b2' linewidth 2 pointtype 7 pointsize 0.5
$(panels)
unset multiplot
END
