"""A harness for speech-denoising experiments."""
