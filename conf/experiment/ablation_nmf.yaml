# @package _global_
# The readings that the 2008 paper leaves open: the start of the noise basis, and the normalisation.
defaults: [nmf2008, _self_]
utterances: 16
snrs: [-9, 0, 6]
vads: [ideal]
controls: []
method:
  nmf:
    noise_start: [frames, random]
    normalisation: [unit, none]
report: {paper: null}
