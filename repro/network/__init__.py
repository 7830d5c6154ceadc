"""The network behind the `neural_mask` denoiser and the `neural` detector, in NumPy."""
