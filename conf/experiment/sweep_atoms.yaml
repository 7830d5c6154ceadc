# @package _global_
# The sizes of NMF's two bases, on the 2008 protocol.
defaults: [nmf2008, _self_]
utterances: 16
snrs: [-9, 0, 6]
methods: [nmf]
vads: [ideal]
controls: []
method:
  nmf:
    speech_atoms: [4, 16, 64, 256]
    noise_atoms: [4, 16, 64, 256]
report: {baseline: unprocessed, paper: null}
