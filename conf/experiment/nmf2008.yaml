# @package _global_
# Schmidt and Larsen (2008): NMF against spectral subtraction, with the ideal and QIO detectors.
sample_rate: 8000
utterances: 100
snrs: [-9, -6, -3, 0, 3, 6]
methods: [nmf, spectral_subtraction]
vads: [ideal, qio]
metrics: [snr_improvement, pesq, stoi]
report: {baseline: spectral_subtraction, paper: nmf2008}
