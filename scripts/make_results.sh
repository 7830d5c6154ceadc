#!/bin/sh
# Regenerates results/ from the open recordings (`repro fetch`). Any arguments go to every run, such as jobs=8.
# It needs the extras asr, noisereduce, rnnoise and silero. ONLY="compare nmf2008" picks folders.
set -eu
cd "$(dirname "$0")/.."

while read -r folder settings; do
    case " ${ONLY:-$folder} " in *" $folder "*) ;; *) continue ;; esac
    set -f # Brackets in the settings are lists, not file patterns.
    # Status 1 means failed trials, which are results too.
    repro run data=open $settings "out=results/$folder" "$@" </dev/null || [ $? = 1 ]
done <<'RUNS'
compare experiment=compare utterances=8 snrs=[-5,0,5,10]
nmf2008 experiment=nmf2008
si2012 experiment=si2012 controls=[]
si2012_controls experiment=si2012 snrs=[10] utterances=24 mixing.noises_per_utterance=1 report.paper=null
sweep_sparsity experiment=sweep_sparsity
sweep_atoms experiment=sweep_atoms
sweep_mixtures experiment=sweep_mixtures
ablation_nmf experiment=ablation_nmf
ablation_intersections experiment=ablation_intersections
tuning_gap experiment=tuning_gap
leaderboard_8khz experiment=leaderboard sample_rate=8000
leaderboard_16khz experiment=leaderboard sample_rate=16000
detectors experiment=detectors
blind_noise experiment=blind
blind_songs experiment=blind data.speech_set=read_speech data.noise_set=music mixing.noises_per_utterance=2
blind_clean experiment=blind snrs=[100] metrics=[pesq,stoi] mixing.noises_per_utterance=1 sample_rate=8000,16000
RUNS
