# @package _global_
# The readings that the 2012 paper leaves open: one sign for a frame or for each bin, and the guard at a = b.
defaults: [si2012, _self_]
utterances: 8
snrs: [10]
methods: [spectral_intersections]
controls: []
optional_metrics: []
mixing: {noises_per_utterance: 1}
method:
  spectral_intersections:
    intersections: [frame, bin]
    smallest_gap: [0.000001, 0.1]
report: {paper: null}
