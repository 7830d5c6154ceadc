# @package _global_
# Every detector on the 2008 protocol, with what NMF gains behind each. It needs the extra silero.
defaults: [nmf2008, _self_]
utterances: 16
methods: [nmf]
vads: [ideal, estimated, silero, qio, rvad]
metrics: [snr_improvement]
controls: []
report: {baseline: unprocessed, paper: null}
