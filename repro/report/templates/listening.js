const cases = dataOf("case-data");
const audio = new Map(Object.entries(dataOf("audio-data")));
const player = byId("player");
const sources = new Map();
const spectra = new Map();
let current = null;

const bytesOf = (file) => Uint8Array.from(atob(audio.get(file)), (character) => character.charCodeAt(0));
const percent = (fraction) => `${100 * Math.min(fraction, 1)}%`;

function sourceOf(file) {
  if (!audio.has(file)) return `examples/${file.split("/").map(encodeURIComponent).join("/")}`;
  if (!sources.has(file)) sources.set(file, URL.createObjectURL(new Blob([bytesOf(file)], { type: "audio/flac" })));
  return sources.get(file);
}

function spectrumOf(file, rate) {
  if (!spectra.has(file)) {
    // Browsers need not decode at rates outside this range.
    const context = new OfflineAudioContext(1, 1, Math.min(Math.max(rate, 8000), 96000));
    const decoded = context.decodeAudioData(bytesOf(file).buffer);
    spectra.set(file, decoded.then((sound) => ({ ...spectrogram(sound.getChannelData(0), sound.sampleRate), rate: sound.sampleRate })));
  }
  return spectra.get(file);
}

async function drawSignal(example, signal) {
  const canvas = byId("spectrogram");
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  byId("top-frequency").textContent = "";
  byId("view-message").textContent = audio.has(signal.file) ? "" : "This signal plays from the examples folder.";
  if (!audio.has(signal.file)) return;
  // The clean and noisy signals set the colour scale for the whole case.
  const files = [signal, ...example.signals.slice(0, 2)].map(({ file }) => file).filter((file) => audio.has(file));
  const [own, ...references] = await Promise.all(files.map((file) => spectrumOf(file, example.rate)));
  if (signal !== current.signal) return;
  paint(canvas, own, Math.max(...(references.length ? references : [own]).map(({ peak }) => peak)));
  byId("top-frequency").textContent = `${own.rate / 2000} kHz`;
}

function drawMarks() {
  const bar = ([start, end]) => {
    const mark = element("i", {});
    Object.assign(mark.style, { left: percent(start / player.duration), width: percent((end - start) / player.duration) });
    return mark;
  };
  const strip = ([vad, spans]) => element("div", { className: "vad" }, ...spans.map(bar), element("span", {}, `${vad} VAD`));
  byId("marks").replaceChildren(...Object.entries(current.example.speech).map(strip));
}

function selectSignal(example, signal, position) {
  const playing = !player.paused;
  current = { example, signal };
  player.src = sourceOf(signal.file);
  player.currentTime = position;
  // A further switch interrupts this request, and a missing file is reported by the error event.
  if (playing) player.play().catch(() => {});
  example.signals.forEach((each, at) => (byId("signals").children[at].ariaPressed = each === signal));
  byId("scores").textContent = signal.scores;
  drawSignal(example, signal).catch(() => (byId("view-message").textContent = "This browser cannot decode the signal."));
}

function selectCase({ example, system }) {
  const button = (signal) => {
    const onclick = () => selectSignal(example, signal, player.currentTime);
    return element("button", { className: audio.has(signal.file) ? "" : "linked", onclick }, signal.label);
  };
  spectra.clear();
  byId("signals").replaceChildren(...example.signals.map(button));
  selectSignal(example, example.signals.find(({ label }) => label === system) ?? example.signals[0], 0);
}

function moveCursor() {
  byId("cursor").style.left = percent(player.currentTime / player.duration || 0);
  if (!player.paused) requestAnimationFrame(moveCursor);
}

const RANKS = ["best", "median", "worst"];
const choices = cases
  .flatMap((example) => (example.reasons.length ? example.reasons : [{}]).map((reason) => ({ example, ...reason })))
  .sort((a, b) => compare(a.system ?? null, b.system ?? null, 1) || RANKS.indexOf(a.rank) - RANKS.indexOf(b.rank));
for (const { example, system, rank, metric } of choices) {
  byId("case").add(new Option(`${system ? `${system}: ${rank} on ${metric}` : "From a figure"} (${example.title})`));
}
byId("case").onchange = (event) => selectCase(choices[event.target.selectedIndex]);
byId("view").onclick = (event) => {
  const { left, width } = byId("view").getBoundingClientRect();
  if (player.duration) player.currentTime = ((event.clientX - left) / width) * player.duration;
};
player.onloadedmetadata = drawMarks;
player.onplay = player.onseeked = player.onemptied = moveCursor;
player.onerror = () => (byId("view-message").textContent = `Cannot play examples/${current.signal.file}.`);
selectCase(choices[0]);
