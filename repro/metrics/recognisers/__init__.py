"""Speech recognisers. Each `transcribe` takes float samples at `SAMPLE_RATE`, within ±1, and returns text."""

SAMPLE_RATE = 16_000
