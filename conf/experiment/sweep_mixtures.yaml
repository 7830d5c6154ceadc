# @package _global_
# The sizes of the speech and noise models, for the three GMM methods on the 2012 protocol.
defaults: [si2012, _self_]
utterances: 16
snrs: [10]
controls: []
optional_metrics: []
mixing: {noises_per_utterance: 1}
method:
  max: &grid
    speech_components: [12, 50, 200]
    noise_components: [1, 2, 8, 32]
  spectral_intersections: *grid
  algonquin: *grid
report: {paper: null}
