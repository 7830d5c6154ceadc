# @package _global_
# The reading that the 2012 paper leaves open: one sign for a whole frame, or one for each bin.
defaults: [si2012, _self_]
utterances: 16
snrs: [10]
methods: [spectral_intersections]
controls: []
optional_metrics: []
mixing: {noises_per_utterance: 1}
method:
  spectral_intersections:
    intersections: [frame, bin]
report: {paper: null}
