# @package _global_
# The papers' four methods under both VADs, and the blind denoiser.
utterances: 3
snrs: [-5, 5]
