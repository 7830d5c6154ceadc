# @package _global_
# NMF's two sparsity weights, on the 2008 protocol.
defaults: [nmf2008, _self_]
utterances: 16
snrs: [-9, 0, 6]
methods: [nmf]
vads: [ideal]
controls: []
method:
  nmf:
    speech_sparsity: [0, 0.03, 0.1, 0.3, 1]
    noise_sparsity: [0, 0.03, 0.1, 0.3]
report: {baseline: unprocessed, paper: sparsity}
