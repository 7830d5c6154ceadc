"""The built-in methods, controls, VADs and metrics. Nothing is imported until it is used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Entry:
    target: str
    extra: str = ""  # the optional dependencies that it needs
    any_rate: bool = False  # otherwise it runs at 8 or 16 kHz
    label: str = ""
    higher_is_better: bool = True
    cost: float = 0.002  # a first guess at CPU seconds for each second of audio


DEFAULT_METHOD = "neural_mask"

METHODS = {
    "neural_mask": Entry("repro.methods.neural_mask:neural_mask", cost=0.01),
    "nmf": Entry("repro.methods.nmf:nmf"),
    "spectral_subtraction": Entry("repro.methods.spectral_subtraction:spectral_subtraction", cost=0.0003),
    "spectral_intersections": Entry(
        "repro.methods.spectral_intersections:spectral_intersections", cost=0.004
    ),
    "max": Entry("repro.methods.max:max_model", cost=0.012),
    "algonquin": Entry("repro.methods.algonquin:algonquin", cost=0.014),
    "wiener": Entry("repro.methods.baselines:wiener"),
    "mmse": Entry("repro.methods.baselines:mmse"),
    "logmmse": Entry("repro.methods.baselines:logmmse"),
    "omlsa": Entry("repro.methods.baselines:omlsa"),
    "suppress": Entry("repro.methods.baselines:suppress"),
    "noisereduce": Entry("repro.methods.noisereduce:noisereduce", extra="noisereduce", any_rate=True),
    "rnnoise": Entry("repro.methods.rnnoise:rnnoise", extra="rnnoise", any_rate=True, cost=0.04),
}

CONTROLS = {
    "unprocessed": Entry("repro.methods.controls:unprocessed", any_rate=True, cost=0),
    "best_gain": Entry("repro.methods.controls:best_gain", any_rate=True, cost=0),
    "vad_gate": Entry("repro.methods.controls:vad_gate", any_rate=True, cost=0.0003),
    "muted_subtraction": Entry("repro.methods.controls:muted_subtraction", any_rate=True, cost=0.0005),
    "oracle_mask": Entry("repro.methods.controls:oracle_mask", any_rate=True, cost=0.0005),
}

VADS = {
    "ideal": Entry("repro.vad.ideal:ideal", any_rate=True),
    "estimated": Entry("repro.vad.neural:neural"),
    "qio": Entry("repro.vad.qio:qio"),
    "rvad": Entry("repro.vad.rvad:rvad"),
    "silero": Entry("repro.vad.silero:silero", extra="silero"),
}

METRICS = {
    "snr_improvement": Entry("repro.metrics.snr:snr_improvement", label="SNR improvement (dB)", cost=0),
    "si_sdr_improvement": Entry(
        "repro.metrics.snr:si_sdr_improvement", label="SI-SDR improvement (dB)", cost=0
    ),
    "pesq": Entry("repro.metrics.pesq:pesq", label="PESQ", cost=0.008),
    "stoi": Entry("repro.metrics.stoi:stoi", label="STOI"),
    "estoi": Entry("repro.metrics.stoi:estoi", label="ESTOI", cost=0.003),
    "wer": Entry("repro.metrics.wer:wer", extra="asr", label="WER", higher_is_better=False, cost=0.1),
    "segmental_snr": Entry("repro.metrics.segmental_snr:segmental_snr", label="Segmental SNR (dB)", cost=0),
    "llr": Entry("repro.metrics.llr:llr", label="LLR", higher_is_better=False),
    "wss": Entry("repro.metrics.wss:wss", label="WSS", higher_is_better=False),
    "csig": Entry("repro.metrics.composite:csig", label="CSIG"),
    "cbak": Entry("repro.metrics.composite:cbak", label="CBAK"),
    "covl": Entry("repro.metrics.composite:covl", label="COVL"),
    "dnsmos": Entry("repro.metrics.dnsmos:dnsmos", extra="dnsmos", label="DNSMOS (overall)", cost=0.1),
}

BUILT_IN = {"method": METHODS | CONTROLS, "vad": VADS, "metric": METRICS}
