// Fills a text field from a recording. Nothing is sent as an answer until the form is.

const unfinished = new Set();

function offer(box) {
  const field = document.getElementById(box.dataset.field);
  const [record, upload, again, file, status] = box.children;
  const say = (words) => (status.textContent = words);
  let recorder = null;
  let sound = null;

  function setBusy(isBusy) {
    isBusy ? unfinished.add(box) : unfinished.delete(box);
    upload.disabled = isBusy;
    record.disabled = isBusy && !recorder;
    again.hidden = true;
  }

  function add(text) {
    field.value = [field.value.trimEnd(), text].filter(Boolean).join(" ");
    field.focus();
    say("Please read it through and correct it before you send it.");
  }

  async function transcribe(recording) {
    sound = recording;
    setBusy(true);
    say("Writing down what you said. This can take as long as the recording.");
    const body = new FormData();
    body.append("file", sound, "recording");
    let reply = null;
    let said = { message: "The recording could not be sent. It is still here." };
    try {
      reply = await fetch(box.dataset.address, { method: "POST", body });
      said = await reply.json();
    } catch {
      // A lost connection, or a proxy's own page.
    }
    setBusy(false);
    if (said.text) add(said.text);
    else say(said.message ?? "No words were heard. Try again nearer the microphone, or type.");
    again.hidden = !(said.message && (!reply || reply.status === 429 || reply.status >= 500));
  }

  async function start() {
    setBusy(true);
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    } catch {
      setBusy(false);
      return say("The microphone could not be used. Allow it, upload a recording, or type.");
    }
    const parts = [];
    const limit = setTimeout(() => recorder.stop(), (box.dataset.longest - 5) * 1000);
    recorder = new MediaRecorder(stream);
    recorder.ondataavailable = (event) => parts.push(event.data);
    recorder.onstop = () => {
      clearTimeout(limit);
      stream.getTracks().forEach((track) => track.stop());
      recorder = null;
      record.textContent = "Record";
      transcribe(new Blob(parts));
    };
    recorder.start();
    setBusy(true);
    record.textContent = "Stop";
    say(`Recording, for up to ${box.dataset.longest / 60} minutes.`);
  }

  // Browsers offer the microphone only over HTTPS.
  record.hidden = !(navigator.mediaDevices && window.MediaRecorder);
  record.onclick = () => (recorder ? recorder.stop() : start());
  upload.onclick = () => file.click();
  again.onclick = () => transcribe(sound);
  file.onchange = () => {
    if (file.files.length) transcribe(file.files[0]);
    file.value = "";
  };
  field.form.addEventListener("submit", (event) => {
    if (!unfinished.has(box)) return;
    event.preventDefault();
    say(recorder ? "Press Stop first." : "Please wait: your words are still being written down.");
    box.scrollIntoView({ block: "center" });
  });
  box.hidden = false;
}

document.querySelectorAll(".dictation").forEach(offer);
