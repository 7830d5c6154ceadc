const cases = dataOf("case-data");
const audio = new Map(Object.entries(dataOf("audio-data")));
const player = byId("player");
const sounds = new Map();
let current = null;

const percent = (fraction) => `${100 * Math.min(fraction, 1)}%`;
const say = (message) => (byId("view-message").textContent = message);

// Chromium cannot seek to every place in a FLAC file, so the player gets the decoded samples.
function wavUrl(samples, rate) {
  const size = samples.byteLength;
  const words = (...values) => Uint32Array.from(values);
  const format = [words(16), Uint16Array.of(3, 1), words(rate, 4 * rate), Uint16Array.of(4, 32)]; // Mono floats
  const parts = ["RIFF", words(36 + size), "WAVEfmt ", ...format, "data", words(size), samples];
  return URL.createObjectURL(new Blob(parts, { type: "audio/wav" }));
}

async function decode(file, fileRate) {
  // A page on disk may play another file, but not read its samples.
  if (!audio.has(file)) return { url: `examples/${file.split("/").map(encodeURIComponent).join("/")}` };
  const rate = Math.min(Math.max(fileRate, 8000), 96000); // Browsers need not decode at other rates
  const bytes = Uint8Array.from(atob(audio.get(file)), (character) => character.charCodeAt(0));
  const samples = (await new OfflineAudioContext(1, 1, rate).decodeAudioData(bytes.buffer)).getChannelData(0);
  return { url: wavUrl(samples, rate), rate, spectrum: spectrogram(samples, rate) };
}

function soundOf({ file }, example) {
  if (!sounds.has(file)) sounds.set(file, decode(file, example.rate));
  return sounds.get(file);
}

function drawSound({ spectrum, rate }, references) {
  const canvas = byId("spectrogram");
  canvas.getContext("2d").clearRect(0, 0, canvas.width, canvas.height);
  byId("top-frequency").textContent = spectrum ? `${rate / 2000} kHz` : "";
  say(spectrum ? "" : "This signal plays from the examples folder.");
  const peaks = references.flatMap((sound) => sound.spectrum?.peak ?? []);
  if (spectrum) paint(canvas, spectrum, peaks.length ? Math.max(...peaks) : spectrum.peak);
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

function load(url, position, playing) {
  Object.assign(current, { position, playing });
  player.src = url;
  player.currentTime = position;
  // A further switch interrupts this request, and a missing file is reported by the error event.
  if (playing) player.play().catch(() => {});
}

async function selectSignal(example, signal) {
  const selection = (current = { example, signal });
  // The clean and noisy signals set the colour scale for the whole case.
  const wanted = [signal, ...example.signals.slice(0, 2)].map((each) => soundOf(each, example));
  const [sound, ...references] = await Promise.all(wanted).catch(() => []);
  if (selection !== current) return;
  if (!sound) return say("This browser cannot decode the signal.");
  load(sound.url, player.currentTime, !player.paused);
  drawSound(sound, references);
  example.signals.forEach((each, at) => (byId("signals").children[at].ariaPressed = each === signal));
  byId("scores").textContent = signal.scores;
}

function selectCase({ example, system }) {
  const button = (signal) => {
    const onclick = () => selectSignal(example, signal);
    return element("button", { className: audio.has(signal.file) ? "" : "linked", onclick }, signal.label);
  };
  player.currentTime = 0;
  byId("signals").replaceChildren(...example.signals.map(button));
  selectSignal(example, example.signals.find(({ label }) => label === system) ?? example.signals[0]);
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
player.onseeking = () => Object.assign(current, { position: player.currentTime, playing: !player.paused });
player.onerror = () => {
  // Where a FLAC file in the folder refuses a seek, a slightly earlier place works.
  const refused = player.error.code !== MediaError.MEDIA_ERR_SRC_NOT_SUPPORTED && current.position > 0;
  if (refused) load(player.src, Math.max(0, current.position - 0.2), current.playing);
  else say(`Cannot play examples/${current.signal.file}.`);
};
selectCase(choices[0]);
