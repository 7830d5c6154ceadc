# @package _global_
# How the default of Spectral Intersections' smallest_gap was chosen, on the tuning speakers and songs.
defaults: [si2012, _self_]
snrs: [10]
methods: [spectral_intersections]
metrics: [snr_improvement, stoi]
controls: []
optional_metrics: []
data: {speech_set: tuning_speech, noise_set: tuning_music}
mixing: {noises_per_utterance: 2}
method:
  spectral_intersections:
    smallest_gap: [0.000001, 0.01, 0.1, 0.3]
report: {paper: null}
