"""Noise estimators and suppression rules, which `repro.methods.baselines` composes.

Arrays are (frames, bins). Estimators turn a positive power spectrogram into the noise power. Rules turn
the a posteriori SNR γ = power / noise into a gain. `hop` is the frame step in seconds: a smoothing factor
that a paper gives for its own step is converted, so that its time constant stays the same.
"""
