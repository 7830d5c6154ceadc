# @package _global_
# Kristjansson and Hughes (2012): three GMM methods on speech in music, with 8 s of the song beforehand.
snrs: [10, 15, 20]
methods: [max, spectral_intersections, algonquin]
vads: [ideal]
metrics: [snr_improvement, pesq, stoi]
optional_metrics: [wer]
data: {speech_set: read_speech, noise_set: music, cleanest_share: 0.7}
mixing: {pause: 0.0, prologue: 8.0, noises_per_utterance: 3}
report: {paper: si2012}
